"""A steady position, size and speed from the shapes around one moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median

from actionrec.vision.foreground import Foreground

TRAVELLING = 0.25  # body heights a second, from which someone is going somewhere
FASTEST_RUN = 5.0
SIZE_SECONDS = 1.05
PLACE_SECONDS = 0.45


@dataclass(frozen=True)
class Placement:
    """In pixels and seconds."""

    centre: float
    feet: float
    height: float
    velocity: float

    @property
    def speed(self) -> float:
        """Placement heights a second, positive to the right."""
        return self.velocity / self.height

    @property
    def travels(self) -> bool:
        return abs(self.speed) > TRAVELLING


def steady_placement(shapes: Sequence[tuple[float, Foreground]]) -> Placement:
    """`shapes` come with their times relative to the moment wanted. Medians ignore bad ones."""
    heights = sorted(s.bottom - s.top for _, s in _best_within(shapes, SIZE_SECONDS))
    near = _best_within(shapes, PLACE_SECONDS)
    slopes = [(b.centre - a.centre) / (t_b - t_a) for (t_a, a), (t_b, b) in combinations(near, 2)]
    velocity = median(slopes) if slopes else 0.0
    return Placement(
        centre=median(s.centre - velocity * t for t, s in near),
        feet=median(s.bottom for _, s in near),
        height=heights[round(0.65 * (len(heights) - 1))],  # above the median, as bending shortens people
        velocity=velocity,
    )


def leapt(before: Foreground, after: Foreground, seconds: float) -> bool:
    """Whether two shapes are further apart than anyone runs."""
    return abs(after.centre - before.centre) > FASTEST_RUN * seconds * max(before.box[3], after.box[3])


def _best_within(
    shapes: Sequence[tuple[float, Foreground]], seconds: float
) -> list[tuple[float, Foreground]]:
    near = [(t, s) for t, s in shapes if abs(t) <= seconds]
    whole = [(t, s) for t, s in near if not s.clipped]
    return whole if len(whole) >= 2 else near
