"""The cells of a table, in the forms that spreadsheets save."""

import csv
import io
import logging
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta

from actionrec.errors import DataError
from actionrec.files import open_regular

log = logging.getLogger(__name__)
UNREAD_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES, *UNREAD_SUFFIXES)
ENCODINGS = ["utf-8", "windows-1252"]  # what Excel writes
MARKED = ["utf-16le", "utf-16be"]  # and what it writes after a byte-order mark
Row = tuple[int, list[str]]  # the line on which it starts, and its cells
IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: list[Row]  # those below the header
    decimal_comma: bool = False  # whether a comma in a number can only be that


def read_sheet(path: str, is_header: IsHeader) -> Sheet | None:
    """The table under the first row that passes for a header, if any does."""
    if path.lower().endswith(UNREAD_SUFFIXES):
        raise DataError(f"cannot read {path}: save it as .xlsx or CSV")
    try:
        with open_regular(path) as file:
            data = file.read()
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from error
    read = _from_workbook if path.lower().endswith(WORKBOOK_SUFFIXES) else _from_text
    return read(path, data, is_header)


def _from_text(path: str, data: bytes, is_header: IsHeader) -> Sheet | None:
    from bs4.dammit import UnicodeDammit  # tries in order; guessing by statistics garbles short UTF-8

    decoded = UnicodeDammit(data, user_encodings=ENCODINGS)
    text = decoded.unicode_markup or ""
    if (
        decoded.original_encoding not in ENCODINGS + MARKED
        or decoded.contains_replacement_characters
        or "\0" in text
    ):
        raise DataError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text; save it as 'CSV UTF-8'")
    for delimiter in ",;\t|":
        lines = io.StringIO(text, newline="")
        above = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            header = next(filter(is_header, above), None)
        except csv.Error:  # under the wrong delimiter, a quote can run on past the limit of a cell
            continue
        if header:
            return Sheet(header, list(_rows(path, lines, delimiter, above.line_num)), delimiter == ";")
    return None


def _rows(path: str, lines: Iterator[str], delimiter: str, lines_above: int) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = lines_above + 1
    try:
        for cells in reader:
            yield line, cells
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f'{path}, line {line}: a quote (") is not closed at the end of its cell; close or remove it'
        ) from error


def _from_workbook(path: str, data: bytes, is_header: IsHeader) -> Sheet | None:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which aren't read
            pages = openpyxl.load_workbook(io.BytesIO(data), data_only=True).worksheets
    except (zipfile.BadZipFile, zlib.error, OSError, KeyError, ValueError, TypeError, SyntaxError) as error:
        raise DataError(
            f"{path} is not a sound workbook; save it again as .xlsx, with no password"
        ) from error
    sheets = {}
    for page in pages:
        rows = enumerate(([_text(value) for value in values] for values in page.values), 1)
        if header := next((cells for _, cells in rows if is_header(cells)), None):
            sheets[page.title] = Sheet(header, list(rows))
    if len(sheets) > 1:
        log.warning("%s: only the sheet '%s' is read, of %s", path, next(iter(sheets)), ", ".join(sheets))
    return next(iter(sheets.values()), None)


def _text(value: object) -> str:
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return "" if value is None else str(value)
