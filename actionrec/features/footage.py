"""Knowing the same footage again, under another name or in another encoding."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from actionrec.arrays import Array
from actionrec.vision.silhouette import COUNTS

MOMENTS = 64  # fifths of a second, from the first sighting
FEWEST_ROWS = 5
BITS = 512
ALIKE = (
    0.2 * BITS
)  # fewer differing bits mean a correlation over 0.8, which only copies and close repeats reach


@dataclass(frozen=True)
class Footage:
    """Which frames a clip holds, and of whom."""

    content: str  # a digest of the file
    sketch: int  # see `sketch`
    start: float
    end: float | None
    person: str


class SeenFootage:
    """A set of footage that answers `in` for anything from the same video."""

    def __init__(self, footage: Iterable[Footage]) -> None:
        self._parts = list(footage)

    def __contains__(self, part: Footage) -> bool:
        return any(_same_video(part, seen) for seen in self._parts)


def _same_video(a: Footage, b: Footage) -> bool:
    if a.person and b.person and a.person != b.person:
        # The user's word that these are two people stands, unless the very frames are shared.
        return a.content == b.content and a.start < (b.end or math.inf) and b.start < (a.end or math.inf)
    return a.content == b.content or bool(a.sketch and b.sketch and (a.sketch ^ b.sketch).bit_count() < ALIKE)


def sketch(rows: Array) -> int:
    """How the outline changes over time, as bits that a re-encoded copy mostly shares; 0 for few rows."""
    moments = np.round(5 * (rows["time"] - rows["time"][:1].sum())).astype(int)
    early = moments < MOMENTS
    if early.sum() < FEWEST_ROWS:
        return 0
    changes = np.zeros((MOMENTS, COUNTS), np.float32)
    changes[moments[early]] = rows["counts"][early] - rows["counts"][early].mean(axis=0)
    return int.from_bytes(np.packbits(_directions() @ changes.ravel() > 0).tobytes())


@cache
def _directions() -> Array:
    """Random signs that no version of any library can change, as sketches are stored in models."""
    noise = hashlib.shake_128(b"actionrec").digest(BITS * MOMENTS * COUNTS // 8)
    return np.unpackbits(np.frombuffer(noise, np.uint8)).reshape(BITS, -1).astype(np.float32) - 0.5
