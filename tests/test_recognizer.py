import math
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from shadow import Shadow
from support import encode, extract, perform, with_clips

import actionrec
from actionrec.demo.figure import ACTIONS
from actionrec.errors import DataError
from actionrec.settings import CLASSIFIERS


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_every_classifier_learns(table, name):
    paths = [
        encode(f"{action}.avi", perform(action, 1 if action == "running" else 2.4)) for action in ACTIONS
    ]
    found = actionrec.predict(paths, actionrec.train(table, name), jobs=1)
    assert tuple(prediction.label for prediction in found) == ACTIONS
    assert all(p.confidence == p.scores[p.label] == max(p.scores.values()) for p in found)


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("kind", ["motion", "still", "paper"])
def test_an_explanations_terms_add_up_to_delta(table, paper_table, name, kind):
    model = actionrec.train(paper_table if kind == "paper" else table, name)
    frames = perform("handwaving", 1.2) + perform("walking", 1, person=8)
    path = encode("a.avi", frames[:1] if kind == "still" else frames)
    why, (prediction,) = actionrec.explain(path, model), actionrec.predict(path, model)
    assert why.prior + sum(term.value for term in why.terms) == pytest.approx(why.delta, abs=1e-4)
    odds = prediction.scores[why.runner_up] / prediction.scores[why.winner]
    assert odds == pytest.approx(math.exp(-why.delta), rel=1e-6, abs=1e-300)
    assert list(prediction.scores)[:2] == [why.winner, why.runner_up]


def test_an_explanation_names_what_differs(table):
    model = actionrec.train(with_clips(table, lambda clip: clip.label.startswith("hand") and clip))
    why = actionrec.explain(encode("a.avi", perform("handwaving")), model)
    assert any(t.value > 0 and t.feature.startswith("more upward motion at the head") for t in why.terms[:10])
    assert any(
        t.value > 0 and t.feature.startswith("less leftward motion at the chest") for t in why.terms[:10]
    )


@pytest.mark.parametrize("action", ["boxing", "walking"])
def test_mirror_images_stay_apart_as_classes(action):
    for person in (1, 3, 5, 7):
        frames = perform(action, person=person)
        for side, step in (("right", 1), ("left", -1)):
            Path("d" if person < 7 else "new", side).mkdir(parents=True, exist_ok=True)
            encode(f"{'d' if person < 7 else 'new'}/{side}/{person}.avi", [f[:, ::step] for f in frames])
    assert [p.label for p in actionrec.predict("new", actionrec.train(extract("d")))] == [
        "left",
        "right",
    ]


def test_an_action_learned_facing_one_way_is_known_facing_the_other(table):
    model = actionrec.train(with_clips(table, lambda clip: clip.person in ("figure1", "figure3") and clip))
    for action in ("boxing", "walking"):
        assert actionrec.predict(encode("a.avi", perform(action, person=8)), model)[0].label == action


def test_a_common_class_and_a_long_clip_do_not_outweigh_the_rest(table, model):
    boxing = [entry for entry in table.clips if entry.clip.label == "boxing"]
    long = np.concatenate(20 * [boxing[0].rows])
    long["time"], long["shot"] = np.arange(len(long)) / 5, np.arange(len(long)) // len(boxing[0].rows)
    clips = [replace(boxing[0], rows=long), *table.clips[1:], *(replace(e) for e in 5 * boxing)]
    lopsided = actionrec.train(replace(table, clips=clips)).video.classifiers[0]
    assert np.ptp(lopsided.classifier.log_prior_) < 1e-9
    np.testing.assert_allclose(
        lopsided.projection.centre, model.video.classifiers[0].projection.centre, atol=0.01
    )


def test_an_action_unlike_any_trained_is_unknown(table):
    model = actionrec.train(with_clips(table, lambda clip: clip.label not in ("walking", "running") and clip))
    path = encode("a.avi", perform("walking"))
    (found,) = actionrec.predict(path, model, segments=True)
    assert (found.label, found.confidence, [s.label for s in found.segments]) == ("unknown", 0, ["unknown"])
    assert actionrec.predict(path, model, closed_set=True)[0].label in model.labels


def test_one_clip_a_class_is_enough_and_rejects_nobody(table):
    model = actionrec.train(with_clips(table, lambda clip: clip.person == "figure1" and clip))
    assert actionrec.predict(encode("a.avi", perform("handwaving")), model)[0].label == "handwaving"


def test_a_model_of_still_images_judges_stills_and_videos():
    for action in ("boxing", "handwaving"):
        Path("d", action).mkdir(parents=True)
        for person in range(1, 6):
            Image.fromarray(perform(action, person=person)[5 * person]).save(f"d/{action}/{person}.png")
    model = actionrec.train(extract("d"))
    Image.fromarray(perform("boxing")[0]).save("a.png")
    found = actionrec.predict(["a.png", encode("a.avi", perform("handwaving"))], model)
    assert [prediction.label for prediction in found] == ["boxing", "handwaving"]


def test_one_class_or_an_empty_class_is_named(table):
    with pytest.raises(DataError, match="only one class, 'boxing'"):
        actionrec.train(with_clips(table, lambda clip: clip.label == "boxing" and clip))
    Path("d/ghost").mkdir(parents=True)
    encode("d/ghost/a.avi", 20 * [Shadow(1).scene])
    actionrec.save_features(replace(table, clips=table.clips + extract("d").clips), "f.npz")
    with pytest.raises(DataError, match=r"nobody was found .* 'ghost'"):
        actionrec.train("f.npz")


def test_a_timeline_follows_actions_and_gaps(model):
    nobody = 50 * [Shadow(7).scene]
    frames = nobody + perform("boxing", 4) + perform("handwaving", 4) + 2 * nobody + perform("walking")
    found = list(actionrec.segments(encode("a.avi", frames), model))
    assert [segment.label for segment in found] == ["boxing", "handwaving", "walking"]
    times = [time for segment in found for time in (segment.start, segment.end)]
    assert times == pytest.approx([2, 6, 6, 10, 14, 16.4], abs=0.55)
    assert all(a.end <= b.start for a, b in pairwise(found))
    (part,) = actionrec.segments("a.avi", model, start=7, end=9.5)
    assert (part.label, part.start, part.end) == ("handwaving", pytest.approx(7), 9.5)


@pytest.mark.parametrize("step", [1, 3, 10, 25])
def test_any_step_works(clips, step):
    table = extract([clips / "boxing", clips / "walking"], step=step)
    assert table.clips[0].rows["frame"].tolist() == list(range(0, 60, step))
    assert actionrec.predict(encode("a.avi", perform("boxing")), actionrec.train(table))[0].label == "boxing"
