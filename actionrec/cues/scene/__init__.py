"""What the person and their surroundings look like, by a pretrained image encoder."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from actionrec.arrays import Array
from actionrec.cues import painting
from actionrec.cues.base import Cue, Influence, Measure, Phrases
from actionrec.cues.scene import looking
from actionrec.networks.encoder import WIDTH, encode
from actionrec.networks.weights import ENCODER
from actionrec.people.keyframe import KeyFrame

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COVERS = 7  # along a side: the places that are covered in turn, to see which the cue leans on
TELLING_BACKDROPS = 0.9  # the share of clips whose class the edge of the picture gives away
MOST_COMPARED = 500  # clips


class Scene(Cue):
    name = title = "scene"
    columns = (
        ("scene", "<f2", (2 * WIDTH,)),
        ("scene_presence", "<f4", ()),
        ("backdrop", "u1", (looking.BACKDROP_SIZE,)),
    )
    weights = (ENCODER,)
    # Far more numbers than clips, all of one kind, and each new clip is of a new place.
    shrinkage, evenness, scatter = 0.9, 1.0, 5.5

    @cached_property
    def names(self) -> list[str]:
        return [f"{part} {i}" for part in ("picture", "hands") for i in range(WIDTH)]

    @cached_property
    def phrases(self) -> list[Phrases]:
        parts = "the look of the picture", "what is at the hands, or in the middle"
        return [(part, part) for part in parts for _ in range(WIDTH)]

    def measurer(self) -> Measure:
        return looking.Watcher()

    def sees(self, rows: Array) -> Array:
        return np.ones(len(rows), bool)

    def presence(self, rows: Array) -> Array:
        return np.maximum(rows["presence"], rows["scene_presence"])

    def describe(self, rows: Array, wanted: Array, random: np.random.Generator | None = None) -> Array:
        return rows["scene"][wanted].astype(np.float32)

    def confound(self, clips: Sequence[Array], actions: Array, groups: Array) -> str | None:
        some = np.arange(len(clips))[:: 1 + len(clips) // MOST_COMPARED]
        colours = np.array([clips[i]["backdrop"].mean(axis=0) for i in some])
        distances = np.array([np.abs(colours - own).sum(axis=1) for own in colours])
        distances[groups[some, None] == groups[some]] = np.inf
        if np.mean(actions[some][distances.argmin(axis=1)] == actions[some]) < TELLING_BACKDROPS:
            return None
        return (
            "each class has its own background, so it may have learned places and not actions; "
            "film every action in each of the places"
        )

    def draw(self, axes: "Axes", key: KeyFrame, influence: Influence | None = None) -> None:
        rgb = looking.view_of(key)
        if not influence:
            axes.imshow(rgb)
            return

        def lead(picture: Array) -> float:
            return float(looking.pooled(encode(picture), key) @ influence.slopes)

        losses, step = np.full((COVERS, COVERS), lead(rgb)), len(rgb) / COVERS
        for row, column in np.ndindex(COVERS, COVERS):
            covered = rgb.copy()
            rows, columns = (
                slice(max(0, round((i - 0.25) * step)), round((i + 1.25) * step)) for i in (row, column)
            )
            covered[rows, columns] = rgb.mean(axis=(0, 1))
            losses[row, column] -= lead(covered)
        painting.show_colour(axes, key)
        painting.tint(axes, losses, looking.area_of(key), "bilinear")
