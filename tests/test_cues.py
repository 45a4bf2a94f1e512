"""What each cue makes of its measurements, and how cues are weighed and explained together."""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import records, run, with_clips

import actionrec
from actionrec.cues.body import words
from actionrec.cues.registry import CUES
from actionrec.demo.actor import Actor
from actionrec.demo.clips import act, film
from actionrec.people.skeleton import ANKLES, HANDS, HIPS, KNEES, LIMBS, OTHER_SIDE, WRISTS
from actionrec.settings import CLASSIFIERS

BODIES = ["body", "posture"]
POSES = ("joints", "earlier_joints")


def describe(name, rows):
    return CUES[name].describe(rows, np.arange(len(rows)))


def examples(table):
    """A clip of each action, shaken so that nothing is symmetric."""
    random = np.random.default_rng(0)
    for entry in table.clips[::4]:
        rows = entry.rows.copy()
        for column in POSES:
            rows[column][..., :2] += random.normal(0, 0.004, rows[column][..., :2].shape)
        rows["camera"] = random.normal(0, 0.01, rows["camera"].shape)
        yield rows


@pytest.mark.parametrize("name", BODIES)
def test_mirroring_descriptors_is_describing_the_mirrored_joints(full_table, name):
    for rows in examples(full_table):
        flipped = rows.copy()
        for column in POSES:
            flipped[column] = rows[column][:, OTHER_SIDE] * (-1, 1, 1) + (1, 0, 0)
        flipped["camera"] *= np.float32([-1, 1])
        described = describe(name, rows)
        np.testing.assert_allclose(CUES[name].mirror(described), describe(name, flipped), atol=0.01)
        assert np.abs(CUES[name].mirror(described) - described).max() > 0.05


@pytest.mark.parametrize("name", BODIES)
@pytest.mark.parametrize("hidden", [ANKLES, HIPS + KNEES + ANKLES, [WRISTS[0], HANDS[0]]], ids=str)
def test_where_hidden_joints_are_guessed_changes_no_descriptor(full_table, name, hidden):
    for rows in examples(full_table):
        whole = describe(name, rows)
        for column in POSES:
            rows[column][:, hidden, 2] = 0
        guessed = rows.copy()
        for column in POSES:
            guessed[column][:, hidden, :2] = np.random.default_rng(0).random((len(rows), len(hidden), 2))
        np.testing.assert_allclose(describe(name, guessed), describe(name, rows), atol=1e-3)
        assert (whole != describe(name, rows)).any()


@pytest.mark.parametrize("name", BODIES)
def test_a_persons_size_and_place_change_no_descriptor(full_table, name):
    for rows in examples(full_table):
        smaller = rows.copy()
        for column in POSES:
            smaller[column] = rows[column] * (0.5, 0.5, 1) + (0.25, 0.1, 0)
        smaller["camera"] /= 2
        np.testing.assert_allclose(describe(name, smaller), describe(name, rows), atol=0.01)


@pytest.mark.parametrize("name", CUES)
def test_every_descriptor_has_a_name_and_phrases(full_table, name):
    cue = CUES[name]
    assert describe(name, full_table.clips[0].rows).shape[1] == len(set(cue.names)) == len(cue.phrases)
    assert all(len(pair) == 2 and all(text and "_" not in text for text in pair) for pair in cue.phrases)


@pytest.mark.parametrize("name", BODIES)
def test_every_body_descriptor_lies_on_limbs_of_its_own_side(name):
    for descriptor in CUES[name].names:
        limbs = words.limbs(descriptor)
        assert limbs, descriptor
        assert set(limbs) <= set(LIMBS)
        for side in ("left", "right"):
            assert f" {side}_" not in descriptor or all(limb.startswith(side) for limb in limbs)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A video of two actions, and a photo."""
    folder = tmp_path_factory.mktemp("mixed")
    film(folder / "video.mp4", act(Actor(7), {"handwaving": 0.8, "handclapping": 0.4}))
    Image.fromarray(Actor(7).frame("handclapping", 0.3)).save(folder / "photo.png")
    return folder


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("name", ["video.mp4", "photo.png"])
def test_terms_add_up_to_delta_on_full_features(full_models, mixed, classifier, name):
    model = full_models(classifier)
    why, (found,) = actionrec.explain(mixed / name, model), actionrec.predict(mixed / name, model)
    assert why.prior + sum(term.value for term in why.terms) == pytest.approx(why.delta, abs=1e-3)
    assert why.prior + sum(why.cues.values()) == pytest.approx(why.delta, abs=1e-3)
    assert list(why.cues) == [cue.title for cue in model.cues(name == "video.mp4")]
    assert math.log(found.scores[why.winner] / found.scores[why.runner_up]) == pytest.approx(why.delta, 1e-4)
    assert (why.label, why.winner) == (found.label, next(iter(found.scores)))


def test_a_photos_explanation_is_drawn_with_each_cue(demo, mixed):
    result = run(
        "explain", mixed / "photo.png", "-m", demo / "model.joblib", "-o", "a.png", "--format", "json"
    )
    assert records(result.stdout)[0]["cues"].keys() == {"body", "scene"}
    red, green, blue = np.asarray(Image.open("a.png").convert("RGB"), int).transpose(2, 0, 1)
    assert ((green > red + 60) & (green > blue + 30))[:, : red.shape[1] // 3].sum() > 100


def test_an_explanation_speaks_of_the_body(demo, body_model):
    why = actionrec.explain(demo / "new/handwaving/figure5.mp4", body_model)
    assert any(part in why.terms[0].feature for part in ("hand", "wrist", "elbow"))
    assert why.terms[0].value > 0


def weights_of(model, medium):
    return {part.cue.name: part.weight for part in model.heads[medium].classifiers}


def test_where_every_cue_is_right_the_body_leads(demo):
    cues = json.loads(run("info", demo / "model.joblib", "--format", "json").stdout)["heads"]["video"]["cues"]
    assert cues["body"]["held_out_accuracy"] == 1
    assert cues["body"]["weight"] > 0.5 > max(cues["motion"]["weight"], cues["scene"]["weight"])


def test_with_one_clip_a_class_the_body_leads_and_the_scene_is_not_trusted(full_table):
    model = actionrec.train(with_clips(full_table, lambda clip: clip.person == "figure1" and clip))
    weights = weights_of(model, "video")
    assert (weights["body"] > 0.5, "scene" in weights) == (True, False)


def in_own_rooms(table, *, alike):
    """Two classes, each filmed in its own room. If `alike`, the people in both do the very same."""
    boxing, waving = (
        [entry for entry in table.clips if entry.clip.label == label] for label in ("boxing", "handwaving")
    )
    clips = []
    for room, (label, entries) in enumerate({"a": boxing, "b": boxing if alike else waving}.items()):
        for entry in entries:
            rows = entry.rows.copy()
            rows["scene"] += np.random.default_rng(room).normal(0, 3 * rows["scene"].std(dtype=float), 768)
            rows["backdrop"] = 200 * room
            clips.append(replace(entry, rows=rows, clip=replace(entry.clip, label=label)))
    return replace(table, clips=clips)


@pytest.mark.parametrize("alike", [False, True])
def test_the_room_is_used_only_where_the_body_fails_and_then_with_a_warning(full_table, alike):
    actionrec.save_features(in_own_rooms(full_table, alike=alike), "features.npz")
    said, weights = run("train").stderr, weights_of(actionrec.load_model("model.joblib"), "video")
    assert ("each class has its own background" in said) == ("film every action" in said) == alike
    assert ("scene" in weights) == alike
    assert "video, scene cue: weight" in said


@pytest.mark.parametrize("features", ["scene", "full"])
def test_classes_that_show_nobody_are_learned_by_their_scene(networks, features):
    plain = Actor(7).scene
    for label, picture in {"plain": plain, "striped": plain * (np.arange(480) // 20 % 2)[:, None]}.items():
        Path("d", label).mkdir(parents=True)
        for light in range(3):
            Image.fromarray(np.uint8(picture * (1 - light / 10))).save(f"d/{label}/{light}.png")
    model = actionrec.train(actionrec.extract("d", features=features, jobs=1))
    for label in model.labels:
        assert actionrec.predict(f"d/{label}/1.png", model)[0].label == label
