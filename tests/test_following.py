"""Following one person through what cameras and light do."""

from pathlib import Path

import numpy as np
import pytest

import actionrec
from actionrec.demo.actor import Actor
from actionrec.demo.clips import act, film
from actionrec.people.sighting import SURE


def rows_of(frames):
    film(Path("a.mp4"), frames)
    return actionrec.extract("a.mp4", features="body").clips[0].rows


@pytest.fixture(scope="module")
def waving(networks):
    return list(act(Actor(5, (320, 360)), {"handwaving": 2}))


def test_a_shaking_camera_cuts_no_shot_and_moves_nobody(waving):
    offsets = np.random.default_rng(0).integers(-6, 7, (len(waving), 2))
    rows = rows_of(
        [np.roll(frame, offset, axis=(0, 1)) for frame, offset in zip(waving, offsets, strict=True)]
    )
    assert (len(rows), set(rows["shot"]), set(rows["track"])) == (10, {0}, {1})


@pytest.mark.parametrize("black", [0, 190], ids=["dark", "haze"])
def test_someone_is_followed_at_a_quarter_of_the_contrast(waving, black):
    clear, faint = rows_of(waving), rows_of([frame // 4 + black for frame in waving])
    assert faint["presence"].max() >= SURE
    np.testing.assert_allclose(faint["box"], clear["box"], atol=0.06)


def test_someone_motionless_stays_found(waving):
    rows = rows_of(len(waving) * waving[:1])
    assert len(rows) == 10
    assert np.ptp(rows["joints"][1:], axis=0).max() < 0.05
