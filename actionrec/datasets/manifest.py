"""A table that lists clips: path and label, and optionally person, start, end, split, track and box."""

import logging
import os
import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from actionrec.datasets import columns
from actionrec.datasets.cells import read_box, read_split, read_time, read_track
from actionrec.datasets.clip import UNKNOWN, Clip, contradiction
from actionrec.datasets.sheets import Sheet, read_sheet
from actionrec.errors import DataError
from actionrec.media.source import duration
from actionrec.text import counted

log = logging.getLogger(__name__)
OVERRUN = 2.0  # seconds that an end may lie past the video, as people round up
BORIS_NOBODY = "No focal subject"


def read_manifest(path: str, fps: float | None = None) -> list[Clip]:
    """The listed clips, unlabelled ones too. Relative paths start at the manifest's own folder."""
    sheet = read_sheet(path, columns.is_header)
    if sheet is None:
        raise DataError(
            f"{path}: expected a header row with the columns path and label, "
            "and optionally person, start and end"
        )
    header = columns.column_names(sheet.header)
    _check_columns(path, sheet, header)
    length_of = cache(partial(duration, fps=fps))
    clips, lines, points = [], [], 0
    for line, cells in sheet.rows:
        if not "".join(cells).strip() or (cells[:1] == sheet.header[:1] and columns.is_header(cells)):
            continue
        try:
            row = _row(header, cells)
            if row.get("behavior type") == "POINT":
                points += 1
                continue
            clips.append(_clip(row, Path(path).parent, sheet.decimal_comma, length_of))
            lines.append(line)
        except ValueError as error:
            raise DataError(f"{path}, line {line}: {error}") from error
    if points:
        log.warning("%s: skipped %s, as a clip needs a span", path, counted(points, "point event"))
    _check_one_label_each(path, {line: clip for line, clip in zip(lines, clips, strict=True) if clip.label})
    return clips


def _check_columns(path: str, sheet: Sheet, header: list[str]) -> None:
    read = [*columns.READ, *(columns.BOX if set(columns.BOX) <= set(header) else ())]
    if repeated := [name for name in read if header.count(name) > 1]:
        both = [heading for heading, name in zip(sheet.header, header, strict=True) if name == repeated[0]]
        raise DataError(f"{path}: there are two '{repeated[0]}' columns, {' and '.join(both)}; keep one")
    ignored = {
        sheet.header[index].strip(): name
        for index, name in enumerate(header)
        if name and name not in (*read, *columns.OF_PREDICT)
        if any("".join(cells[index : index + 1]).strip() for _, cells in sheet.rows)
    }
    # Beside a start and an end, other times can't change which frames are meant.
    timed = [heading for heading, name in ignored.items() if columns.is_time_like(name)]
    if timed and not {"start", "end"} <= set(header):
        raise DataError(
            f"{path}: the column '{timed[0]}' looks like a time, but isn't understood; "
            "give each span in seconds under 'start' and 'end', or remove the column"
        )
    if ignored:
        log.warning(
            "%s: ignoring the columns %s; those read are %s",
            path,
            ", ".join(ignored),
            ", ".join(columns.READ),
        )


def _row(header: list[str], cells: list[str]) -> dict[str, str]:
    if "".join(cells[len(header) :]).strip():
        raise ValueError("it has more cells than the header; put quotes around a value that holds a comma")
    row = dict.fromkeys((*columns.READ, *header), "")
    row |= {name: cell.strip() for name, cell in zip(header, cells, strict=False)}
    for name in columns.READ:
        if re.search(r"[\r\n]", row[name]):
            raise ValueError(f'the {name} runs on into the next line; look for a quote (") left open')
    return row


def _clip(
    row: dict[str, str], folder: Path, decimal_comma: bool, length_of: Callable[[str], float | None]
) -> Clip:
    predicted = "confidence" in row
    if row["label"].casefold() == UNKNOWN or (predicted and not row["label"]):
        return Clip(row["path"], "")
    for name in ("path", "label"):
        if not row[name]:
            raise ValueError(f"the {name} is missing")
    if predicted:  # predict puts an apostrophe before what a spreadsheet would take for a formula
        row = {name: re.sub(r"^'(?=\s*[-=+@])", "", cell) for name, cell in row.items()}
    file = _locate(folder, row["path"])
    if predicted and not os.access(file, os.F_OK):  # its paths start where it was run
        file = _locate(Path(), row["path"])
    start = read_time(row["start"], decimal_comma) if row["start"] else 0
    end = read_time(row["end"], decimal_comma) if row["end"] else None
    if predicted and not end:  # an image has no length
        end = None
    if end is not None and end <= start:
        raise ValueError(f"the end ({row['end']}) is not after the start ({row['start'] or 0})")
    if end is not None and (length := length_of(str(file))) and end > length + OVERRUN:
        raise ValueError(
            f"the end ({row['end']}) is past the {length:.1f} s of {row['path']}; "
            f"{_why_too_late(row['end'], file)}"
        )
    return Clip(
        str(file),
        row["label"],
        "" if row["person"] == BORIS_NOBODY else row["person"],
        start,
        end,
        split=read_split(row["split"]),
        track=read_track(row["track"]),
        box=read_box(row),
    )


def _why_too_late(end: str, file: Path) -> str:
    if ":" in end:
        return "a spreadsheet takes 0:05 for five minutes and saves it as 00:05:00, so write plain seconds"
    if file.is_dir():
        return "times are seconds, not frame numbers, and --fps gives the rate of a folder of frames"
    if end.isdecimal():
        return "times are seconds, not frame numbers or milliseconds, and count from this file's first frame"
    return "times are seconds from this file's first frame; has it been cut since it was labelled?"


def _check_one_label_each(path: str, clips: dict[int, Clip]) -> None:
    if pair := contradiction(list(clips.values())):
        first, second = (list(clips)[index] for index in pair)
        raise DataError(
            f"{path}, line {second}: {clips[second].name} is '{clips[second].label}' here and "
            f"'{clips[first].label}' on line {first}; give each its own start and end, or its own person"
        )


def _locate(folder: Path, written: str) -> Path:
    """The file meant, where Windows or macOS would find it: by backslashes, in any case or Unicode form."""
    if os.access(folder / written, os.F_OK):
        return folder / written
    found = folder
    for part in Path(written.replace("\\", "/")).parts:
        if not os.access(found / part, os.F_OK) and os.access(found, os.R_OK) and found.is_dir():
            alike = [entry.name for entry in found.iterdir() if _folded(entry.name) == _folded(part)]
            part = alike[0] if len(alike) == 1 else part
        found /= part
    return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
