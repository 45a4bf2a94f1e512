"""A labelled video, image, or part of a video."""

import os
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

UNKNOWN = "unknown"  # what predict says of an action that it wasn't taught, so never a class
Box = tuple[float, float, float, float]  # x, y, width and height, as shares of the picture
SPLIT_NAMES = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}


@dataclass(frozen=True)
class Clip:
    path: str
    label: str
    person: str = ""  # empty when not known
    start: float = 0  # seconds
    end: float | None = None
    ranges: tuple[tuple[int, int], ...] = ()  # KTH's sequences: first and last frame, counted from 1
    split: str = ""  # train, val or test, where the user has chosen
    track: int | None = None  # which of several people, counted from 1
    box: Box | None = None  # or where that person is

    @property
    def name(self) -> str:
        if not self.start and self.end is None:
            return self.path
        return f"{self.path} [{self.start:g}–{'end' if self.end is None else f'{self.end:g}'} s]"


def tidy(name: str) -> str:
    """A label or person with single spaces, in one Unicode form."""
    return " ".join(unicodedata.normalize("NFC", name).split()) or name


def contradiction(clips: Sequence[Clip]) -> tuple[int, int] | None:
    """The indexes of the first two clips that give one person's span different labels."""
    first_of: dict[Clip, int] = {}
    for index, clip in enumerate(clips):
        path = os.path.abspath(clip.path)  # noqa: PTH100 - links to one file are the user's own doing
        span = replace(clip, path=path, label="", split="", person=tidy(clip.person).casefold())
        first = first_of.setdefault(span, index)
        if tidy(clips[first].label).casefold() != tidy(clip.label).casefold():
            return first, index
    return None
