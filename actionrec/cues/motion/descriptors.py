"""What a classifier sees of a key frame: its stored numbers, in the context of the seconds around it."""

from dataclasses import dataclass

import numpy as np

from actionrec.arrays import Array
from actionrec.cues.outline import FULL_COUNT
from actionrec.vision import motion
from actionrec.vision.placement import TRAVELLING
from actionrec.vision.silhouette import MIRRORED_COUNTS

SPREAD_SECONDS = 0.6  # of the bell-shaped window over neighbouring key frames
CONTEXT_SECONDS = 2.5 * SPREAD_SECONDS + 0.01
POWER = 0.4  # evens out faint and vigorous movements


@dataclass(frozen=True)
class Group:
    mirrored: Array  # where each of its numbers goes in a mirror
    scale: float  # its prior importance: the projection shrinks towards equal variances


GROUPS = {
    "flow": Group(motion.MIRRORED_FLOW, 0.2),
    "order": Group(motion.MIRRORED_FLOW, 1),
    "cadence": Group(motion.MIRRORED_TURN, 1),
    "speed": Group(np.arange(3), 3),
    "shape": Group(MIRRORED_COUNTS, 0.03),
    "heading": Group(np.arange(1), 0.1),
}
_STARTS = np.cumsum([0] + [len(group.mirrored) for group in GROUPS.values()])
PLACES = {name: slice(int(a), int(b)) for name, a, b in zip(GROUPS, _STARTS, _STARTS[1:], strict=False)}
SIZE = int(_STARTS[-1])
HEADING = PLACES["heading"].start
_MIRRORED = np.concatenate([group.mirrored + PLACES[name].start for name, group in GROUPS.items()])


def describe(rows: Array, wanted: Array, tempo: float = 1, haze: float = 0) -> Array:
    """For training, motion can be played at another `tempo`, and a `haze` of flow added everywhere."""
    described = np.empty((len(wanted), SIZE), np.float32)
    times = rows["time"] / tempo
    # In stretches, so that the work grows in proportion to a long clip.
    for part in np.split(np.arange(len(wanted)), np.flatnonzero(np.diff(wanted // 128)) + 1):
        own = wanted[part]
        first, stop = np.searchsorted(
            times, [times[own[0]] - CONTEXT_SECONDS, times[own[-1]] + CONTEXT_SECONDS]
        )
        described[part] = _in_context(rows[first:stop], own - first, tempo, haze)
    return described


def mirror(described: Array) -> Array:
    """The descriptors of the same footage seen in a mirror."""
    # Travellers are described as if they went right, so a mirror changes only their heading.
    mirrored = np.where(_heading(described)[:, None] != 0, described, described[:, _MIRRORED])
    mirrored[:, HEADING] *= -1
    return mirrored


def as_filmed(values: Array, described: Array) -> Array:
    """Values laid out like the descriptors, turned back where the person was going left."""
    return np.where((_heading(described) < 0)[:, None], values[:, _MIRRORED], values)


def _heading(described: Array) -> Array:
    """−1 for going left, 1 for going right, and 0 for staying."""
    return np.round(described[:, HEADING] / GROUPS["heading"].scale)


def _in_context(rows: Array, own: Array, tempo: float, haze: float) -> Array:
    stored = rows["motion"].astype(np.float32) * tempo
    stored[:, : motion.SPEED] += haze
    flow, turn, shape = stored[:, motion.FLOW], stored[:, motion.TURN], rows["counts"] / FULL_COUNT
    speed = np.abs(stored[:, motion.SPEED])
    heading = np.sign(stored[:, motion.SPEED]) * (speed > TRAVELLING)
    for values, name in ((flow, "flow"), (turn, "cadence"), (shape, "shape")):
        values[heading < 0] = values[heading < 0][:, GROUPS[name].mirrored]

    delay = (rows["time"] - rows["time"][own, None]).astype(np.float32) / tempo
    near = (np.abs(delay) < CONTEXT_SECONDS) & (rows["shot"] == rows["shot"][own, None])
    near &= rows["track"] == rows["track"][own, None]
    delay = np.where(near, delay / SPREAD_SECONDS, 0)
    mean = np.exp(-0.5 * delay**2) * near * rows["weight"]
    mean /= mean.sum(axis=1, keepdims=True)
    trend = mean * (delay - (mean * delay).sum(axis=1, keepdims=True))  # later minus earlier

    mean_flow = mean @ flow
    parts = {
        # Shares of all the motion, so that contrast and vigour don't matter.
        "flow": (mean_flow / (mean_flow.mean(axis=1, keepdims=True) + 0.002)) ** POWER,
        "order": trend @ flow**POWER,
        "cadence": (mean @ turn) ** POWER,
        "speed": (mean @ np.stack([speed, speed**2, np.minimum(speed, 0.4)], axis=1)) ** POWER,
        "shape": mean @ shape,
        "heading": mean @ heading[:, None],
    }
    return np.hstack([parts[name] * group.scale for name, group in GROUPS.items()])
