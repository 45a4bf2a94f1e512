"""The joints around a key frame at an even pace, and how another person might have moved them.

Points are complex, x + iy, in picture heights, with the camera's own shift taken out.
"""

from dataclasses import dataclass, replace

import numpy as np

from actionrec.arrays import Array
from actionrec.people.skeleton import ANKLES, ELBOWS, HANDS, HIPS, KNEES, SHOULDERS, WRISTS

RATE = 10  # poses a second
OFFSETS = np.arange(-15, 16, dtype=np.float32) / RATE  # seconds from the key frame
SPREAD_SECONDS = 0.7  # of the bell that weighs them
LONGEST_GAP = 1.1  # seconds without a pose, across which none is interpolated
# How people and cameras differ, as deviations: of logarithms for the sizes, and in radians for the angles.
TEMPO, AMPLITUDE, LIMB_LENGTH, WIDTH, LIMB_ANGLE, ROLL = 0.06, 0.14, 0.05, 0.08, 0.07, 0.03
CHAINS = ((SHOULDERS, ELBOWS), (ELBOWS, WRISTS), (WRISTS, HANDS), (HIPS, KNEES), (KNEES, ANKLES))


@dataclass(frozen=True, eq=False)
class Windows:
    points: Array  # windows × times × joints
    visibility: Array  # the same
    shares: Array  # windows × times, each summing to 1

    def mean(self, values: Array, lag: int = 0) -> Array:
        """Over time, of windows × times × anything. Differences are a `lag` shorter, and need both ends."""
        return (self.shares_at(lag)[:, None] @ values)[:, 0]

    def shares_at(self, lag: int) -> Array:
        if not lag:
            return self.shares
        both = np.sqrt(self.shares[:, lag:] * self.shares[:, :-lag])
        return both / (both.sum(axis=1, keepdims=True) + np.float32(1e-9))


def points_of(rows: Array, column: str = "joints") -> Array:
    x, y = rows[column][..., 0] * rows["aspect"][:, None], rows[column][..., 1]
    return (x - rows["camera"][:, :1]) + 1j * (y - rows["camera"][:, 1:])


def series(rows: Array) -> tuple[Array, Array, Array, Array]:
    """Every pose that the rows hold, in order: its time, points, visibility, and the index of its row."""
    times = np.stack([rows["time"] - rows["delay"], rows["time"]], axis=1)
    kept = np.ones(times.shape, bool)
    kept[:, 0] = (rows["delay"] > 0) & (times[:, 0] > np.r_[-np.inf, times[:-1, 1]] + 1e-3)
    points = np.stack([points_of(rows, "earlier_joints"), points_of(rows)], axis=1)
    visibility = np.stack([rows["earlier_joints"][..., 2], rows["joints"][..., 2]], axis=1)
    return times[kept], points[kept], visibility[kept], np.nonzero(kept)[0]


def around(rows: Array, wanted: Array, random: np.random.Generator | None) -> Windows:
    """A window reaches no further than the person is followed without a cut."""
    times, points, visibility, owner = series(rows)
    breaks = (
        (np.diff(rows["shot"]) != 0) | (np.diff(rows["track"]) != 0) | (np.diff(rows["time"]) > LONGEST_GAP)
    )
    runs = np.cumsum(np.r_[0, breaks])
    first, stop = (np.searchsorted(runs[owner], runs[wanted], side)[:, None] for side in ("left", "right"))
    tempo = 1 if random is None else np.exp(random.normal(0, TEMPO, (len(wanted), 1)))
    moments = rows["time"][wanted, None] + OFFSETS * tempo
    inside = moments.clip(times[first], times[stop - 1])
    place = np.interp(inside, times, np.arange(len(times)))
    before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
    part = (place - before).astype(np.float32)[..., None]
    shares = np.exp(-0.5 * (OFFSETS / SPREAD_SECONDS) ** 2) * rows["weight"][owner[before]]
    shares *= np.abs(moments - inside) < 0.3 / RATE
    return Windows(
        points[before] * (1 - part) + points[after] * part,
        np.minimum(visibility[before], visibility[after]),
        shares / shares.sum(axis=1, keepdims=True),
    )


def alone(rows: Array) -> Windows:
    """Windows of one pose each."""
    return Windows(
        points_of(rows)[:, None], rows["joints"][:, None, :, 2], np.ones((len(rows), 1), np.float32)
    )


def varied(windows: Windows, random: np.random.Generator) -> Windows:
    """With other proportions, larger or smaller movements, and from a slightly different viewpoint."""
    old, count = windows.points, len(windows.points)

    def factor(size: float, angle: float = 0, sides: int = 1) -> Array:
        exponent = random.normal(0, size, (count, 1, 1)) + 1j * random.normal(0, angle, (count, 1, sides))
        return np.exp(exponent).astype(np.complex64)

    new, amplitude = old.copy(), factor(AMPLITUDE)
    neck = old[..., SHOULDERS].mean(axis=2, keepdims=True)
    new[..., SHOULDERS] = neck + (old[..., SHOULDERS] - neck) * factor(LIMB_LENGTH)
    for upper, lower in CHAINS:
        bones = (old[..., lower] - old[..., upper]) * factor(LIMB_LENGTH, LIMB_ANGLE, 2)
        usual = windows.mean(bones)[:, None]
        new[..., lower] = new[..., upper] + usual + (bones - usual) * amplitude
    return replace(windows, points=(new.real * factor(WIDTH) + 1j * new.imag) * factor(0, ROLL))
