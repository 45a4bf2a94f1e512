"""Counting a repeated movement, whatever it is, from one person's joints.

A repetition is two swings, there and back. The movement's main directions at each time scale each propose a
list of swings, and the list wins in which the whole body most nearly does again what it did a cycle before.
No period is assumed, so the tempo may change and there may be pauses.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from actionrec.arrays import Array
from actionrec.people.skeleton import HIPS, SHOULDERS, VISIBLE

_RATE = 20  # even steps a second: twice the sampling, so that resampling keeps the peaks of fast movement
_PIECE = 3000  # samples, or five minutes, judged at a time: memory stays small, and the exercise may change
_LONGEST_GAP = 1.0  # seconds; a longer absence is shortened to this, as it shows nothing
_SCALES = (0.4, 0.7, 1.2, 2, 3.5, 6, 10, 20)  # seconds; from rope skipping to the slowest exercise
_DIRECTIONS = 3  # the repeated movement need not be the largest
_SMOOTHING = 1 / 8  # of the scale: takes out jitter, and keeps a tempo several times as fast
_LEAST_SWING = 0.1  # torso lengths that some joint must move; breathing and swaying are less
_PARTIAL = 0.3  # of the usual swing: a tired repetition is more, and a rebound is less
_REST = 0.15  # of a swing: this near to either end, the body may be pausing
_CYCLE = 3.5  # swings' lengths: nearly the whole period of a sine wave, whose swings lack their rests
_LEAST_COMPARED = 0.8  # seconds; a flickering joint looks like a fast movement, but doesn't keep the beat
_PARTS = 7  # in which a cycle is compared with another
_CHANCE = 0.25  # the likeness that unrelated swings have from going the same way
_JUMP_LIKENESS = 0.5  # taken off for a swing that is one jump, as all jumps look alike
_JUMP_POWER = 6  # steep enough to spare three skips a second, whose swings take two samples
_ALIKE = 0.35  # the likeness above which swings speak for repetition
_CONVINCING = 0.4  # what a run of pairs must gain over that; two repetitions alone must be 0.55 alike
_FEW = 8  # pairs; past about so many, the room for a lucky run grows, and with it what is convincing
_SLIP = 5  # swings; the pose may be wrong for a cycle or so
_DAMPING = 0.2  # a power of its energy by which each coordinate is divided, so that no wild one decides
_TINY = 1e-9


@dataclass(frozen=True)
class _Movement:
    """At even steps, in torso lengths. Each array is steps × coordinates."""

    places: Array
    seen: Array


def count_repetitions(times: Array, joints: Array) -> int | None:
    """How often a movement is done, or None if nothing is done twice.

    `times` are rising seconds, about ten a second. `joints` is times × joints × (x, y, visibility), in one
    unit of length and without the camera's motion.
    """
    swings = 0
    for piece in np.array_split(np.arange(len(times)), len(times) // _PIECE + 1):
        if movement := _resampled(np.asarray(times[piece], float), np.asarray(joints[piece], float)):
            swings += max(_judged(movement, proposal) for proposal in _proposals(movement))[1]
    return swings // 2 or None


def _resampled(times: Array, joints: Array) -> _Movement | None:
    whole = np.isfinite(joints).all(axis=(1, 2))
    times, joints = times[whole], joints[whole]
    if len(times) < 2:
        return None
    shoulders, hips = joints[:, SHOULDERS, :2], joints[:, HIPS, :2]
    # Shoulders are nearly a torso wide, which serves when the torso points at the camera.
    spans = [shoulders.mean(axis=1) - hips.mean(axis=1), shoulders[:, 0] - shoulders[:, 1]]
    torso = np.median(np.linalg.norm(spans, axis=2).max(axis=0))
    if not torso:
        return None
    times = np.cumsum(np.diff(times, prepend=times[0]).clip(0, _LONGEST_GAP))
    steps = np.arange(0, times[-1], 1 / _RATE)
    places, seen = [], []
    for joint in joints.transpose(1, 0, 2):
        visible = joint[:, 2] >= VISIBLE
        if visible.any():
            places += [np.interp(steps, times[visible], joint[visible, axis]) / torso for axis in (0, 1)]
            seen += [np.interp(steps, times, visible)] * 2
    return _Movement(np.transpose(places), np.transpose(seen)) if places and len(steps) > 1 else None


def _proposals(movement: _Movement) -> Iterator[Array]:
    speeds = np.gradient(movement.places, axis=0) * movement.seen.mean(axis=0)
    for scale in _SCALES:
        width = scale * _RATE
        # Without its local mean speed, a joint that travels or drifts goes to and fro in one place.
        places = np.cumsum(speeds - _smoothed(speeds, width), axis=0)
        places = _smoothed(places - _smoothed(places, 2 * width), _SMOOTHING * width)
        # One wild pose must not set the direction.
        sizes = np.linalg.norm(places, axis=1, keepdims=True)
        tamed = places / np.sqrt(sizes + _TINY)
        for direction in np.linalg.eigh(tamed.T @ tamed)[1].T[-_DIRECTIONS:]:
            yield _swings(places @ direction * abs(direction).max())  # as the farthest coordinate moves
        if width > len(speeds):
            break


def _smoothed(values: Array, width: float) -> Array:
    """A moving mean over `width` steps, taken twice so that it doesn't ripple."""
    reach, at = int(width / 2), np.arange(len(values))
    first, last = np.maximum(at - reach, 0), np.minimum(at + reach + 1, len(values))
    for _ in range(2):
        sums = np.cumsum(np.pad(values, ((1, 0), (0, 0))), axis=0)
        values = (sums[last] - sums[first]) / (last - first)[:, None]
    return values


def _swings(signal: Array) -> Array:
    """The steps at which each swing starts and ends, as swings × 2. They go up and down by turns."""
    turns = _turns(signal, _LEAST_SWING / 2)
    usual = _usual(abs(np.diff(signal[turns]))) if len(turns) > 1 else 0
    if usual < _LEAST_SWING:
        return np.zeros((0, 2))
    swings = []
    for first, last in pairwise(_turns(signal, _PARTIAL * usual)):
        done = (signal[first : last + 1] - signal[first]) / (signal[last] - signal[first])
        arrived = int(np.argmax(done >= 1 - _REST))
        resting = np.flatnonzero(done[:arrived] <= _REST)[-1]
        swings.append(
            [
                first + step + (level - done[step]) / (done[step + 1] - done[step])
                for step, level in ((resting, _REST), (arrived - 1, 1 - _REST))
            ]
        )
    return np.array(swings)


def _turns(signal: Array, least: float) -> list[int]:
    """The highs and lows, by turns, that lie at least `least` apart."""
    rising = np.diff(signal) > 0
    bends = np.flatnonzero(np.r_[True, rising[1:] != rising[:-1], True])
    values = signal[bends].tolist()
    turns, low, high, way = [], 0, 0, 0
    for at, value in enumerate(values):
        low, high = at if value < values[low] else low, at if value > values[high] else high
        if way <= 0 and value - values[low] >= least:
            turns.append(low)
            way, high = 1, at
        elif way >= 0 and values[high] - value >= least:
            turns.append(high)
            way, low = -1, at
    return bends[[*turns, high if way > 0 else low]].tolist()


def _judged(movement: _Movement, swings: Array) -> tuple[float, int]:
    """The evidence that these swings are a repeated movement, and how many of them belong to it."""
    if len(swings) < 4:
        return 0, 0
    earlier, later = _successive(movement, swings)
    if not len(later):
        return 0, 0
    likeness = _likeness(movement, swings[earlier], swings[later])
    abruptness = _abruptness(movement, swings[later])
    likeness -= _JUMP_LIKENESS * abruptness**_JUMP_POWER
    repeating = _in_bouts(likeness)
    # Slow swings are fewer, and each holds more samples.
    evidence = np.maximum(likeness - _CHANCE, 0) ** 2 / np.sqrt(abruptness + _TINY)
    return float(evidence[repeating].sum()), len(np.union1d(earlier[repeating], later[repeating]))


def _successive(movement: _Movement, swings: Array) -> tuple[Array, Array]:
    """Each swing and the next that goes the same way, in order.

    Taking out the trend makes swings beside a rest, in which the body doesn't move. They are left out.
    """
    travel = np.diff(swings) * (movement.places[-1] - movement.places[0]) / len(movement.places)
    moved = np.linalg.norm(np.diff(_at(movement.places, swings), axis=1)[:, 0] - travel, axis=1)
    ways = [np.arange(first, len(swings), 2) for first in (0, 1)]
    ways = [way[moved[way] >= _PARTIAL * _usual(moved[way])] for way in ways]
    pairs = np.hstack([np.array([way[:-1], way[1:]]) for way in ways])
    earlier, later = pairs[:, pairs[1].argsort()]
    return earlier, later


def _likeness(movement: _Movement, these: Array, those: Array) -> Array:
    """From -1 to 1, how alike all the joints move in the cycles around each pair of swings."""
    cycle = np.maximum(_CYCLE * np.sqrt(np.diff(these) * np.diff(those)), _LEAST_COMPARED * _RATE)
    slower = (np.diff(these) / np.diff(those)) ** (1 / 4)  # a change of tempo is half forgiven
    a, seen_a = _moves_around(movement, these, cycle * slower)
    b, seen_b = _moves_around(movement, those, cycle / slower)
    weights = seen_a * seen_b
    shares = weights / (weights.sum(axis=1, keepdims=True) + _TINY)
    a, b = (moves - (shares * moves).sum(axis=1, keepdims=True) for moves in (a, b))  # travel is no evidence
    shared, energy = (weights * 2 * a * b).sum(axis=1), (weights * (a * a + b * b)).sum(axis=1) + _TINY
    return (shared / energy**_DAMPING).sum(axis=1) / (energy ** (1 - _DAMPING)).sum(axis=1)


def _moves_around(movement: _Movement, swings: Array, cycles: Array) -> tuple[Array, Array]:
    """The moves in the cycle around each swing, and how well they are seen: swings × parts × coordinates."""
    steps = swings.mean(axis=1, keepdims=True) + cycles * np.linspace(-0.5, 0.5, _PARTS + 1)
    third = cycles / _PARTS / 3  # a mean over the part has less jitter than one sample
    places = np.mean([_at(movement.places, steps + shift) for shift in (-third, 0, third)], axis=0)
    seen = _at(movement.seen, steps) * ((steps >= -1) & (steps <= len(movement.seen)))[..., None]
    return np.diff(places, axis=1), seen[:, 1:] * seen[:, :-1]


def _abruptness(movement: _Movement, swings: Array) -> Array:
    """The largest share of each swing that is made between two samples, as all of it is when a pose flips."""
    steps = np.linspace(swings[:, 0], swings[:, 1], _PARTS, axis=1)
    before, after = (_at(movement.places, steps + side) for side in (-1, 1))
    whole = np.linalg.norm(after[:, -1] - before[:, 0], axis=1)
    return np.minimum(np.linalg.norm(after - before, axis=2).max(axis=1) / (whole + _TINY), 1)


def _in_bouts(likeness: Array) -> Array:
    """Which pairs lie in a stretch that stays above chance, but for slips, and is convincing somewhere."""
    going = _smoothed(likeness[:, None], _SLIP)[:, 0] > _CHANCE
    convincing = _CONVINCING * np.log(_FEW + len(likeness)) / np.log(_FEW + 2)
    inside = np.zeros(len(likeness), bool)
    for first, last in np.flatnonzero(np.diff(going, prepend=False, append=False)).reshape(-1, 2):
        gains = np.cumsum(np.r_[0, likeness[first:last] - _ALIKE])
        inside[first:last] = (gains - np.minimum.accumulate(gains)).max() > convincing
    return inside


def _usual(sizes: Array) -> float:
    """The median by size, so that many small ones weigh little."""
    sizes = np.sort(sizes)
    return float(sizes[np.searchsorted(np.cumsum(sizes), sizes.sum() / 2)])


def _at(values: Array, steps: Array) -> Array:
    steps = steps.clip(0, len(values) - 1)
    before = np.minimum(steps.astype(int), len(values) - 2)
    return values[before] + (steps - before)[..., None] * (values[before + 1] - values[before])
