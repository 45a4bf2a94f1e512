"""The bundled model, the body descriptors that it leans on, and the scripts that make it."""

import sys
from itertools import islice

import numpy as np
import pytest
from support import ROOT

import actionrec
from actionrec.cues.registry import CUES
from actionrec.datasets.kth import ACTIONS
from actionrec.people.skeleton import ELBOWS, OTHER_SIDE
from actionrec.recognizer.modelfile import BUNDLED
from actionrec.recognizer.verdict import Tally

sys.path.append(str(ROOT / "scripts"))
from everyday import filming, lessons, made, mixture, movements, others, puppet

POSTURES = {"standing", "sitting", "lying", "bending", "squatting", "lunging"}
SEED = 2718  # not the one that the model's own figures were drawn with


@pytest.fixture(scope="module")
def model():
    return actionrec.load_model(BUNDLED)


def filmed(kind, count, cropped=0):
    random = np.random.default_rng(SEED)
    for _ in range(count):
        move = kind(random)
        points = puppet.animate(move.poses, random)
        yield filming.film(points, random, cropped=cropped, close=1, facing=move.facing, hands=move.hands)


def label(head, rows):
    return Tally(head, head.labels).add(head.evidence(rows)).verdict().label


def described(rows, cue="body"):
    return CUES[cue].describe(rows, np.arange(len(rows)))


def typical(kind, name):
    column = CUES["body"].names.index(name)
    return np.median([described(rows)[:, column].mean() for rows in filmed(kind, 15)])


def test_it_is_small_and_knows_fifteen_actions_by_the_body_alone(model):
    assert BUNDLED.stat().st_size < 3_000_000
    assert model.settings.features == "body"
    assert set(model.labels) == {*ACTIONS, *POSTURES, "falling", "jumping", "jumping_jack"}


def test_photos_get_only_postures_and_rest_gives_way_only_in_video(model):
    assert set(model.photo.labels) == {*POSTURES, "unknown"}
    assert not model.photo.resting.any()
    assert set(np.array(model.video.labels)[model.video.resting]) == {"standing", "sitting", "lying"}


@pytest.mark.parametrize("action", [name for name in made.ANIMATIONS if name != "unknown"])
def test_the_stored_model_still_fits_the_descriptors(model, action):
    """A change to the body cue calls for `make bundled`. These figures say nothing of real accuracy."""
    labels = [label(model.video, rows) for rows in filmed(getattr(movements, action), 20)]
    assert labels.count(action) >= 14


@pytest.mark.parametrize("kind", [others.push_ups, others.floor_exercise, others.pull_ups, others.dancing])
def test_other_exercise_is_unknown(model, kind):
    assert [label(model.video, rows) for rows in filmed(kind, 20)].count("unknown") >= 15


def test_a_wave_needs_no_hips(model):
    labels = [label(model.video, rows) for rows in filmed(movements.handwaving, 20, cropped=1)]
    assert labels.count("handwaving") >= 15


def test_feet_leave_the_floor_in_a_jump_and_not_in_a_squat():
    jump, squat = (typical(kind, "hop ankles height") for kind in (movements.jumping, movements.squatting))
    assert jump > 1.5 * squat


def test_ankles_move_together_in_a_jump_and_in_turn_in_a_walk():
    assert typical(movements.jumping, "unison ankles upwards") > 0.3
    assert typical(movements.walking, "unison ankles sideways") < -0.1


def test_a_seen_wrist_vouches_for_its_elbow():
    (rows,) = filmed(movements.handwaving, 1)
    for column in ("joints", "earlier_joints"):
        rows[column][..., 2] = 1
    seen = described(rows)
    for column in ("joints", "earlier_joints"):
        rows[column][:, ELBOWS, 2] = 0
    np.testing.assert_array_equal(described(rows), seen)


@pytest.mark.parametrize("cue", ["body", "posture"])
def test_mirrored_joints_give_the_mirrored_descriptors(cue):
    for rows in filmed(others.dancing, 5):
        flipped = rows.copy()
        for column in ("joints", "earlier_joints"):
            flipped[column] = rows[column][:, OTHER_SIDE] * (-1, 1, 1)
        np.testing.assert_allclose(described(flipped, cue), CUES[cue].mirror(described(rows, cue)), atol=2e-3)


def test_a_seed_fixes_the_animated_takes():
    first, second = (list(islice(made.animated(np.random.default_rng(1), 0.002), 40)) for _ in range(2))
    assert [take.rows.tobytes() for take in first] == [take.rows.tobytes() for take in second]


def test_the_fitted_classifier_learns_its_lessons_in_a_form_that_can_be_stored(monkeypatch):
    monkeypatch.setattr(mixture, "STEPS", 200)
    monkeypatch.setattr(mixture, "COMPONENTS", 60)
    random = np.random.default_rng(1)
    taught = lessons.lessons(list(made.animated(random, 0.02)), CUES["body"], random)
    labels, part = mixture.fit(CUES["body"], taught, random)
    assert np.mean(np.array(labels)[part.judge(taught.described)[0].argmax(axis=1)] == taught.labels) > 0.95
    whitening = part.projection.whitening
    np.testing.assert_array_equal(whitening, np.triu(whitening))  # a model file holds only that half
