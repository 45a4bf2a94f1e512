"""A jointed figure in space. A pose is a vector of named channels, so poses can be added and blended.

Angles are in degrees and lengths in metres. x is to the figure's left, y is up and z is ahead.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from actionrec.arrays import Array
from actionrec.people.skeleton import ANKLES, ELBOWS, HANDS, HIPS, JOINTS, KNEES, NOSE, SHOULDERS, WRISTS

RATE = 10  # poses a second, as the tracker takes them
TIMES = np.arange(45) / RATE
TRUNK = ("lean", "tilt", "twist")
HEAD = ("nod", "look")
WHOLE = ("pitch", "roll", "spin", "turn")  # forwards, sideways, about the spine, and about the vertical
PLACE = ("aside", "rise", "ahead")
# `afloat` is 1 where the hips and not the feet keep their place. `stance` is 1 or -1 where one foot does.
SINGLE = (*TRUNK, *HEAD, *WHOLE, *PLACE, "afloat", "stance")
# A limb is four angles: its upper bone's forwards and outwards from hanging, then its lower bone's.
LIMBS = {"arms": slice(len(SINGLE), len(SINGLE) + 8), "legs": slice(len(SINGLE) + 8, len(SINGLE) + 16)}
SIDES = np.array([1, -1])
# As the pose network places the joints: medians over the real clips, for a trunk of 0.52 m.
SIZES = {
    "trunk": 0.52,
    "shoulders": 0.335,
    "hips": 0.19,
    "upper_arm": 0.262,
    "forearm": 0.24,
    "hand": 0.075,
    "thigh": 0.385,
    "shin": 0.365,
    "nose_up": 0.185,
    "nose_ahead": 0.125,
}
SLOUCH = 0.24  # at most, by how much the trunk shortens as the hips fold; about half that in home/
BUILD_SPREAD = 0.06  # of the logarithm of each size


@dataclass(frozen=True, eq=False)
class Bones:
    """Unit vectors, as times × 3 or, for limbs, times × sides × 3."""

    spine: Array
    shoulders: Array  # towards the left one
    hips: Array
    gaze: Array
    upper_arms: Array
    forearms: Array
    thighs: Array
    shins: Array


def pose(**channels: object) -> Array:
    """One pose, or one for each time where a channel is given for each. One limb stands for both."""
    values = {name: np.asarray(value, float) for name, value in channels.items()}
    moving = any(len(TIMES) in value.shape for value in values.values())
    result = np.zeros((len(TIMES) if moving else 1, LIMBS["legs"].stop))
    for name, value in values.items():
        if name in LIMBS:
            result[:, LIMBS[name]] = np.broadcast_to(value, (len(result), 2, 4)).reshape(-1, 8)
        else:
            result[:, SINGLE.index(name)] = value
    return result


def limbs(*angles: object) -> Array:
    """Limbs from their four angles, each a number, or by side, or by time and side."""
    return np.stack(np.broadcast_arrays(*angles), axis=-1)


def through(moments: object, poses: list[Array]) -> Array:
    """A movement that eases from each pose to the next."""
    place = np.interp(TIMES, moments, np.arange(len(poses)))
    first = np.minimum(place.astype(int), len(poses) - 2)
    part = (place - first)[:, None]
    held = np.vstack(poses)
    return held[first] + (held[first + 1] - held[first]) * part * part * (3 - 2 * part)


def wander(random: np.random.Generator, seconds: float, *shape: int) -> Array:
    """Smooth noise for each time, of deviation 1, that changes over about so many seconds."""
    times = TIMES.reshape(-1, *[1] * len(shape), 1)
    paces, phases = random.uniform(0.3, 2, (*shape, 3)) / seconds, random.uniform(0, 2 * np.pi, (*shape, 3))
    return np.sin(times * paces + phases).sum(axis=-1) / np.sqrt(1.5)


def animate(poses: Array, random: np.random.Generator) -> Array:
    """times × joints × 3, for a figure of a random build that rests on the floor."""
    channel = dict(zip(SINGLE, poses.T, strict=False))

    def turned(axes: str, *names: str) -> Array:
        return Rotation.from_euler(axes, np.stack([channel[n] for n in names], axis=1), True).as_matrix()

    whole = turned("yxz", "spin", "pitch", "roll")
    whole = Rotation.from_euler("y", channel["turn"][:, None], True).as_matrix() @ whole
    chest = whole @ turned("yzx", "twist", "tilt", "lean")
    arms, legs = (
        _directions(poses[:, LIMBS[name]]) @ frame.transpose(0, 2, 1)[:, None]
        for name, frame in (("arms", chest), ("legs", whole))
    )
    gaze = (chest @ turned("xy", "nod", "look"))[..., 2]
    points = assemble(
        Bones(chest[..., 1], chest[..., 0], whole[..., 0], gaze, *_both(arms), *_both(legs)), random
    )
    feet = (points[:, ANKLES] * (1 + SIDES * channel["stance"][:, None])[..., None]).mean(axis=1)
    feet[:, 1] = points[:, [*SHOULDERS, *HIPS, *KNEES, *ANKLES], 1].min(axis=1)
    afloat = channel["afloat"][:, None]
    origin = (1 - afloat) * feet + afloat * (0, -SIZES["thigh"] - SIZES["shin"], 0)
    return points + (np.stack([channel[name] for name in PLACE], axis=1) - origin)[:, None]


def assemble(bones: Bones, random: np.random.Generator) -> Array:
    """The joints about the middle of the hips, for a random build."""
    size = dict(zip(SIZES, list(SIZES.values()) * random.lognormal(0, BUILD_SPREAD, len(SIZES)), strict=True))
    folded = (1 + (bones.thighs.mean(axis=1) * bones.spine).sum(axis=1, keepdims=True)).clip(0, 1)
    neck = size["trunk"] * (1 - random.uniform(0, SLOUCH) * folded) * bones.spine
    points = np.empty((len(neck), len(JOINTS), 3))
    points[:, NOSE] = neck + size["nose_up"] * bones.spine + size["nose_ahead"] * bones.gaze
    points[:, SHOULDERS] = neck[:, None] + bones.shoulders[:, None] * SIDES[:, None] * size["shoulders"] / 2
    points[:, HIPS] = bones.hips[:, None] * SIDES[:, None] * size["hips"] / 2
    for upper, lower, way, name in (
        (SHOULDERS, ELBOWS, bones.upper_arms, "upper_arm"),
        (ELBOWS, WRISTS, bones.forearms, "forearm"),
        (WRISTS, HANDS, bones.forearms, "hand"),
        (HIPS, KNEES, bones.thighs, "thigh"),
        (KNEES, ANKLES, bones.shins, "shin"),
    ):
        points[:, lower] = points[:, upper] + size[name] * way
    return points


def _directions(angles: Array) -> Array:
    """times × sides × (upper, lower) × 3."""
    forwards, outwards = np.moveaxis(np.radians(angles).reshape(-1, 2, 2, 2), -1, 0)
    level = np.cos(outwards)
    return np.stack(
        [np.sin(outwards) * SIDES[:, None], -level * np.cos(forwards), level * np.sin(forwards)], axis=-1
    )


def _both(limb: Array) -> tuple[Array, Array]:
    return limb[:, :, 0], limb[:, :, 1]
