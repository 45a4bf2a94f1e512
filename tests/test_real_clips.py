"""Floors on the real clips, a little under the figures in docs/results.md."""

import pytest
from support import extract

import actionrec
from actionrec.evaluation.metrics import calibration_error

PEOPLE = {"kth": None, "weizmann": "^[a-z]+", "utd": r"_s\d"}


@pytest.fixture(scope="module")
def tables(real):
    return {name: extract(real / name, person=person) for name, person in PEOPLE.items()}


def test_people_left_out_are_recognised_with_honest_confidence(tables):
    outcomes = []
    for name, floor in {"kth": 21, "weizmann": 88, "utd": 77}.items():
        default, spode = actionrec.evaluate(tables[name], ["gaussian", "spode"]).results
        assert default.videos.right >= floor
        assert spode.videos.right >= floor - 2
        outcomes += default.outcomes
    assert calibration_error(outcomes) <= 0.08


def test_sound_files_are_read_without_a_warning(tables):
    assert [e.clip.path for table in tables.values() for e in table.clips if e.warning or e.error] == []


def test_kth_carries_over_to_weizmann(tables, real):
    model = actionrec.train(tables["kth"])
    wanted = {"walk": ["walking"], "wave2": ["handwaving"], "run": ["jogging", "running"]}
    right = [
        p.label in labels
        for name, labels in wanted.items()
        for p in actionrec.predict(real / "weizmann" / name, model)
    ]
    assert sum(right) >= 24


def test_nobody_is_reported_between_kths_ranges(tables):
    clips = [
        entry.clip for entry in tables["kth"].clips if entry.clip.label in ("walking", "jogging", "running")
    ]
    model = actionrec.train(tables["kth"])
    predictions = actionrec.predict([clip.path for clip in clips], model, segments=True)
    assert len(clips) >= 10
    for clip, found in zip(clips, predictions, strict=True):
        assert len(found.segments) >= len(clip.ranges) / 2 > 0
        for segment in found.segments:
            assert any(
                first - 12 < 25 * segment.start and 25 * segment.end < last + 12
                for first, last in clip.ranges
            )


@pytest.fixture(scope="module")
def posed(real, networks):
    folders = [real / "weizmann" / name for name in ("bend", "walk", "wave2")]
    return actionrec.extract(folders, features="body", person=PEOPLE["weizmann"])


def test_the_body_alone_recognises_people_left_out(posed):
    videos = actionrec.evaluate(posed).results[0].videos
    assert videos.right >= videos.total - 1 >= 26


def test_photos_of_nobody_get_no_action(posed, real):
    found = actionrec.predict(sorted(real.glob("nobody/*.jpg")), actionrec.train(posed))
    assert len(found) > 20
    assert sum(prediction.label not in (None, "unknown") for prediction in found) <= 2


def test_the_published_method_and_its_experiment(real):
    weizmann = actionrec.extract(real / "weizmann", features="paper", person=PEOPLE["weizmann"])
    assert actionrec.evaluate(weizmann, "nb").results[0].videos.right >= 60
    kth = actionrec.extract(real / "kth", features="paper")
    same, new = actionrec.paper_experiment(kth, ["nb"]).results
    assert (same.reading, new.reading) == ("same people", "new people")
    assert same.accuracy > new.accuracy > 0.3
    assert actionrec.paper_experiment(kth, ["nb"]).results[0].accuracy == same.accuracy


def test_a_waver_is_measured_from_head_to_foot_throughout(tables):
    """Arms that sweep from the hips to above the head span a body's height, but are no passer-by."""
    (entry,) = (e for e in tables["kth"].clips if "person07_handwaving" in e.clip.path)
    assert entry.rows["box"][:, 3].min() > 0.6
