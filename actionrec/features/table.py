"""The feature table: one row for each key frame of each labelled clip."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from actionrec.arrays import Array
from actionrec.datasets.clip import Clip
from actionrec.settings import FeatureSettings


@dataclass(frozen=True, eq=False)
class ClipFeatures:
    clip: Clip
    rows: Array  # see rows.row_type; none where nobody was found or the file failed
    content: str = ""  # the same for every copy of a recording, whatever its name
    stamp: str = ""  # changes with anything that could change the rows
    error: str | None = None
    warning: str | None = None

    @property
    def footage(self) -> "Footage":
        return Footage(self.content, self.clip.start, self.clip.end, self.clip.person)


@dataclass(frozen=True)
class Footage:
    """Which frames a clip holds, and of whom."""

    content: str
    start: float
    end: float | None
    person: str

    def shares_video_with(self, other: "Footage") -> bool:
        """Separate parts of one recording are one video too, unless they name different people."""
        overlap = self.start < (other.end or math.inf) and other.start < (self.end or math.inf)
        two_people = bool(self.person and other.person) and self.person != other.person
        return self.content == other.content and (overlap or not two_people)


class SeenFootage:
    """A set of footage that answers `in` for anything from the same video."""

    def __init__(self, footage: Iterable[Footage]) -> None:
        self._by_content: dict[str, list[Footage]] = {}
        for part in footage:
            self._by_content.setdefault(part.content, []).append(part)

    def __contains__(self, part: Footage) -> bool:
        return any(part.shares_video_with(seen) for seen in self._by_content.get(part.content, ()))


@dataclass(frozen=True, eq=False)
class FeatureTable:
    settings: FeatureSettings
    clips: list[ClipFeatures]

    @property
    def labels(self) -> list[str]:
        return sorted({entry.clip.label for entry in self.clips})

    @property
    def people(self) -> list[str]:
        return sorted({entry.clip.person for entry in self.clips} - {""})

    @property
    def failures(self) -> list[ClipFeatures]:
        return [entry for entry in self.clips if entry.error]

    @property
    def row_count(self) -> int:
        return sum(len(entry.rows) for entry in self.clips)
