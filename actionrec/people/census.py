"""Everyone whom the detectors find in a frame."""

import math

import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.networks import detr
from actionrec.people import search
from actionrec.people.edges import area, as_edges, cut_off, iou, is_apart, piece, window
from actionrec.people.sighting import SURE

CELLS = 140  # DETR's work: 448 × 320 pixels. With fewer its boxes are loose; more find nobody new
MOST_CELLS_ACROSS = 28  # it was trained on nothing much longer than a panorama
# Its scores run high: shop signs reach 0.8, and pieces of people 0.95.
HINTED, POSSIBLE, LIKELY, CERTAIN = 0.01, 0.5, 0.9, 0.98
SECOND_OPINIONS = 2  # in one frame, which bounds their cost
SAME = 0.7  # the IoU from which two of DETR's guesses are one person
AGREED = 0.4  # and one of them and a pose


def census(frame: Frame) -> tuple[Array, Array]:
    """Scores, best first, and edges (n × 4)."""
    scores, boxes = _distinct(*_guesses(frame), HINTED)
    weak = (scores < LIKELY) & ~cut_off(boxes, frame.size).any(
        axis=1
    )  # its idle guesses gather at the border
    doubtful = [n for n in np.flatnonzero(weak) if is_apart(boxes[n], boxes[scores >= LIKELY])]
    for number in doubtful[:SECOND_OPINIONS]:
        if is_apart(boxes[number], boxes[scores >= LIKELY]) and _is_vouched_for(frame, boxes[number]):
            scores[number] = LIKELY
    return _distinct(scores, boxes, POSSIBLE)


def _guesses(frame: Frame) -> tuple[Array, Array]:
    corner, size = np.reshape(frame.view, (2, 2)) * frame.size  # without black bars
    ratio = math.sqrt(size[0] / size[1])
    sides = detr.CELL * np.rint(math.sqrt(CELLS) * np.array([ratio, 1 / ratio])).clip(1, MOST_CELLS_ACROSS)
    scores, boxes = detr.detect(piece(frame, np.r_[corner, corner + size], *sides))
    shares = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]) / np.tile(sides, 2)
    return scores.astype(float), shares.clip(0, 1) * np.tile(size, 2) + np.tile(corner, 2)


def _is_vouched_for(frame: Frame, edges: Array) -> bool:
    """By MediaPipe's networks, up close. DETR takes someone small, with their arms out, for a hydrant."""
    for score, circle in search.proposals(frame, window(edges))[:1]:
        if score >= SURE and (pose := search.confirmed(frame, circle, score)):
            return bool(iou(edges, as_edges(pose.box)[None])[0] > AGREED)
    return False


def _distinct(scores: Array, boxes: Array, least: float) -> tuple[Array, Array]:
    best = np.argsort(-scores)[: (scores >= least).sum()]
    best = best[~np.triu(iou(boxes[best], boxes[best]) > SAME, 1).any(axis=0) & (area(boxes[best]) >= 1)]
    return scores[best], boxes[best]
