"""The 50 counts of a silhouette's rows and columns."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from actionrec.arrays import Array
from actionrec.cues import painting
from actionrec.cues.base import Column, Cue, Influence, Measure, Phrases
from actionrec.people.keyframe import KeyFrame
from actionrec.vision.silhouette import COLUMNS, COUNTS, MIRRORED_COUNTS, ROWS, count

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FULL_COUNT = np.repeat(np.array([COLUMNS, ROWS], np.float32), [ROWS, COLUMNS])
_PLACES = [f"outline {painting.level(1 - (row + 0.5) / ROWS)}" for row in range(ROWS)]
_PLACES += [f"outline {painting.SIDES[3 * column // COLUMNS]}" for column in range(COLUMNS)]


class Counts(Cue):
    """As published: each count is a feature of the classifier itself."""

    name, title = "counts", "outline"
    columns: tuple[Column, ...] = (("counts", "u1", (COUNTS,)),)
    projected = False

    @cached_property
    def names(self) -> list[str]:
        return [f"row {i}" for i in range(ROWS)] + [f"column {i}" for i in range(COLUMNS)]

    @cached_property
    def phrases(self) -> list[Phrases]:
        return [(f"{place} ({name})",) * 2 for place, name in zip(_PLACES, self.names, strict=True)]

    def measurer(self) -> Measure:
        return lambda key: {} if key.outline is None else {"counts": count(key.outline)}

    def describe(self, rows: Array, wanted: Array, random: np.random.Generator | None = None) -> Array:
        return rows["counts"][wanted].astype(np.float32)

    def draw(self, axes: "Axes", key: KeyFrame, influence: Influence | None = None) -> None:
        if key.outline is None or key.region is None:
            return
        if influence:  # each row's and column's term, spread over its cells of the box
            painting.show_gray(axes, key)
            painting.tint(
                axes, influence.terms[:ROWS, None] / COLUMNS + influence.terms[ROWS:] / ROWS, key.region
            )
            return
        counts = count(key.outline)
        axes.imshow(key.outline, cmap="gray", vmin=0, vmax=1)
        axes.barh(range(ROWS), counts[:ROWS] / 2, left=COLUMNS + 0.5, color="tab:blue")
        axes.bar(range(COLUMNS), counts[ROWS:] / 3, bottom=ROWS + 0.5, color="tab:orange")
        axes.set(xlim=(-0.5, COLUMNS + 11), ylim=(ROWS + 11, -0.5))


class Shape(Counts):
    """The counts as shares, for stills."""

    name = "shape"
    projected = True

    @cached_property
    def phrases(self) -> list[Phrases]:
        widths = [(f"a narrower {place}", f"a wider {place}") for place in _PLACES[:ROWS]]
        return widths + [(f"a lower {place}", f"a taller {place}") for place in _PLACES[ROWS:]]

    def describe(self, rows: Array, wanted: Array, random: np.random.Generator | None = None) -> Array:
        return super().describe(rows, wanted) / FULL_COUNT

    def mirror(self, described: Array) -> Array:
        return described[:, MIRRORED_COUNTS]
