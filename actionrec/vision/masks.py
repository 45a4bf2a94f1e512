"""Small operations on images and 0/1 masks that the person finders share."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from actionrec.arrays import Array

Region = tuple[int, int, int, int]  # x, y, width, height


@cache
def kernel(width: int, height: int) -> Array:
    return np.ones((height, width), np.uint8)


def binary(image: Array, level: float) -> Array:
    """1 where the image exceeds `level`, else 0."""
    return cv2.threshold(image, level, 1, cv2.THRESH_BINARY)[1].astype(np.uint8, copy=False)


def close(mask: Array, width: int, height: int) -> Array:
    """Bridge gaps smaller than the given size."""
    return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, kernel(width, height))


def bounds(mask: Array) -> Region:
    x, y, width, height = cv2.boundingRect(mask)
    return x, y, width, height


def within(image: Array, region: Region) -> Array:
    x, y, width, height = region
    return image[y : y + height, x : x + width]


def peak(image: Array) -> float:
    return cv2.norm(image, cv2.NORM_INF)


def quantile(values: Array, share: float) -> float:
    """The nearest-rank quantile, several times faster than `np.quantile` on small arrays."""
    flat = values.flatten()
    rank = int(share * (flat.size - 1))
    flat.partition(rank)
    return float(flat[rank])


def ranked(images: Sequence[Array]) -> list[Array]:
    """The images sorted pixel by pixel. Whole-image min and max are far faster than `np.sort`."""
    layers = list(images)
    for sweep in range(len(layers)):
        for i in range(sweep % 2, len(layers) - 1, 2):
            a, b = layers[i], layers[i + 1]
            layers[i], layers[i + 1] = cv2.min(a, b), cv2.max(a, b)
    return layers


def heaviest_blob(mask: Array, weight: Array) -> Array | None:
    """The connected part of `mask`, holes filled, that holds the most `weight`."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    best, most = None, 0.0
    for contour in sorted(contours, key=len, reverse=True)[:6]:
        # The weight in a part's rectangle is an upper bound, which rules most of them out cheaply.
        if best is not None and cv2.norm(within(weight, bounds(contour)), cv2.NORM_L1) <= most:
            continue
        blob = np.zeros(mask.shape, np.uint8)
        cv2.drawContours(blob, [contour], 0, (1,), cv2.FILLED)
        held = cv2.norm(weight, cv2.NORM_L1, blob)
        if held > most:
            best, most = blob, held
    return best
