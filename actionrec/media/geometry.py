"""Turning stored pictures upright, and cutting pieces out of them."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from actionrec.arrays import Array

Size = tuple[int, int]  # width and height


@dataclass(frozen=True)
class Orientation:
    """What makes a stored picture upright: a mirror from left to right, then quarter turns anticlockwise."""

    turns: int = 0
    mirrored: bool = False

    def apply(self, picture: Array) -> Array:
        if self.mirrored:
            picture = picture[:, ::-1]
        return np.ascontiguousarray(np.rot90(picture, self.turns) if self.turns else picture)


UPRIGHT = Orientation()


def cut_out(
    stored: Array,
    upright: Size,
    to_picture: Array,
    size: Size,
    orientation: Orientation = UPRIGHT,
    *,
    outside: int = 0,
) -> Array:
    """A piece of an upright picture, from an array that holds it at any scale and in any orientation."""
    rows, columns = stored.shape[:2]
    to_whole = np.asarray(to_picture, float)
    linear, shift = _to_stored(upright, (columns, rows), orientation)
    (a, b, x), (c, d, y) = (linear @ to_whole + shift).tolist()
    # Interpolation blends two pixels each way, so a longer step than that would pass over some.
    halvings = int(math.log2(max(1, min(math.hypot(a, b), math.hypot(c, d), rows, columns))))
    if halvings:
        step = 2**halvings
        left, right = _reach(x, a * size[0], b * size[1], step, columns)
        top, bottom = _reach(y, c * size[0], d * size[1], step, rows)
        stored = stored[top:bottom, left:right]
        for _ in range(halvings):
            stored = halve(stored)
        x, y = x - left - (step - 1) / 2, y - top - (step - 1) / 2
    matrix = np.array([[a, b, x], [c, d, y]]) / 2**halvings
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(stored, matrix, size, flags=flags, borderValue=(outside,) * 3)


def halve(image: Array) -> Array:
    """Halving has a fast path in OpenCV that other averaging factors lack."""
    rows, columns = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(image[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)


@lru_cache(16)
def _to_stored(upright: Size, stored: Size, orientation: Orientation) -> tuple[Array, Array]:
    """The map from upright pixels to stored ones: a 2×2 matrix, and a 2×3 one that holds the shift."""
    turn = np.linalg.matrix_power(np.array([[0, -1], [1, 0]]), orientation.turns)
    mirror = np.diag([-1 if orientation.mirrored else 1, 1])
    linear = np.diag(stored) @ mirror @ turn / upright
    shift = (np.array(stored) - 1) / 2 - linear @ (np.array(upright) - 1) / 2  # the centres coincide
    return linear, np.column_stack([np.zeros((2, 2)), shift])


def _reach(origin: float, across: float, down: float, step: int, length: int) -> tuple[int, int]:
    """The range on one axis that a piece needs: at least a step long, and on a grid that doesn't move."""
    low = origin + min(across, 0) + min(down, 0)
    high = origin + max(across, 0) + max(down, 0)
    first = min(max(int(low // step) - 1, 0), length // step - 1)
    return first * step, max(int(high // step) + 2, first + 1) * step
