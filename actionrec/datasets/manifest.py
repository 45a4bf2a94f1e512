"""A CSV file that lists clips: path, label, and optionally person, start and end."""

import csv
import io
import logging
import os
import re
from pathlib import Path

from actionrec.datasets.clip import Clip
from actionrec.errors import DataError
from actionrec.files import open_regular

log = logging.getLogger(__name__)
SUFFIXES = (".csv", ".tsv")
COLUMNS = ("path", "label", "person", "start", "end")
_OTHER_NAMES = {"file": "path", "action": "label", "class": "label", "subject": "person"} | {
    "from": "start", "begin": "start", "to": "end", "stop": "end"
}  # fmt: skip
_TIME = re.compile(r"(?:(?:(\d{1,4}):)?(\d{1,4}):)?(\d{1,9}(?:\.\d*)?|\.\d+)\s*s?")


def read_manifest(path: str) -> list[Clip]:
    """The listed clips. Relative paths start at the manifest's own folder."""
    try:
        with open_regular(path) as file:
            text = file.read().decode("utf-8-sig")
        header, rows, delimiter = _split(text)
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from error
    except (csv.Error, ValueError) as error:
        raise DataError(f"{path}: {error}") from error
    if ignored := [name for name in header if name and name not in COLUMNS]:
        log.warning(
            "%s: ignoring the columns %s; those read are %s", path, ", ".join(ignored), ", ".join(COLUMNS)
        )
    clips = []
    for line, cells in rows:
        try:
            clips.append(_clip(header, cells, Path(path).parent, delimiter))
        except ValueError as error:
            raise DataError(f"{path}, line {line}: {error}") from error
    return clips


def _split(text: str) -> tuple[list[str], list[tuple[int, list[str]]], str]:
    """The header, the numbered rows below it, and the delimiter under which there is such a header."""
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            header = _column_names(cells)
            if "path" in header and "label" in header:
                if repeated := [name for name in COLUMNS if header.count(name) > 1]:
                    raise ValueError(f"there are two '{repeated[0]}' columns")
                rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
                return (
                    header,
                    [(n, row) for n, row in rows if any(row) and _column_names(row) != header],
                    delimiter,
                )
    raise ValueError(
        "expected a header row with the columns path and label, and optionally person, start and end"
    )


def _column_names(cells: list[str]) -> list[str]:
    """In lower case, without a unit as in 'Start (s)' or 'end_seconds', and by our name if that is free."""
    names = [re.sub(r"[\s_(\[]+(s|sec|secs|seconds|time)[)\]]?$", "", cell.strip().lower()) for cell in cells]
    return [name if _OTHER_NAMES.get(name, name) in names else _OTHER_NAMES[name] for name in names]


def _clip(header: list[str], cells: list[str], folder: Path, delimiter: str) -> Clip:
    if any(cells[len(header) :]):
        raise ValueError("it has more cells than the header; put quotes around a value that holds a comma")
    row = dict.fromkeys(COLUMNS, "") | dict(zip(header, cells, strict=False))
    for name in ("path", "label"):
        if not row[name] or "\0" in row[name]:
            raise ValueError(f"the {name} is missing")
    start = _seconds(row["start"], delimiter) if row["start"] else 0
    end = _seconds(row["end"], delimiter) if row["end"] else None
    if end is not None and end <= start:
        raise ValueError(f"the end ({row['end']}) is not after the start ({row['start'] or 0})")
    return Clip(str(_locate(folder, row["path"])), row["label"], row["person"], start, end)


def _seconds(cell: str, delimiter: str) -> float:
    if delimiter != ";" and re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell):
        raise ValueError(
            f"'{cell}' could be {cell.replace(',', '.')} or {cell.replace(',', '')} seconds; write one"
        )
    match = _TIME.fullmatch(cell.replace(",", "."))
    if not match:
        raise ValueError(f"expected seconds such as 12.5 or 1:02.5, got '{cell}'")
    hours, minutes, seconds = (float(part or 0) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds


def _locate(folder: Path, written: str) -> Path:
    """The file meant, where Windows would find it: by backslashes, and in any letter case."""
    if os.access(folder / written, os.F_OK):
        return folder / written
    found = folder
    for part in Path(written.replace("\\", "/")).parts:
        if not os.access(found / part, os.F_OK) and os.access(found, os.R_OK) and found.is_dir():
            alike = [entry.name for entry in found.iterdir() if entry.name.casefold() == part.casefold()]
            part = alike[0] if len(alike) == 1 else part
        found /= part
    return found
