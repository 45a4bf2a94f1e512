"""MediaPipe's two networks: one proposes people by their heads, the other places their landmarks."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from actionrec.arrays import Array
from actionrec.networks.runtime import Network, core, openvino
from actionrec.networks.weights import POSE, POSE_DETECTOR

DETECTOR_SIDE, POSE_SIDE = 224, 256  # of their square inputs
# After the body's 33 landmarks: the hips' middle, and the point above the head that frames the next crop.
HIPS, CROWN = 33, 34


def detect(rgb: Array, least: float) -> tuple[Array, Array, Array]:
    """Proposals scoring at least `least`, best first: their scores, and their hips and crowns in pixels.

    A crown lies on the circle about the hips that holds the whole body.
    """
    offsets, logits = (output[0] for output in _detector()(rgb[None]))
    hits = np.flatnonzero(logits[:, 0] > np.log(least / (1 - least)))
    scores, found = _sigmoid(logits[hits, 0]), offsets[hits]
    heads, points = found[:, :2] + _anchors()[hits], found[:, 4:8].reshape(-1, 2, 2) + _anchors()[hits, None]
    kept, left = [], np.ones(len(hits), bool)
    for best in np.argsort(-scores):
        if left[best]:  # anchors that see the same head are averaged
            same = left & (np.abs(heads - heads[best]).max(axis=1) <= 0.5 * abs(found[best, 2]))
            kept.append([scores[best], *(scores[same] @ points[same].reshape(-1, 4) / scores[same].sum())])
            left &= ~same
    proposals = np.array(kept).reshape(-1, 5)
    return proposals[:, 0], proposals[:, 1:3], proposals[:, 3:]


def landmarks(rgb: Array) -> tuple[float, Array, Array]:
    """For a crop about someone's hips: how surely a person is there, and the landmarks (39 × 2, in pixels)
    with how surely each is visible.
    """
    raw, presence = _pose()(rgb[None])
    points = raw.reshape(-1, 5)
    return float(presence[0, 0]), points[:, :2], _sigmoid(points[:, 3])


def _sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)


@cache
def _anchors() -> Array:
    grids = []
    for stride, each in ((8, 2), (16, 2), (32, 6)):
        centres = np.arange(stride / 2, DETECTOR_SIDE, stride)
        grids.append(np.repeat(np.stack(np.meshgrid(centres, centres), axis=2).reshape(-1, 2), each, axis=0))
    return np.vstack(grids)


@cache
def _detector() -> Network:
    return Network(POSE_DETECTOR, partial(_build, black=-1))


@cache
def _pose() -> Network:
    return Network(POSE, partial(_build, black=0))


def _build(path: Path, black: float) -> Any:
    """Takes bytes, scaled from `black` to 1. The mask and heat maps, half of the work, are cut off."""
    library, whole = openvino(), core().read_model(path)
    steps = library.preprocess.PrePostProcessor(library.Model(whole.results[:2], whole.get_parameters()))
    steps.input().tensor().set_element_type(library.Type.u8)
    span = 255 / (1 - black)
    steps.input().preprocess().convert_element_type(library.Type.f32).mean(-black * span).scale(span)
    return steps.build()
