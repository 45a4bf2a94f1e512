"""The numbers that stand for a figure, by name. Directions (x, y) are the picture's; sides are the person's.

A name is "<statistic> <part> <measure>". Mirrors, words and pictures are all derived from the names.
"""

import numpy as np

from actionrec.arrays import Array
from actionrec.cues.body.figure import Figure, figure
from actionrec.cues.body.windows import OFFSETS, RATE, SPREAD_SECONDS, Windows

Named = dict[str, Array]
# Soft zones for the hands, in trunks from the neck.
COLUMNS = {"west": -0.8, "centre": 0, "east": 0.8}
LEVELS = {"overhead": -0.8, "head": -0.25, "chest": 0.3, "waist": 0.85}
ZONE_RADIUS = 0.35
COMPASS = ("east", "southeast", "south", "southwest", "west", "northwest", "north", "northeast")
# Variances are shrunk towards equal ones, so a group's scale is its prior importance.
STROKE_SCALE = TRAVEL_SCALE = 3
BODY_SCALE = 2
STRIDE = 2  # poses between which a step is measured, so that it stands out from the joints' jitter
JITTER = 0.01  # the square of such a step, in trunks, that may be no more than jitter
LEG_PARTS = ("knee", "ankle", "thigh", "shin")
_ZONES = {f"{level}_{column}": x + 1j * y for column, x in COLUMNS.items() for level, y in LEVELS.items()}
_CENTRES = np.array(list(_ZONES.values()), np.complex64)
_WAYS = np.exp(-2j * np.pi * np.arange(len(COMPASS)) / len(COMPASS)).astype(np.complex64)


def describe(windows: Windows) -> Named:
    """Each number for each window. Windows of one pose get only those that need no motion."""
    body = figure(windows)
    hands = body.shoulders + body.upper_arms + body.forearms + body.hands
    channels = _channels(body, hands)
    values = np.stack(list(channels.values()), axis=2)
    mean = windows.mean(values)
    named = _named("mean", list(channels), mean)
    zones = np.sqrt(windows.mean(_nearness(hands).sum(axis=2)))
    named |= _named("presence hands", list(_ZONES), zones)
    ends = {"hands": hands, "knees": body.knees, "ankles": body.ankles}
    named |= _either_way(windows, body, ends)
    if values.shape[1] == 1:
        named |= _either_side(channels)
    else:
        named |= _dynamics(windows, list(channels), values - mean[:, None])
        named |= _strokes(windows, hands) | _travel(windows, body)
        named |= _heights(windows, body) | _unison(windows, ends)
    return {name: value * body.has_legs if is_leg(name) else value for name, value in named.items()}


def is_leg(name: str) -> bool:
    return any(part in name for part in LEG_PARTS)


def _channels(body: Figure, hands: Array) -> Named:
    """Each is windows × times."""
    knees, ankles = body.knees, body.ankles
    points = {"elbow": body.shoulders + body.upper_arms, "hand": hands, "knee": knees, "ankle": ankles}
    limbs = {"upper_arm": body.upper_arms, "forearm": body.forearms, "thigh": body.thighs, "shin": body.shins}
    ways = {name: _direction(limb) for name, limb in limbs.items()}
    paired = {
        "elbow straightness": (ways["upper_arm"] * ways["forearm"].conj()).real,
        "knee straightness": (ways["thigh"] * ways["shin"].conj()).real,
        "thigh straightness": (ways["thigh"] * _direction(body.trunk).conj()).real,
        "hand from_face": np.abs(hands - body.nose),
        "hand reach": np.abs(hands - body.shoulders),
    }
    single = {"shoulders gap": np.abs(np.diff(body.shoulders)), "hands gap": np.abs(np.diff(hands))}
    for name, pair in (("knees", np.diff(knees)), ("ankles", np.diff(ankles))):
        single |= {f"{name} gap": np.abs(pair.real), f"{name} lift": np.abs(pair.imag)}
    for group, vectors in ((paired, points | ways), (single, {"head": body.nose, "trunk": body.trunk})):
        for name, vector in vectors.items():
            group |= {f"{name} x": vector.real, f"{name} y": vector.imag}
    sided = {
        f"{side}_{name}": both[..., i]
        for name, both in paired.items()
        for i, side in enumerate(("left", "right"))
    }
    return sided | {name: value[..., 0] for name, value in single.items()}


def _dynamics(windows: Windows, names: list[str], offsets: Array) -> Named:
    """Roots even out faint and vigorous movements."""
    spread = np.sqrt(windows.mean(offsets * offsets))
    pace = windows.mean(np.abs(np.diff(offsets, axis=1)), 1)
    return (
        _named("range", names, np.sqrt(spread))
        | _named("pace", names, np.sqrt(pace))
        | _named("rhythm", names, pace / (spread + 0.1))
        | _named("trend", names, windows.mean(offsets * (OFFSETS / SPREAD_SECONDS)[:, None]))
    )


def _strokes(windows: Windows, hands: Array) -> Named:
    """Which way the hands go in each zone, as shares of all their travel. It tells a throw from a wave."""
    steps, middles = np.diff(hands, axis=1), (hands[:, 1:] + hands[:, :-1]) / 2
    along = np.maximum((steps[..., None] * _WAYS).real, 0)
    along *= along * along / (np.abs(steps[..., None]) ** 2 + 1e-6)  # narrowed to about one way in eight
    nearness = _nearness(middles) * windows.shares_at(1)[..., None, None]
    count = len(hands)
    travel = nearness.reshape(count, -1, len(_ZONES)).transpose(0, 2, 1) @ along.reshape(
        count, -1, len(COMPASS)
    )
    travel = travel.reshape(count, -1)
    shares = np.sqrt(travel / (travel.sum(axis=1, keepdims=True) + 0.05))
    swept = windows.mean(((middles - windows.mean(middles, 1)[:, None]).conj() * steps).imag, 1)
    return _named(
        "stroke hands", [f"{zone}_{way}" for zone in _ZONES for way in COMPASS], STROKE_SCALE * shares
    ) | _named("circling", ["left_hand x", "right_hand x"], np.sign(swept) * np.sqrt(np.abs(swept)))


def _travel(windows: Windows, body: Figure) -> Named:
    steps = RATE * np.diff(body.place, axis=1)
    velocity = windows.mean(steps, 1)
    growth = windows.mean(RATE * np.diff(np.log(body.size), axis=1), 1)
    measures = {
        "speed": np.minimum(np.abs(velocity.real), 8) / 3,
        "going": np.sqrt(np.abs(velocity.real)),
        "x": np.tanh(velocity.real) / 6,
        "y": np.tanh(velocity.imag),
        "bounce": np.sqrt(windows.mean(np.abs(steps.imag), 1)),
        "sway": np.sqrt(windows.mean(np.abs(steps.real - velocity.real[:, None]), 1)),
        "approach": np.tanh(np.abs(growth)),
    }
    return {f"travel body {name}": TRAVEL_SCALE * value[:, 0] for name, value in measures.items()}


def _heights(windows: Windows, body: Figure) -> Named:
    """What rises and sinks in the scene: the feet in a jump, but only the body in a squat."""
    hips = (body.place + body.trunk / 2).imag
    lower_foot = hips + body.ankles.imag.max(axis=2, keepdims=True)
    names = ["body height", "hips height", "ankles height"]
    heights = np.concatenate([body.place.imag, hips, lower_foot], axis=2)
    offsets = heights - windows.mean(heights)[:, None]
    jolts = heights[:, 2 * STRIDE :] - 2 * heights[:, STRIDE:-STRIDE] + heights[:, : -2 * STRIDE]
    return _named("range", names, BODY_SCALE * windows.mean(offsets * offsets) ** 0.25) | _named(
        "hop", names, BODY_SCALE * np.sqrt(windows.mean(np.abs(jolts), 2 * STRIDE))
    )


def _unison(windows: Windows, ends: Named) -> Named:
    """From 1 where left and right move alike, as in a jump, to -1 where they take turns, as in a walk."""
    named: Named = {}
    for name, points in ends.items():
        steps = points[:, STRIDE:] - points[:, :-STRIDE]
        for way, step in (("sideways", steps.real), ("upwards", steps.imag)):
            shared = windows.mean(step[..., :1] * step[..., 1:], STRIDE)[:, 0]
            named[f"unison {name} {way}"] = shared / (windows.mean(step * step, STRIDE).mean(axis=1) + JITTER)
    return named


def _either_way(windows: Windows, body: Figure, ends: Named) -> Named:
    """Numbers that stay the same whichever way the person faces."""
    sizes = {f"{name} offset": points.real.mean(axis=2, keepdims=True) for name, points in ends.items()}
    sizes |= {"trunk lean": BODY_SCALE * body.trunk.real, "hands lift": np.diff(ends["hands"]).imag}
    return _named("mean", list(sizes), windows.mean(np.abs(np.concatenate(list(sizes.values()), axis=2))))


def _either_side(channels: Named) -> Named:
    """In a posture, which leg is the bent one matters less than that one is."""
    named: Named = {}
    for name in ("ankle y", "knee y", "knee straightness", "hand y", "elbow straightness"):
        left, right = channels[f"left_{name}"][:, 0], channels[f"right_{name}"][:, 0]
        named |= {
            f"greatest one_{name}": np.maximum(left, right),
            f"smallest one_{name}": np.minimum(left, right),
        }
    return named


def _nearness(points: Array) -> Array:
    offsets = points[..., None] - _CENTRES
    return np.exp(np.maximum((offsets.real**2 + offsets.imag**2) / (-2 * ZONE_RADIUS**2), -30))


def _direction(vectors: Array) -> Array:
    """A limb that points at the camera has hardly any."""
    return vectors / (np.abs(vectors) + 0.1)


def _named(prefix: str, names: list[str], values: Array) -> Named:
    return {f"{prefix} {name}": column for name, column in zip(names, values.T, strict=True)}
