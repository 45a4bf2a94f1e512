import shutil
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pytest
from support import encode, extract, perform, with_clips

import actionrec
from actionrec.errors import DataError
from actionrec.evaluation import metrics, splits
from actionrec.recognizer import training


def test_no_person_is_on_both_sides(table):
    plan = splits.by_people(table.clips)
    assert [{entry.clip.person for entry in split.test} for split in plan.splits] == [
        {p} for p in table.people
    ]
    assert all(len(split.train) == 15 and not set(split.train) & set(split.test) for split in plan.splits)


def test_nothing_is_fitted_on_the_person_who_is_tested(table, monkeypatch):
    seen, fit = [], training.Trainer.__init__

    def spy(self, material, chosen):
        seen.append(set(table.people) - {entry.clip.person for entry in compress(material.clips, chosen)})
        fit(self, material, chosen)

    monkeypatch.setattr(training.Trainer, "__init__", spy)
    actionrec.evaluate(table)
    assert seen == [{person} for person in table.people]


@pytest.mark.parametrize("people", ["known", "unknown"])
@pytest.mark.parametrize("name", ["gaussian", "spode"])
def test_labels_shuffled_by_video_give_chance(table, people, name):
    right = []
    for seed in range(3):
        labels = iter(
            np.random.default_rng(seed).permutation([entry.clip.label for entry in table.clips]).tolist()
        )
        shuffled = with_clips(
            table,
            lambda c, labels=labels: replace(c, label=next(labels), person=c.person * (people == "known")),
        )
        right += [outcome.right for outcome in actionrec.evaluate(shuffled, name).results[0].outcomes]
    assert np.mean(right) < 0.35  # chance is 0.2; a leak gives about 1


def test_without_people_videos_stay_whole_and_it_says_so(table):
    found = actionrec.evaluate(with_clips(table, lambda clip: replace(clip, person="")))
    assert "No person is known" in found.notes[0]
    assert found.results[0].videos.total == 20


@pytest.mark.parametrize("pattern", [None, r"figure\d"])
def test_a_clip_present_twice_is_never_on_both_sides(own_clips, pattern):
    shutil.copy(own_clips / "boxing/figure1.mp4", own_clips / "boxing/figure2 copy.mp4")
    for split in splits.by_people(extract(own_clips, person=pattern).clips).splits:
        assert not {Path(e.clip.path).read_bytes() for e in split.train} & {
            Path(e.clip.path).read_bytes() for e in split.test
        }


def test_a_re_encoded_copy_is_never_on_both_sides(own_clips):
    encode(own_clips / "handwaving/copy.avi", perform("handwaving", person=1))
    for split in splits.by_people(extract(own_clips).clips).splits:
        sides = [{e.clip.path.split("/handwaving/")[-1] for e in side} for side in (split.train, split.test)]
        assert not all(side & {"figure1.mp4", "copy.avi"} for side in sides)


def test_a_saved_model_is_not_scored_on_its_training_videos(table, model, paper_table):
    with pytest.raises(DataError, match="no test"):
        actionrec.evaluate(
            with_clips(table, lambda clip: replace(clip, path="renamed.mp4", person="")), model
        )
    with pytest.raises(DataError, match="settings"):
        actionrec.evaluate(paper_table, model)
    found = actionrec.evaluate(
        table, actionrec.train(with_clips(table, lambda c: c.person != "figure1" and c))
    )
    assert found.results[0].people == {"figure1": (5, 5)}
    assert "15 videos" in found.notes[0]


def test_a_saved_model_knows_a_re_encoded_training_video(model_file):
    Path("handwaving").mkdir()
    encode("handwaving/copy.avi", perform("handwaving", person=1))
    with pytest.raises(DataError, match="no test"):
        actionrec.evaluate(extract("handwaving"), actionrec.load_model(model_file))


def test_a_clip_with_nobody_found_counts_as_wrong(table):
    clips = [replace(table.clips[0], rows=table.clips[0].rows[:0]), *table.clips[1:]]
    (result,) = actionrec.evaluate(replace(table, clips=clips)).results
    assert (result.videos.right, result.videos.total, result.confusion[0]) == (19, 20, [3, 0, 0, 0, 0, 1])
    assert result.classes["boxing"] == metrics.ClassScore(precision=1, recall=0.75, videos=4)


def test_the_official_split_says_what_is_missing(table):
    def as_kth(clip):
        person = {"figure1": "person11", "figure2": "person04", "figure3": "person02", "figure4": "person22"}[
            clip.person
        ]
        return replace(clip, path=f"{person}_{clip.label}_d1_uncomp.avi", person=person)

    found = actionrec.evaluate(with_clips(table, as_kth), protocol="official")
    assert list(found.results[0].people) == ["person02", "person22"]
    assert "579 of KTH's 599 videos are missing" in found.notes[0]
    with pytest.raises(DataError, match="download kth"):
        actionrec.evaluate(table, protocol="official")


def test_intervals_widen_when_errors_cluster_in_one_person():
    spread = metrics.accuracy((str(i % 10), i >= 10, 1) for i in range(100))
    clustered = metrics.accuracy((str(i // 10), i >= 10, 1) for i in range(100))
    assert spread.accuracy == clustered.accuracy == 0.9
    assert clustered.low < 0.6 < 0.8 < spread.low < spread.high < clustered.high


def test_calibration_error_is_the_weighted_gap(table):
    entry = table.clips[0]
    said = [("boxing", 0.95), ("boxing", 0.95), ("boxing", 0.95), ("walking", 0.65)]
    outcomes = [metrics.Outcome(entry, "", label, confidence) for label, confidence in said]
    assert metrics.calibration_error(outcomes) == pytest.approx(0.75 * 0.05 + 0.25 * 0.65)


def test_clips_of_unknown_people_are_on_neither_side_of_a_split_by_person(table):
    some = with_clips(table, lambda clip: replace(clip, person=clip.person.replace("figure1", "")))
    plan = splits.by_people(some.clips)
    assert plan.description == "Leaving one person out at a time (3 people, 15 of 20 clips)"
    assert [(len(split.train), len(split.test)) for split in plan.splits] == [(10, 5)] * 3
    assert "5 clips, such as figure1.mp4" in plan.notes[0]


def placed(table, *names):
    """The clips, with the four figures in the four splits named."""
    split_of = dict(zip(table.people, names, strict=True))
    return with_clips(table, lambda clip: replace(clip, split=split_of[clip.person])).clips


@pytest.mark.parametrize(
    ("names", "trained", "notes"),
    [
        (("train", "train", "val", "test"), 15, []),
        (("train", "train", "train", "val"), 15, ["There are no test clips, so the val clips are tested."]),
        (("", "train", "train", "test"), 10, ["Left out, as in no split: 5 clips."]),
    ],
)
def test_the_given_split(table, names, trained, notes):
    plan = splits.given(placed(table, *names))
    (split,) = plan.splits
    assert (len(split.train), {e.clip.person for e in split.test}, plan.notes) == (
        trained,
        {"figure4"},
        notes,
    )
    assert f"training on {trained} clips" in plan.description


def test_the_given_split_names_a_person_on_both_sides(table):
    clips = placed(table, "train", "train", "train", "test")
    clips[0] = replace(clips[0], clip=replace(clips[0].clip, split="test"))
    assert "On both sides: figure1." in splits.given(clips).notes[-1]


@pytest.mark.parametrize(("name", "cause"), [("", "no clip has a split"), ("test", "all are in 'test'")])
def test_a_given_split_needs_two_sides(table, name, cause):
    with pytest.raises(DataError, match=cause):
        splits.given(placed(table, *[name] * 4))
