"""The feature table: one row for each key frame of each labelled clip."""

from dataclasses import dataclass
from functools import cached_property

from actionrec.arrays import Array
from actionrec.datasets.clip import Clip
from actionrec.features.footage import Footage, sketch
from actionrec.settings import FeatureSettings


@dataclass(frozen=True, eq=False)
class ClipFeatures:
    clip: Clip
    rows: Array  # see rows.row_type; none where nobody was found or the file failed
    content: str = ""  # the same for every copy of a recording, whatever its name
    stamp: str = ""  # changes with anything that could change the rows
    error: str | None = None
    warning: str | None = None

    @cached_property
    def footage(self) -> Footage:
        return Footage(self.content, sketch(self.rows), self.clip.start, self.clip.end, self.clip.person)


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
