"""A labelled video, image, or part of a video."""

from dataclasses import dataclass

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
