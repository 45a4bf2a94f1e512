"""The scene without its person, estimated from a few seconds of steadied frames.

The median over time removes someone who travels. Someone who stands stays in that median, so
they are found in it and painted out with what lies to their left and right.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from actionrec.arrays import Array
from actionrec.vision.masks import (
    binary,
    bounds,
    close,
    heaviest_blob,
    kernel,
    peak,
    quantile,
    ranked,
    within,
)

# Where in the span frames are taken. Even steps could meet a rhythmic action at the same pose every time.
SAMPLES = (0, 0.12, 0.32, 0.53, 0.62, 0.88, 1)


class Background:
    """A picture of the empty scene, and the `floor` below which a difference from it is noise."""

    def __init__(self, plate: Array, floor: float) -> None:
        self.floor = floor
        self._sparse = plate[::6, ::6].astype(np.int16)
        # A pixel may take any of its neighbours' values, which forgives a little shake.
        self._low, self._high = cv2.erode(plate, kernel(3, 3)), cv2.dilate(plate, kernel(3, 3))

    def difference(self, frame: Array) -> Array:
        """How far each pixel lies outside its tolerance, once exposure is matched."""
        offset = quantile(frame[::6, ::6] - self._sparse, 0.5)
        if abs(offset) > 1:
            frame = cv2.addWeighted(frame, 1, frame, 0, -offset)
        return cv2.max(cv2.subtract(frame, self._high), cv2.subtract(self._low, frame))


def noise_floor(scene: Array) -> float:
    """In proportion to the scene's brightness, so that exposure doesn't matter."""
    return 0.05 * max(quantile(scene[::4, ::4], 0.9), 30)


def row_background(image: Array, width: float) -> Array:
    """The running median along each row. Scenes are mostly laid in rows, and people cross them."""
    height, columns = image.shape
    coarse = cv2.resize(image, (max(3, round(9 * columns / width)), height), interpolation=cv2.INTER_LINEAR)
    # Transposed, each shifted copy is one block of memory.
    padded = cv2.copyMakeBorder(cv2.transpose(coarse), 4, 4, 0, 0, cv2.BORDER_REPLICATE)
    median = ranked([padded[i : i + coarse.shape[1]] for i in range(9)])[4]
    return cv2.resize(cv2.transpose(median), (columns, height), interpolation=cv2.INTER_LINEAR)


def estimate_background(frames: Sequence[Array]) -> Background:
    """The background of blurred frames that span about three seconds."""
    picks = [frames[i] for i in sorted({round(share * (len(frames) - 1)) for share in SAMPLES})]
    layers = ranked(picks)
    median = layers[len(layers) // 2]
    floor = noise_floor(median)
    scene = Background(median, floor)
    changes = [scene.difference(frame) for frame in picks]
    strongest = max(map(peak, changes))
    if strongest < 2 * floor:
        return scene
    scene.floor = max(floor, 0.1 * strongest)
    moving = [binary(change, max(0.8 * scene.floor, 0.25 * strongest)) for change in changes]
    if not _travels(moving):
        spread = cv2.subtract(layers[-1], layers[0])
        alive = binary(spread, 2.5 * quantile(spread[::3, ::3], 0.5) + floor / 2)
        plate = _paint_out(median, moving, alive, scene.floor)
        if plate is not None:
            return Background(plate, scene.floor)
    # A traveller may have stood for most of the time. Of the values seen twice, take the least conspicuous.
    rows, trim = row_background(median, 0.6 * len(median)), min(1, (len(layers) - 1) // 2)
    return Background(cv2.min(cv2.max(rows, layers[trim]), layers[-1 - trim]), scene.floor)


def _travels(moving: Sequence[Array]) -> bool:
    """Whether masks of what moved at successive times show a whole body crossing the scene."""
    boxes = [bounds(mask) for mask in moving if cv2.countNonZero(mask) > 20]
    if not boxes:
        return False
    tallest = max(h for _, _, _, h in boxes)
    tall = [(x, x + w) for x, _, w, h in boxes if h > 0.7 * tallest]
    centres = [(left + right) / 2 for left, right in tall]
    # A swinging arm also goes further than its own height, hence the least height.
    height = max(max(y + h for _, y, _, h in boxes) - min(y for _, y, _, _ in boxes), 0.4 * len(moving[0]))
    at_side = any(left == 0 or right == moving[0].shape[1] for left, right in tall)
    glimpsed = at_side and min(cv2.countNonZero(moving[0]), cv2.countNonZero(moving[-1])) <= 20
    return glimpsed or max(centres) - min(centres) > 0.9 * height


def _paint_out(scene: Array, moving: Sequence[Array], alive: Array, floor: float) -> Array | None:
    """The scene without the body to which the `moving` masks belong; None if no body stands in it.

    `alive` pixels are those that varied at all.
    """
    moved = np.bitwise_or.reduce(moving)
    limbs = heaviest_blob(cv2.dilate(moved, kernel(31, 15)), moved)
    if limbs is None:
        return None
    moved = moved & limbs
    swaying = heaviest_blob(close(alive | moved, 7, 7), moved)
    if swaying is None:
        return None
    x, _, width, height = region = bounds(moved)
    rows = row_background(scene, max(0.6 * len(scene), 1.5 * width))
    contrast = cv2.absdiff(scene, rows)
    # A low level, or a pale hat is lost and the body measured too short.
    standing = binary(contrast, max(floor, 0.15 * quantile(within(contrast, region), 0.97)))
    # The upper body sways a little, which a door frame doesn't. The legs may not, but hang below it.
    _, top, _, tall = bounds(swaying)
    hips = top + tall * 2 // 3
    zone = np.vstack([close(swaying, 15, 15)[:hips], np.maximum.accumulate(swaying[hips:], axis=0)])
    reach = max(6, height // 2)
    zone[:, : max(0, x - reach)] = zone[:, x + width + reach :] = 0
    body = heaviest_blob(close(standing & cv2.dilate(zone, kernel(7, 1)) | moved, 3, 9), moved)
    if body is None:
        return None
    # A trunk that is there at one moment and not in the scene: someone passed, as through a door.
    tall = bounds(body)[3]
    trunk = kernel(2 + tall // 12, 1 + tall // 3)
    if (moved & standing).sum() < 0.15 * moved.sum() and any(cv2.erode(mask, trunk).any() for mask in moving):
        return None
    return cv2.copyTo(rows, cv2.dilate(body, kernel(5, 3)), scene.copy())
