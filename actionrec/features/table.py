"""The feature table: one row for each key frame of each labelled clip."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np

from actionrec.arrays import Array
from actionrec.datasets.clip import Clip
from actionrec.errors import DataError
from actionrec.features.footage import Footage, sketch
from actionrec.people.keyframe import NOBODY
from actionrec.settings import FeatureSettings


@dataclass(frozen=True, eq=False)
class ClipFeatures:
    clip: Clip
    rows: Array  # see rows.row_type; none where nothing could be measured, or the file failed
    content: str = ""  # the same for every copy of a recording, whatever its name
    stamp: str = ""  # changes with anything that could change the rows
    error: str | None = None
    warning: str | None = None
    fps: float | None = None  # the rate that the user gave

    @property
    def found(self) -> Array:
        """The rows in which someone was found."""
        return self.rows[self.rows["track"] != NOBODY]

    @cached_property
    def footage(self) -> Footage:
        return Footage(self.content, sketch(self.found), self.clip.start, self.clip.end, self.clip.person)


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
        return sum(int(np.count_nonzero(entry.rows["track"])) for entry in self.clips)


def as_options(wanted: FeatureSettings, other: FeatureSettings) -> str:
    """The options by which the wanted settings differ from the other."""
    differing = {name: value for name, value in asdict(wanted).items() if value != getattr(other, name)}
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in differing.items())


def merged(tables: Sequence[FeatureTable], names: Sequence[str]) -> FeatureTable:
    """One table of them all. A clip that several hold under one label counts once."""
    first = tables[0]
    for table, name in zip(tables, names, strict=True):
        if table.settings != first.settings:
            raise DataError(
                f"{name} was made with other settings than {names[0]}; "
                f"extract it again with {as_options(first.settings, table.settings)}"
            )
    clips: list[ClipFeatures] = []
    earlier: set[tuple[str, Clip]] = set()
    for table in tables:
        keys = [(entry.content or entry.clip.path, replace(entry.clip, path="")) for entry in table.clips]
        clips += [entry for entry, key in zip(table.clips, keys, strict=True) if key not in earlier]
        earlier.update(keys)
    return FeatureTable(first.settings, clips)
