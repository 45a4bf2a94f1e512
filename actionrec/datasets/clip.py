"""A labelled video, image, or part of a video."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Clip:
    path: str
    label: str
    person: str = ""  # empty when not known
    start: float = 0  # seconds
    end: float | None = None
    ranges: tuple[tuple[int, int], ...] = ()  # KTH's sequences: first and last frame, counted from 1

    @property
    def name(self) -> str:
        if not self.start and self.end is None:
            return self.path
        return f"{self.path} [{self.start:g}–{'end' if self.end is None else f'{self.end:g}'} s]"
