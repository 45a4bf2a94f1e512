"""Format version 1. It is released: change nothing here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    features: str  # "full" or "paper"
    step: int
    blur: int
    threshold: float
    min_edge: float
    closing: int


@dataclass(frozen=True)
class Clip:
    path: str
    label: str
    person: str
    start: float
    end: float | None
    ranges: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Entry:
    """What a feature file says of a clip, beside its rows."""

    clip: Clip
    content: str
    stamp: str
    error: str | None
    warning: str | None


@dataclass(frozen=True)
class Array:
    dtype: str
    shape: list[int]
    data: bytes
    crc32: int


@dataclass(frozen=True)
class Recipe:
    classifier: str
    alpha: float
    bins: int
    parent: int | None


@dataclass(frozen=True)
class Footage:
    content: str
    sketch: int
    start: float
    end: float | None
    person: str


@dataclass(frozen=True)
class Head:
    view: str  # "counts", "shape" or "motion"
    sharpness: float
    strangest: list[float] | None
    projection: dict[str, Array]
    binner: dict[str, Array]
    classifier: dict[str, Array]


@dataclass(frozen=True)
class Model:
    format: str
    version: int
    settings: Settings
    recipe: Recipe
    labels: list[str]
    clip_counts: list[int]
    trained_on: list[Footage]
    heads: list[Head]
