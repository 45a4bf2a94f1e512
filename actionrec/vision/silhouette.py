"""The published method: an edge silhouette, and the 50 counts of its rows and columns."""

import cv2
import numpy as np

from actionrec.arrays import Array
from actionrec.settings import FeatureSettings
from actionrec.vision.masks import Region, binary, bounds, close, kernel, peak, within

ROWS, COLUMNS = 30, 20
COUNTS = ROWS + COLUMNS
MIRRORED_COUNTS = np.r_[:ROWS, COUNTS - 1 : ROWS - 1 : -1]
MIN_HEIGHT = 0.14  # of the frame; anything lower is not taken for a person


def blur(gray: Array, size: int) -> Array:
    return cv2.GaussianBlur(gray, (size, size), 0)


def sobel(image: Array) -> tuple[Array, Array]:
    """The horizontal and vertical gradients."""
    across, down = cv2.spatialGradient(image)
    return across, down


def edge_strength(across: Array, down: Array) -> Array:
    return cv2.magnitude(across.astype(np.float32), down.astype(np.float32))


def edge_level(across: Array, settings: FeatureSettings) -> float:
    """The threshold: a share of the strongest upright edge, but above the texture of bare ground."""
    return max(settings.threshold * peak(across), settings.min_edge)


def bounding_rectangle(across: Array, level: float) -> Region | None:
    """The minimum bounding rectangle of the person, or None if there is none.

    Kerbs and skirting boards touch the person and run across the picture, so only upright
    edges are followed. Of their groups, the person is the fullest one clear of the sides.
    """
    upright = binary(cv2.convertScaleAbs(across, alpha=0.25), level / 4)
    x, y, width, height = everything = bounds(upright)
    if height < MIN_HEIGHT * len(upright):
        return None
    upright = within(upright, everything)
    groups, _ = cv2.findContours(
        cv2.dilate(upright, kernel(9, 9)), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )

    def fullness(group: Region) -> float:
        at_side = x + group[0] <= 2 or x + group[0] + group[2] >= across.shape[1] - 2
        return cv2.countNonZero(within(upright, group)) * (0.1 if at_side else 1)

    group = max(map(bounds, groups), key=fullness)
    left, top, width, height = bounds(within(upright, group))
    if height < MIN_HEIGHT * len(across):
        return None
    return x + group[0] + left, y + group[1] + top, width, height


class Edges:
    """The published stages, on one gray picture."""

    def __init__(self, gray: Array, settings: FeatureSettings) -> None:
        self._closing = settings.closing
        self.blurred = blur(gray, settings.blur)
        self._across, self._down = sobel(self.blurred)
        self._level = edge_level(self._across, settings)

    def person(self) -> Region | None:
        return bounding_rectangle(self._across, self._level)

    def stages(self, region: Region) -> tuple[Array, Array, Array]:
        """A region's edge strength, that binarised, and that closed."""
        strength = edge_strength(within(self._across, region), within(self._down, region))
        mask = binary(strength, self._level)
        return strength, mask, close(mask, self._closing, self._closing)

    def silhouette(self, box: Region) -> Array:
        """Closing looks no further than its own size, so the rest of the frame needs no work."""
        x, y, width, height = box
        left, top = min(x, self._closing), min(y, self._closing)
        near = x - left, y - top, left + width + self._closing, top + height + self._closing
        return within(self.stages(near)[2], (left, top, width, height))


def normalise(silhouette: Array) -> Array:
    """A cropped 0/1 mask scaled to 30 rows × 20 columns and binarised again."""
    return binary(cv2.resize(silhouette * np.uint8(255), (COLUMNS, ROWS), interpolation=cv2.INTER_AREA), 127)


def count(crop: Array) -> Array:
    """The ones in each row, then in each column."""
    return np.concatenate([np.add.reduce(crop, 1, np.uint8), np.add.reduce(crop, 0, np.uint8)])
