"""Format version 2. docs/formats.md describes it. Once it is released, change nothing here."""

from dataclasses import dataclass

from actionrec.formats import v1
from actionrec.formats.v1 import Array, Footage, Recipe, Settings

__all__ = ["Array", "Footage", "Recipe", "Settings"]
VERSION = 2
EMPTY = "empty_"  # before the names of the arrays that hold the key frames in which nobody was found


@dataclass(frozen=True)
class Clip(v1.Clip):
    split: str
    track: int | None
    box: tuple[float, float, float, float] | None


@dataclass(frozen=True)
class Entry:
    clip: Clip
    content: str
    stamp: str
    error: str | None
    warning: str | None
    fps: float | None


@dataclass(frozen=True)
class Classifier:
    cue: str
    weight: float
    actions: list[int]
    log_odds: list[float]
    usual: list[tuple[float, float]]
    power: float
    projection: dict[str, Array]  # its `whitening` is the upper triangle, row by row
    binner: dict[str, Array]
    classifier: dict[str, Array]
    inputs: int
    kept: dict[str, Array]


@dataclass(frozen=True)
class Head:
    labels: list[str]
    classifiers: list[Classifier]
    accuracies: dict[str, float | None]
    sharpness: float
    ceiling: float | None
    limits: list[float] | None
    needs_person: list[bool]
    resting: list[bool]


@dataclass(frozen=True)
class Model:
    format: str
    version: int
    settings: Settings
    weights: dict[str, str]
    recipe: Recipe
    labels: list[str]
    clip_counts: list[int]
    trained_on: list[Footage]
    salt: str
    video: Head | None
    photo: Head
