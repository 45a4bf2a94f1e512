"""The feature file (.npz), and its export as CSV. docs/formats.md describes both."""

import csv
import json
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePath
from typing import BinaryIO

import numpy as np

from actionrec import marks
from actionrec.arrays import Array
from actionrec.datasets.clip import Clip
from actionrec.errors import FormatError
from actionrec.features.rows import row_type
from actionrec.features.table import ClipFeatures, FeatureTable
from actionrec.files import PathLike, atomic_write, open_regular
from actionrec.schema import parse
from actionrec.settings import FeatureSettings
from actionrec.text import csv_line
from actionrec.vision.silhouette import COLUMNS, ROWS

FORMAT_VERSION = 1
MAX_BYTES = 8 * 2**30  # unpacked: about a thousand hours of video
MAGIC = b"PK"
_REMEDY = "make it again with 'actionrec extract'"


@dataclass(frozen=True)
class _Entry:
    """What the file says of a clip, beside its rows."""

    clip: Clip
    content: str
    stamp: str
    error: str | None
    warning: str | None


def is_csv(path: PathLike) -> bool:
    return PurePath(path).suffix.lower() == ".csv"


def kind_of_table(path: PathLike) -> marks.Kind:
    return marks.EXPORT if is_csv(path) else marks.FEATURES


def save_features(table: FeatureTable, path: PathLike, *, force: bool = False) -> None:
    """Write the table, as CSV if the name ends in .csv. `force` replaces a file of any kind."""
    with atomic_write(path, kind_of_table(path), force=force) as file:
        if is_csv(path):
            file.writelines(f"{line}\r\n".encode() for line in _csv_lines(table))
            return
        with zipfile.ZipFile(file, "w") as archive:
            for name, array in _columns(table):  # one at a time, so the table is never held twice
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)


def _columns(table: FeatureTable) -> Iterator[tuple[str, Array]]:
    entries = [_Entry(e.clip, e.content, e.stamp, e.error, e.warning) for e in table.clips]
    yield "version", np.array(FORMAT_VERSION)
    yield "settings", np.array(json.dumps(asdict(table.settings)))
    yield "clips", np.array(json.dumps([asdict(entry) for entry in entries]))
    clip = np.repeat(np.arange(len(entries), dtype=np.int32), [len(entry.rows) for entry in table.clips])
    yield "clip", clip
    for name, attribute in (("label", "label"), ("video", "path"), ("person", "person")):
        yield name, np.array([getattr(entry.clip, attribute) for entry in entries], str)[clip]
    for name in row_type(table.settings).names or ():
        yield name, np.concatenate([entry.rows[name] for entry in table.clips])


def _csv_lines(table: FeatureTable) -> Iterator[str]:
    counts = [f"row{i}" for i in range(ROWS)] + [f"column{i}" for i in range(COLUMNS)]
    motion = [f"motion{i}" for i in range(row_type(table.settings)["motion"].shape[0])]
    yield csv_line(["label", "video", "person", "frame", "time", *counts, *motion])
    for entry in table.clips:
        names = csv_line([entry.clip.label, entry.clip.path, entry.clip.person])
        for row in entry.rows:
            cells = [names, row["frame"], f"{row['time']:.3f}", *row["counts"].tolist()]
            cells += [f"{value:.4g}" if row["moving"] else "" for value in row["motion"].tolist()]
            yield ",".join(map(str, cells))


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


def load_features(path: PathLike) -> FeatureTable:
    try:
        with open_regular(path) as file:
            return _read(file, path)
    except OSError as error:
        raise FormatError(f"cannot read the feature file {path}: {error.strerror}; {_REMEDY}") from error


def _read(file: BinaryIO, path: PathLike) -> FeatureTable:
    head = file.read(2)
    if head != MAGIC:
        what = (
            "a model file or other pickle" if head.startswith(b"\x80") else "a CSV export or some other file"
        )
        raise FormatError(
            f"{path} is {what}, not a feature file; give the .npz that 'actionrec extract' writes"
        )
    file.seek(0)
    try:
        with np.load(file, allow_pickle=False) as arrays:
            if sum(member.file_size for member in arrays.zip.infolist()) > MAX_BYTES:
                raise FormatError(f"{path} unpacks to more than the limit of {MAX_BYTES >> 30} GB")
            version = int(arrays["version"])
            if version > FORMAT_VERSION:
                raise FormatError(
                    f"{path} has the newer format version {version}; upgrade actionrec to read it"
                )
            return _table(arrays)
    except FormatError:
        raise
    except Exception as error:  # zipfile, zlib and NumPy's header parser raise a dozen kinds
        raise FormatError(f"{path} is damaged or not a feature file ({error}); {_REMEDY}") from error


def _table(arrays: Mapping[str, Array]) -> FeatureTable:
    settings = parse(FeatureSettings, json.loads(arrays["settings"].item()))
    entries = parse(list[_Entry], json.loads(arrays["clips"].item()))
    clip, label, person = arrays["clip"], arrays["label"], arrays["person"]
    if not entries or (np.diff(clip, prepend=0, append=len(entries) - 1) < 0).any():
        raise ValueError("its rows are not in the order of its clips")
    if any(text.shape != clip.shape or text.dtype.kind != "U" for text in (label, person, arrays["video"])):
        raise ValueError("its names don't match its rows")
    rows = np.zeros(len(clip), row_type(settings))
    for name in rows.dtype.names or ():
        column = arrays[name]
        if (
            column.shape != rows[name].shape
            or column.dtype != rows[name].dtype
            or not np.isfinite(column).all()
        ):
            raise ValueError(f"'{name}' has the wrong shape, type or values")
        rows[name] = column
    if (rows["weight"] <= 0).any() or (rows["counts"] > ROWS).any() or (rows["motion"][:, :-1] < 0).any():
        raise ValueError("it holds values out of range")
    clips, starts = [], np.searchsorted(clip, np.arange(len(entries) + 1))
    for entry, start, stop in zip(entries, starts, starts[1:], strict=False):
        own, named = rows[start:stop], entry.clip
        if len(own):  # the columns that a user sees, and may have edited, decide
            named = replace(named, label=str(label[start]), person=str(person[start]))
            if (label[start:stop] != named.label).any() or (np.diff(own["time"]) < 0).any():
                raise ValueError(f"the rows of {named.path} disagree")
        clips.append(ClipFeatures(named, own, entry.content, entry.stamp, entry.error, entry.warning))
    return FeatureTable(settings, clips)
