"""The feature file (.npz). docs/formats.md describes it."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import Any, BinaryIO

import numpy as np

from actionrec import marks
from actionrec.arrays import Array
from actionrec.cues.registry import feature_set
from actionrec.datasets.clip import Clip
from actionrec.errors import FormatError
from actionrec.features.export import csv_lines
from actionrec.features.rows import joined, row_type
from actionrec.features.table import ClipFeatures, FeatureTable
from actionrec.files import PathLike, atomic_write, open_regular
from actionrec.formats import upgrade, v2
from actionrec.formats.schema import parse
from actionrec.people.keyframe import NOBODY
from actionrec.people.skeleton import JOINTS
from actionrec.settings import FeatureSettings
from actionrec.vision.silhouette import ROWS

MAX_BYTES = 8 * 2**30  # unpacked: about 150 hours of video under the default features
MAGIC = b"PK"
_REMEDY = "make it again with 'actionrec extract'"


def is_csv(path: PathLike) -> bool:
    return PurePath(path).suffix.lower() == ".csv"


def kind_of_table(path: PathLike) -> marks.Kind:
    return marks.EXPORT if is_csv(path) else marks.FEATURES


def weights_of(settings: FeatureSettings) -> dict[str, str]:
    """The digests of the pretrained weights behind such features, by their files' names."""
    return {weights.name: weights.sha256 for weights in feature_set(settings).weights()}


def check_weights(recorded: dict[str, str], settings: FeatureSettings) -> None:
    if recorded != weights_of(settings):
        raise ValueError("it was made with other pretrained weights than this version uses")


def save_features(
    table: FeatureTable, path: PathLike, *, force: bool = False, descriptors: bool = False
) -> None:
    """Write the table: as CSV if the name ends in .csv, which can also hold the classifiers' `descriptors`.

    `force` replaces a file of any kind.
    """
    if descriptors and not is_csv(path):
        raise ValueError("only a CSV export holds descriptors")
    with atomic_write(path, kind_of_table(path), force=force) as file:
        if is_csv(path):
            file.writelines(f"{line}\r\n".encode() for line in csv_lines(table, descriptors=descriptors))
            return
        with zipfile.ZipFile(file, "w") as archive:
            for name, array in _columns(table):  # one at a time, so the table is never held twice
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)


def _columns(table: FeatureTable) -> Iterator[tuple[str, Array]]:
    entries = [
        v2.Entry(v2.Clip(**vars(e.clip)), e.content, e.stamp, e.error, e.warning, e.fps) for e in table.clips
    ]
    clip = np.repeat(np.arange(len(entries), dtype=np.int32), [len(entry.rows) for entry in table.clips])
    found = np.concatenate([entry.rows["track"] for entry in table.clips]) != NOBODY
    for name, attribute in (("label", "label"), ("video", "path"), ("person", "person")):
        yield name, np.array([getattr(entry.clip, attribute) for entry in entries], str)[clip[found]]
    for name in ("clip", *(row_type(table.settings).names or ())):
        column = clip if name == "clip" else np.concatenate([entry.rows[name] for entry in table.clips])
        yield name, column[found]
        if not found.all():
            yield v2.EMPTY + name, column[~found]
    if "joints" in (row_type(table.settings).names or ()):
        yield "joint_names", np.array(JOINTS)
    yield "weights", np.array(json.dumps(weights_of(table.settings)))
    yield "version", np.array(v2.VERSION)
    yield "settings", np.array(json.dumps(asdict(v2.Settings(**vars(table.settings)))))
    yield "clips", np.array(json.dumps([asdict(entry) for entry in entries], default=np.generic.item))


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
            if version > v2.VERSION:
                raise FormatError(
                    f"{path} has the newer format version {version}; upgrade actionrec to read it"
                )
            return _table(version, arrays)
    except FormatError:
        raise
    except Exception as error:  # zipfile, zlib and NumPy's header parser raise a dozen kinds
        raise FormatError(f"{path} is damaged or not a feature file ({error}); {_REMEDY}") from error


def _table(version: int, arrays: Mapping[str, Array]) -> FeatureTable:
    stored, entries, arrays = upgrade.table(version, arrays)
    settings = FeatureSettings(**vars(stored))
    if version > 1:
        check_weights(parse(dict[str, str], json.loads(arrays["weights"].item())), settings)
    kind, label, person = row_type(settings), arrays["label"], arrays["person"]
    if "joints" in (kind.names or ()) and arrays["joint_names"].tolist() != list(JOINTS):
        raise ValueError("its joints are not those of this version")
    rows, starts = _rows(arrays, "", kind, len(entries))
    empty, others = (
        _rows(arrays, v2.EMPTY, kind, len(entries)) if v2.EMPTY + "clip" in arrays else (rows, 0 * starts)
    )
    if any(text.shape != rows.shape or text.dtype.kind != "U" for text in (label, person, arrays["video"])):
        raise ValueError("its names don't match its rows")
    clips = []
    for number, entry in enumerate(entries):
        start, stop = starts[number : number + 2]
        own, named = rows[start:stop], Clip(**vars(entry.clip))
        if len(own):  # the columns that a user sees, and may have edited, decide
            named = replace(named, label=str(label[start]), person=str(person[start]))
            if (label[start:stop] != named.label).any() or (np.diff(own["time"]) < 0).any():
                raise ValueError(f"the rows of {named.path} disagree")
        if len(extra := empty[slice(*others[number : number + 2])]):
            own = joined([own, extra], kind)
            own = own[np.argsort(own["time"], kind="stable")]
        clips.append(
            ClipFeatures(named, own, entry.content, entry.stamp, entry.error, entry.warning, entry.fps)
        )
    return FeatureTable(settings, clips)


def _rows(arrays: Mapping[str, Array], prefix: str, kind: np.dtype[Any], clips: int) -> tuple[Array, Array]:
    """The rows whose arrays' names have the prefix, and where each clip's start."""
    clip = arrays[prefix + "clip"]
    if not clips or (np.diff(clip, prepend=0, append=clips - 1) < 0).any():
        raise ValueError("its rows are not in the order of its clips")
    rows = np.zeros(len(clip), kind)
    for name in kind.names or ():
        column = arrays[prefix + name]
        if (
            column.shape != rows[name].shape
            or column.dtype != rows[name].dtype
            or not np.isfinite(column).all()
        ):
            raise ValueError(f"'{name}' has the wrong shape, type or values")
        rows[name] = column
    if (rows["weight"] <= 0).any() or (rows["counts"] > ROWS).any() or (rows["motion"][:, :-1] < 0).any():
        raise ValueError("it holds values out of range")
    return rows, np.searchsorted(clip, np.arange(clips + 1))
