"""Optical flow in a window that follows the body, with the outline and the speed."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from actionrec.arrays import Array
from actionrec.cues.base import Cue, Influence, Measure, Phrases
from actionrec.cues.motion import descriptors, drawing, words
from actionrec.cues.outline import Counts
from actionrec.people.keyframe import KeyFrame
from actionrec.vision import motion

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each a tempo, and a haze of false flow in body heights a second, as from a worse camera.
VARIATIONS = ((1.15, 0), (1 / 1.15, 0), (1, 0.004))


class Motion(Cue):
    name = title = "motion"
    columns = (*Counts.columns, ("motion", "<f2", (motion.MOTION_SIZE,)))
    context = descriptors.CONTEXT_SECONDS
    variations = 1
    wariness = 0.5  # to flow, a zoom or a cluttered wall is as strange as a new action

    @cached_property
    def names(self) -> list[str]:
        return [
            f"{name} {i}" for name, group in descriptors.GROUPS.items() for i in range(len(group.mirrored))
        ]

    @cached_property
    def phrases(self) -> list[Phrases]:
        return words.phrases()

    def measurer(self) -> Measure:
        counts = Counts().measurer()

        def measure(key: KeyFrame) -> dict[str, Any]:
            flow = key.flow
            return counts(key) | ({"motion": motion.summarise(flow[1], flow[0].speed)} if flow else {})

        return measure

    def describe(self, rows: Array, wanted: Array, random: np.random.Generator | None = None) -> Array:
        if random is None:
            return descriptors.describe(rows, wanted)
        described = np.empty((len(wanted), descriptors.SIZE), np.float32)
        for first, variation in enumerate(VARIATIONS[: len(wanted)]):  # the rows take them in turn
            turn = slice(first, None, len(VARIATIONS))
            described[turn] = descriptors.describe(rows, wanted[turn], *variation)
        return described

    def mirror(self, described: Array) -> Array:
        return descriptors.mirror(described)

    def as_filmed(self, values: Array, described: Array) -> Array:
        return descriptors.as_filmed(values, described)

    def draw(self, axes: "Axes", key: KeyFrame, influence: Influence | None = None) -> None:
        if key.flow and influence:
            drawing.draw_terms(axes, key, key.flow[0], influence.terms)
        elif key.flow:
            drawing.draw_flow(axes, *key.flow)
