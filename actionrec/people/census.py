"""Everyone whom the person detector finds in a frame."""

import math

import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.networks import detr
from actionrec.people.edges import area, iou, is_apart, piece

CELLS = 140  # the detector's work: 448 × 320 pixels. With fewer its boxes are loose; more find nobody new
CLOSE_CELLS = 36  # for a second look at one box
CLOSE_REACH = 0.9  # of that look from the box's centre, in the box's longer side
MOST_CELLS_ACROSS = 28  # it was trained on nothing much longer than a panorama
# Its scores run high: shop signs reach 0.8, and pieces of people 0.95.
HINTED, POSSIBLE, LIKELY, CERTAIN = 0.2, 0.5, 0.9, 0.98
SAME = 0.7  # the IoU from which two guesses are one person
SAME_CLOSER = 0.4  # the same, between the first look and the second


def census(frame: Frame) -> tuple[Array, Array]:
    """Scores, best first, and edges (n × 4)."""
    corner, size = np.reshape(frame.view, (2, 2)) * frame.size
    lit = np.r_[corner, corner + size]  # without black bars
    scores, boxes = _look(frame, lit, CELLS)
    # Someone small is doubtful from afar, and certain up close. One look a frame bounds the cost.
    for number in np.flatnonzero(scores < LIKELY):
        edges = boxes[number]
        reach = CLOSE_REACH * (edges[2:] - edges[:2]).max() * np.array([-1, -1, 1, 1])
        window = (np.tile(edges[:2] + edges[2:], 2) / 2 + reach).clip(
            np.tile(lit[:2], 2), np.tile(lit[2:], 2)
        )
        if area(window) / area(lit) < CLOSE_CELLS / CELLS and is_apart(edges, boxes[scores >= LIKELY]):
            closer, seen = _look(frame, window, CLOSE_CELLS)
            for match in np.flatnonzero((closer >= CERTAIN) & (iou(edges, seen) > SAME_CLOSER))[:1]:
                scores[number], boxes[number] = closer[match], seen[match]
            break
    return _distinct(scores, boxes, POSSIBLE)


def _look(frame: Frame, window: Array, cells: int) -> tuple[Array, Array]:
    corner, size = window[:2], window[2:] - window[:2]
    ratio = math.sqrt(size[0] / size[1])
    sides = detr.CELL * np.rint(math.sqrt(cells) * np.array([ratio, 1 / ratio])).clip(1, MOST_CELLS_ACROSS)
    scores, boxes = detr.detect(piece(frame, window, *sides))
    shares = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]) / np.tile(sides, 2)
    return _distinct(scores, shares.clip(0, 1) * np.tile(size, 2) + np.tile(corner, 2), HINTED)


def _distinct(scores: Array, boxes: Array, least: float) -> tuple[Array, Array]:
    best = np.argsort(-scores)[: (scores >= least).sum()]
    best = best[~np.triu(iou(boxes[best], boxes[best]) > SAME, 1).any(axis=0) & (area(boxes[best]) >= 1)]
    return scores[best], boxes[best]
