"""The feature table as CSV, for other tools."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from actionrec.cues.registry import CUES, feature_set
from actionrec.features.rows import row_type
from actionrec.features.table import ClipFeatures, FeatureTable
from actionrec.files import PathLike
from actionrec.people.skeleton import JOINTS
from actionrec.text import csv_line
from actionrec.vision.silhouette import COLUMNS, ROWS


def csv_lines(table: FeatureTable, *, descriptors: bool = False) -> Iterator[str]:
    """A line for each key frame that shows someone. `descriptors` adds what the classifiers see."""
    kind, chosen = row_type(table.settings), feature_set(table.settings)
    header = ["label", "video", "person", "frame", "time"]
    header += [f"row{i}" for i in range(ROWS)] + [f"column{i}" for i in range(COLUMNS)]
    header += [f"motion{i}" for i in range(kind["motion"].shape[0])]
    if "joints" in (kind.names or ()):
        header += ["track", *(f"{joint}_{part}" for joint in JOINTS for part in ("x", "y", "visibility"))]
    filmed = any(entry.rows["moving"].any() for entry in table.clips)
    cues = list(chosen.video if filmed else chosen.photo) if descriptors else []
    header += [f"{cue}:{name}".replace(" ", "_") for cue in cues for name in CUES[cue].names]
    yield csv_line(header)
    for entry in table.clips:
        names = csv_line([entry.clip.label, entry.clip.path, entry.clip.person])
        for row, extra in zip(entry.rows, _described(entry, cues), strict=True):
            if not row["track"]:
                continue
            cells = [names, row["frame"], f"{row['time']:.3f}", *row["counts"].tolist()]
            cells += [f"{value:.4g}" if row["moving"] else "" for value in row["motion"].tolist()]
            if "track" in header:
                cells += [row["track"], *(f"{value:.4f}" for value in row["joints"].ravel().tolist())]
            cells += ["" if np.isnan(value) else f"{value:.5g}" for value in extra.tolist()]
            yield ",".join(map(str, cells))


def _described(entry: ClipFeatures, cues: list[str]) -> np.ndarray:
    """Not a number where a cue doesn't see the row."""
    parts = [np.empty((len(entry.rows), 0))]
    for cue in (CUES[name] for name in cues):
        parts.append(np.full((len(entry.rows), len(cue.names)), np.nan))
        if (seen := np.flatnonzero(cue.sees(entry.rows))).size:
            parts[-1][seen] = cue.describe(entry.rows, seen)
    return np.hstack(parts)


def as_exported(text: str) -> str:
    """The text as it reads back from a CSV export."""
    return next(csv.reader([csv_line([text])]))[0]


def videos_in_export(path: PathLike) -> set[str]:
    """The `video` column of a CSV export, as it is written there."""
    with Path(path).open(encoding="utf-8", errors="replace") as file:
        rows = csv.DictReader(file)
        try:
            return {row["video"] for row in rows if row["video"]}
        except csv.Error:
            return set()
