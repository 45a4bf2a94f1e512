"""Find the person in one frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from actionrec.arrays import Array
from actionrec.vision.background import Background, noise_floor, row_background
from actionrec.vision.masks import Region, binary, bounds, close, heaviest_blob, kernel, peak, within
from actionrec.vision.silhouette import MIN_HEIGHT

CLEAR_PIXELS = 16  # ground that shifts a little gives specks, but hardly this many clear ones


@dataclass(frozen=True)
class Foreground:
    changed: Array  # the frame's size; 1 where it differs from the background
    mask: Array  # the same, closed, and of the person alone
    box: Region  # all of them, arms included
    centre: float  # the trunk's column
    top: int  # the top of the head, below any raised hand
    bottom: int
    clipped: bool  # partly outside the left or right of the picture


def find_person(blurred: Array, background: Background) -> Foreground | None:
    """The shape that differs most from the background."""
    difference = background.difference(blurred)
    if cv2.countNonZero(binary(difference, 2.2 * background.floor)) < CLEAR_PIXELS:
        return None
    return _shape(binary(difference, max(background.floor, 0.16 * peak(difference))), difference)


def find_person_in_still(blurred: Array) -> Foreground | None:
    """With no motion to go by: the shape that stands out most from its rows, favouring the middle."""
    floor = noise_floor(blurred)
    difference = Background(row_background(blurred, 0.75 * len(blurred)), floor).difference(blurred)
    middle = np.sin(np.linspace(0, np.pi, blurred.shape[1], dtype=np.float32))
    weight = (difference * middle).astype(np.uint8)
    if peak(difference) < 4 * floor:
        return None
    return _shape(binary(difference, max(1.5 * floor, 0.22 * peak(weight))), weight)


def _shape(changed: Array, weight: Array) -> Foreground | None:
    # Only the columns in which something changed need work, with a margin for the closing.
    left, _, width, _ = bounds(changed)
    strip = np.s_[:, max(0, left - 4) : left + width + 4]
    # Clothes that match the scene cut a body into pieces that lie one above the other.
    blob = heaviest_blob(close(cv2.dilate(changed[strip], kernel(5, 1)), 1, 15), weight[strip])
    if blob is None:
        return None
    mask = np.zeros(changed.shape, np.uint8)
    mask[strip] = close(changed[strip] & blob, 3, 5)
    x, y, width, height = box = bounds(mask)
    body = within(mask, box)
    if (
        height < MIN_HEIGHT * len(mask)
        or not 3 <= width <= 5 * height
        or cv2.countNonZero(body) < 0.004 * len(mask) ** 2
    ):
        return None
    # Squared, the trunk's tall columns outweigh arms and shadows.
    columns = np.add.reduce(body, 0, np.float64) ** 2
    centre = float(columns @ np.arange(width) / columns.sum())
    half = max(2, round(0.06 * height))
    head = bounds(body[:, max(0, round(centre) - half) : round(centre) + half + 1])[1]
    clipped = x == 0 or x + width == changed.shape[1]
    return Foreground(changed, mask, box, x + centre, y + min(head, height // 4), y + height, clipped)
