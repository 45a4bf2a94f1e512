"""The values in a manifest's cells. One that can't be read is a ValueError that says what was expected."""

import math
import re

from actionrec.datasets.clip import SPLIT_NAMES, Box
from actionrec.datasets.columns import BOX
from actionrec.times import seconds

SPILL = 0.1  # the share of the picture by which a box may stick out, as a detector's boxes do


def read_time(cell: str, decimal_comma: bool) -> float:
    if not decimal_comma and re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell):
        raise ValueError(
            f"'{cell}' could be {cell.replace(',', '.')} or {cell.replace(',', '')} seconds; write one"
        )
    return seconds(cell if "." in cell else cell.replace(",", ".", 1))


def read_split(cell: str) -> str:
    if cell and cell.lower() not in SPLIT_NAMES:
        raise ValueError(f"expected the split to be train, val or test, got '{cell}'")
    return SPLIT_NAMES.get(cell.lower(), "")


def read_track(cell: str) -> int | None:
    if not cell:
        return None
    if not (whole := re.fullmatch(r"0*([1-9]\d{0,8})(?:[.,]0*)?", cell)):
        raise ValueError(f"expected the track to be a whole number from 1, got '{cell}'")
    return int(whole[1])


def read_box(row: dict[str, str]) -> Box | None:
    """From one `box` cell or the four of x, y, width and height; cut to the picture."""
    cells = [row[name] for name in BOX] if row.keys() >= set(BOX) else []
    if row["box"] and any(cells):
        raise ValueError("it has both a box and x, y, width and height; keep one")
    if row["box"]:
        inner = row["box"].strip("()[] ")
        cells = re.split(r",?\s+|;\s*", inner)
        cells = cells if len(cells) == len(BOX) else inner.split(",")
    if not any(cells):
        return None
    written = " ".join(cells)
    expected = "x, y, width and height as shares of the picture, from 0 to 1"
    try:
        x, y, width, height = numbers = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        raise ValueError(f"expected the box as {expected}, got '{written}'") from None
    if max(numbers) > 1 + 2 * SPILL:
        raise ValueError(f"the box ({written}) looks like pixels; give {expected}")
    inside = min(x, y) >= -SPILL and max(x + width, y + height) <= 1 + SPILL
    (x, width), (y, height) = _cut(x, width), _cut(y, height)
    if not (inside and min(width, height) > 0 and math.isfinite(sum(numbers))):
        raise ValueError(f"the box ({written}) is empty or leaves the picture; give {expected}")
    return x, y, width, height


def _cut(start: float, size: float) -> tuple[float, float]:
    return max(start, 0.0), size + min(start, 0) - max(start + size - 1, 0)
