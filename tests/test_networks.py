"""The graphs that are built here, against what transformers 5.27 makes of the same weights in float32."""

import json

import numpy as np
import pytest
from support import ROOT

from actionrec.networks import detr, encoder, weights

EXPECTED = json.loads((ROOT / "tests" / "fixtures" / "transformers.json").read_text("utf-8"))


def needs(wanted):
    return pytest.mark.skipif(not wanted.path.is_file(), reason="run 'actionrec download weights'")


def picture(width, height):
    """A stick figure on coloured waves, in arithmetic that no library version changes."""
    y, x = np.mgrid[:height, :width] / height
    rgb = np.stack([170 + 50 * np.sin(3 * x + k) * np.cos((2 + k) * y) for k in range(3)], axis=2)
    x = np.abs(x - 0.45 * width / height)
    rgb[(np.abs(x - 0.035 - 0.1 * (y - 0.55)) < 0.035) & (y > 0.5) & (y < 0.92)] = 40, 60, 130
    rgb[(np.abs(x - 0.09 - 0.2 * (y - 0.25)) < 0.022) & (y > 0.25) & (y < 0.55)] = 150, 30, 30
    rgb[(x < 0.08) & (y > 0.23) & (y < 0.55)] = 170, 40, 40
    rgb[np.hypot(x * 1.2, y - 0.17) < 0.065] = 200, 150, 120
    return rgb.astype(np.uint8)


@needs(weights.ENCODER)
@pytest.mark.parametrize("side", [154, 224])
def test_encoder_agrees(side):
    tokens, across = encoder.encode(picture(side, side)), side // encoder.PATCH
    assert tokens.shape == (1 + across**2, encoder.WIDTH)
    errors = np.abs(tokens[[0, 1, across + 5, -1], :12] - EXPECTED[f"encoder {side}"])
    assert errors.mean() < 0.1  # the values spread by 2.5; float32 is within 0.001


@needs(weights.CROWD_DETECTOR)
@pytest.mark.parametrize(("width", "height"), [(448, 320), (256, 384)])
def test_detector_agrees(width, height):
    """By medians, as bfloat16 moves a few of the guesses that stand for nothing far."""
    scores, boxes = detr.detect(picture(width, height))
    assert np.median(np.abs(boxes[:20] - EXPECTED[f"detector {width} {height} boxes"])) < 1.5
    assert np.median(np.abs(np.log(scores[:20]) - EXPECTED[f"detector {width} {height} log scores"])) < 0.15
