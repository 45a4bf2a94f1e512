"""The interface of a cue: it measures key frames, describes the measurements, and puts them in words."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from actionrec.arrays import Array
from actionrec.networks.weights import Weights
from actionrec.people.keyframe import NOBODY, KeyFrame

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Column = tuple[
    str, str, tuple[int, ...]
]  # a name in the feature table, its dtype, and the shape of one value
Measure = Callable[[KeyFrame], dict[str, Any]]  # values by column; those left out stay zero
Phrases = tuple[str, str]  # for a value below that midway between two actions, and above it


@dataclass(frozen=True, eq=False)
class Influence:
    """What each of a cue's descriptors did to the discriminant between two actions."""

    terms: Array
    slopes: Array  # how much more it would be for each unit more of the descriptor


class Cue(ABC):
    name: str  # in model files
    title: str  # for users, to whom the body in a video and in a photo is one cue
    columns: tuple[Column, ...]
    weights: tuple[Weights, ...] = ()
    context = 0.0  # how many seconds a descriptor looks before and after its key frame
    variations = 0  # how many varied descriptors training takes for each true one

    # How its descriptors are learned. See recognizer.projection.
    projected = True  # or they go to the classifier as they are, every key frame counting once
    shrinkage = 0.3  # of the covariance towards a diagonal one, as a few clips can't fix all of it
    evenness = 0.5  # and of that diagonal towards equal variances
    wariness = 1.0  # its say on whether a clip is strange, beside its weight
    scatter = 2.5  # how far new people lie around known ones, in within-class deviations

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A cue has no state but its caches, so workers are sent none."""
        return type(self), ()

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """Of the numbers in a descriptor."""

    @property
    @abstractmethod
    def phrases(self) -> list[Phrases]:
        """For the same numbers. Those that share their phrases are reported as one."""

    @abstractmethod
    def measurer(self) -> Measure:
        """Measures the key frames of one input, in order."""

    @abstractmethod
    def describe(self, rows: Array, wanted: Array, random: np.random.Generator | None = None) -> Array:
        """A descriptor for each of the `wanted` rows (ascending indexes), all of which the cue `sees`.

        With `random`, they are varied as another person or camera might have varied them.
        """

    @abstractmethod
    def draw(self, axes: "Axes", key: KeyFrame, influence: Influence | None = None) -> None:
        """What it measured in a key frame or, given its influence, which parts of that decided."""

    def sees(self, rows: Array) -> Array:
        """Which rows it can describe."""
        return rows["track"] != NOBODY

    def presence(self, rows: Array) -> Array:
        """How surely each row shows a person."""
        return rows["presence"]

    def mirror(self, described: Array) -> Array | None:
        """The descriptors of the same footage in a mirror, unless a mirror changes nothing."""
        return None

    def framings(self, described: Array, actions: Array) -> list[Array]:
        """Training descriptors as they would be under each framing that hides something else."""
        return [described]

    def as_filmed(self, values: Array, described: Array) -> Array:
        """Values laid out like the descriptors, turned back if describing turned the person round."""
        return values

    def confound(self, clips: Sequence[Array], actions: Array, groups: Array) -> str | None:
        """What besides the action tells these clips' classes apart for this cue, and the remedy."""
        return None
