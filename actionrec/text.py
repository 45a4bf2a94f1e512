"""Keeping users' labels and paths as plain text, wherever they are written."""

import csv
import io
import re
from collections.abc import Iterable

# Control characters, line and direction overrides, and the stand-ins for undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with anything that a terminal would obey spelled out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def csv_line(cells: Iterable[object]) -> str:
    """One CSV record, without its line end. Text that would start a formula gets an apostrophe."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(_inert(c) if isinstance(c, str) else c for c in cells)
    return line.getvalue()


def _inert(text: str) -> str:
    text = printable(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
