"""Everyone whom the person detector finds in a frame. Edges are left, top, right and bottom, in pixels."""

import math

import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.networks import detr
from actionrec.people.sighting import Box

CELLS = 140  # the detector's work: 448 × 320 pixels. With fewer its boxes are loose; more find nobody new
MOST_CELLS_ACROSS = 28  # it was trained on nothing much longer than a panorama
POSSIBLE = 0.5  # the least score that is kept
SAME = 0.7  # the IoU from which two guesses are one person


def census(frame: Frame) -> tuple[Array, Array]:
    """Scores, best first, and edges (n × 4)."""
    corner, size = np.reshape(frame.view, (2, 2)) * frame.size  # without black bars
    ratio = math.sqrt(size[0] / size[1])
    cells = np.rint(math.sqrt(CELLS) * np.array([ratio, 1 / ratio])).clip(1, MOST_CELLS_ACROSS).astype(int)
    scores, boxes = detr.detect(piece(frame, np.r_[corner, corner + size], *cells * detr.CELL))
    best = np.argsort(-scores)[: (scores >= POSSIBLE).sum()]
    edges = np.hstack([boxes[best, :2], boxes[best, :2] + boxes[best, 2:]])
    edges = (edges / np.tile(cells * detr.CELL, 2)).clip(0, 1) * np.tile(size, 2) + np.tile(corner, 2)
    kept = ~np.triu(iou(edges, edges) > SAME, 1).any(axis=0) & (area(edges) > 0)
    return scores[best][kept], edges[kept]


def piece(frame: Frame, edges: Array, width: int, height: int) -> Array:
    """What lies within the edges, stretched to that many pixels."""
    step = (edges[2:] - edges[:2]) / [width, height]
    return frame.crop(np.column_stack([np.diag(step), edges[:2] + (step - 1) / 2]), (int(width), int(height)))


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


def in_front(edges: Array, others: Array) -> Array:
    """Which of the others are nearer the camera: their feet are lower or, where feet are level, heads higher."""
    return (others[:, 3] - edges[3]) > 0.2 * (others[:, 1] - edges[1])


def as_box(edges: Array) -> Box:
    left, top, right, bottom = edges.tolist()
    return left, top, right - left, bottom - top


def as_edges(box: Box) -> Array:
    x, y, width, height = box
    return np.array([x, y, x + width, y + height])
