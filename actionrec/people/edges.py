"""Boxes as arrays of edges: left, top, right and bottom, in the picture's pixels."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.media.geometry import Size
from actionrec.people.sighting import Box

APART = 0.1  # the share of a box that others may cover while nobody could be mistaken for its person
BORDER = 0.02  # how near the picture's border a box is cut off by it, as a share of its longer side
OUTWARD = np.array([-1, -1, 1, 1])
ROOM = 1.3  # MediaPipe's detector expects some background about a person
HEADS = 0.2  # what a higher head counts towards being nearer, beside lower feet


def stacked(boxes: Iterable[Array]) -> Array:
    return np.reshape(list(boxes), (-1, 4))


def piece(frame: Frame, edges: Array, width: int, height: int) -> Array:
    """What lies within the edges, stretched to that many pixels."""
    step = (edges[2:] - edges[:2]) / [width, height]
    return frame.crop(np.column_stack([np.diag(step), edges[:2] + (step - 1) / 2]), (int(width), int(height)))


def window(edges: Array) -> tuple[complex, float]:
    """The centre and side of a square that holds the box, with some room."""
    return complex(*(edges[:2] + edges[2:]) / 2), ROOM * float((edges[2:] - edges[:2]).max())


def area(edges: Array) -> Array:
    return np.maximum(edges[..., 2:] - edges[..., :2], 0).prod(axis=-1)


def common(a: Array, b: Array) -> Array:
    """The area that each of `a` (4, or n × 4) shares with each of `b` (m × 4)."""
    a = a[..., None, :]
    return area(np.concatenate([np.maximum(a, b)[..., :2], np.minimum(a, b)[..., 2:]], axis=-1))


def iou(a: Array, b: Array) -> Array:
    """Intersection over union, of each of `a` with each of `b`."""
    shared = common(a, b)
    return shared / np.maximum(area(a)[..., None] + area(b) - shared, 1e-9)


def within(points: Array, boxes: Array) -> Array:
    """Whether each point (… × 2) lies in any of the boxes."""
    points = points[..., None, :]
    inside: Any = (points >= boxes[:, :2]) & (points <= boxes[:, 2:])
    return inside.all(axis=-1).any(axis=-1)


def cut_off(edges: Array, picture: Size) -> Array:
    """Which of each box's edges lie at the picture's border."""
    longer = (edges[..., 2:] - edges[..., :2]).max(axis=-1, keepdims=True)
    return (edges - np.array([0, 0, *picture])) * OUTWARD > -BORDER * longer


def is_apart(edges: Array, others: Array) -> bool:
    return bool(common(edges, others).sum() <= APART * area(edges))


def in_front(edges: Array, others: Array) -> Array:
    """Which of the others are nearer the camera: feet lower or, where those are level, head higher."""
    return (others[:, 3] - edges[3]) > HEADS * (others[:, 1] - edges[1])


def as_box(edges: Array) -> Box:
    left, top, right, bottom = edges.tolist()
    return left, top, right - left, bottom - top


def as_edges(box: Box) -> Array:
    x, y, width, height = box
    return np.array([x, y, x + width, y + height])
