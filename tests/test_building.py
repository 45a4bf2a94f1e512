"""Building on earlier work: several tables, extending a model, one's own split, and exported descriptors."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import MOTION, V1, as_features, encode, extract, perform, rows_in, run, with_clips

import actionrec
from actionrec.cues.registry import CUES
from actionrec.errors import DataError
from actionrec.settings import CLASSIFIERS

TABLES = ["table", "paper_table", "full_table"]


def part(table, keep):
    return with_clips(table, lambda clip: keep(clip) and clip)


def right(table, model):
    """The labels of the last figure's clips that the model gets right."""
    outcomes = actionrec.evaluate(part(table, lambda c: c.person == "figure4"), model).results[0].outcomes
    return {outcome.entry.clip.label for outcome in outcomes if outcome.right}


def test_several_tables_train_as_one_and_shared_clips_count_once(table, model_file):
    actionrec.save_features(replace(table, clips=table.clips[:12]), "a.npz")
    actionrec.save_features(replace(table, clips=table.clips[8:]), "b.npz")
    assert "from 20 clips" in run("train", "a.npz", "b.npz").stderr
    assert Path("model.joblib").read_bytes() == model_file.read_bytes()
    assert "20/20" in run("evaluate", "a.npz", "b.npz").stdout


def test_tables_of_other_settings_are_refused_with_the_options_to_use(features_file):
    result = run("train", features_file, V1 / "paper.npz")
    assert (result.exit_code, Path("model.joblib").exists()) == (1, False)
    assert "paper.npz was made with other settings" in result.stderr
    assert "--features motion" in result.stderr


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("features", ["table", "full_table"])
def test_a_saved_model_gains_a_class_and_keeps_its_own(request, features, classifier):
    table = request.getfixturevalue(features)
    table = as_features(table, "body") if features == "full_table" else table
    table = part(table, lambda clip: clip.label in ("boxing", "handwaving", "walking"))
    known = part(table, lambda clip: clip.person != "figure4")
    base = actionrec.train(part(known, lambda c: c.label != "handwaving"), classifier, output="base.joblib")
    actionrec.save_features(part(known, lambda clip: clip.label == "handwaving"), "features.npz")
    assert run("train", "--extend", "base.joblib").exit_code == 0
    model = actionrec.load_model("model.joblib")
    assert (model.recipe.classifier, model.labels, model.clip_counts) == (
        classifier,
        tuple(table.labels),
        (3, 3, 3),
    )
    assert right(table, model) >= right(table, base) | {"handwaving"}


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_extending_a_paper_model_is_training_it_on_all_the_clips(paper_table, classifier):
    old, new = (part(paper_table, lambda c, new=new: (c.label == "running") == new) for new in (False, True))
    base = actionrec.train(old, classifier, output="base.joblib")
    parent = getattr(base.photo.classifiers[0].classifier, "parent_", None)
    extended, whole = (
        actionrec.train(new, extend="base.joblib"),
        actionrec.train(paper_table, classifier, parent=parent),
    )
    rows = paper_table.clips[-1].rows
    np.testing.assert_allclose(
        extended.photo.evidence(rows).scores, whole.photo.evidence(rows).scores, 1e-4, 1e-4
    )


@pytest.mark.parametrize("features", TABLES)
def test_a_model_gains_clips_of_a_class_that_it_has(request, features):
    table = request.getfixturevalue(features)
    base = actionrec.train(part(table, lambda clip: clip.person in ("figure1", "figure3")))
    more = part(table, lambda clip: clip.person == "figure2" and clip.label == "boxing")
    actionrec.train(more, extend=base, output="m.joblib")
    model = actionrec.load_model("m.joblib")
    assert (model.labels, model.clip_counts) == (base.labels, (3, 2, 2, 2, 2))
    assert right(table, model) >= right(table, base) | {"boxing"}
    assert b"figure" not in Path("m.joblib").read_bytes()
    with pytest.raises(DataError, match="no test"):
        actionrec.evaluate(more, model)


def test_a_body_model_is_extended_by_default_features_and_keeps_its_recipe(full_table):
    old = as_features(part(full_table, lambda clip: clip.label != "handwaving"), "body")
    base = actionrec.train(old, "spode", bins=5, alpha=2, output="base.joblib")
    actionrec.save_features(part(full_table, lambda clip: clip.label == "handwaving"), "features.npz")
    assert run("train", "--extend", "base.joblib").exit_code == 0
    model = actionrec.load_model("model.joblib")
    assert (model.settings, model.recipe, len(model.labels)) == (base.settings, base.recipe, 5)
    assert actionrec.train("features.npz", "nb", bins=4, extend=base).recipe == replace(
        base.recipe, classifier="nb", bins=4
    )


def test_the_bundled_model_gains_a_gesture_from_three_clips(full_table, demo):
    three = part(full_table, lambda clip: clip.label == "boxing" and clip.person != "figure4")
    actionrec.save_features(with_clips(three, lambda clip: replace(clip, label="jab")), "features.npz")
    result = run("train", "--extend", "bundled")
    assert result.exit_code == 0
    assert "accuracy is not measured" in result.stderr
    assert "held-out" not in result.stderr
    assert "held out accuracy not measured" in run("info", "model.joblib").stdout
    assert set(actionrec.load_model("model.joblib").video.accuracies.values()) == {None}
    assert set(actionrec.load_model("model.joblib").labels) == {*actionrec.load_model().labels, "jab"}
    assert run("predict", demo / "new/boxing/figure5.mp4").stdout.split("\t")[1] == "jab"
    other = demo / "new/handwaving/figure5.mp4"
    (before,), (after,) = (actionrec.predict(other, model) for model in ("bundled", "model.joblib"))
    assert after.label == before.label


def test_extending_never_replaces_the_base_and_needs_like_features(model_file, features_file):
    shutil.copy(model_file, "model.joblib")
    result = run("train", features_file, "--extend", "model.joblib", "--force")
    assert (result.exit_code, "also an input" in result.stderr) == (1, True)
    assert Path("model.joblib").read_bytes() == model_file.read_bytes()
    assert "spode" in run("train", features_file, "--extend", model_file, "--parent", 1, "-o", "m").stderr
    assert "--features motion" in run("train", V1 / "paper.npz", "--extend", model_file).stderr
    assert (
        "version 1 can't be extended" in run("train", V1 / "paper.npz", "--extend", V1 / "nb.joblib").stderr
    )


def test_a_motion_model_of_version_1_is_extended(table):
    model = actionrec.train(part(table, lambda c: c.label == "handwaving"), extend=V1 / "default.joblib")
    for action in ("boxing", "handwaving", "walking"):
        assert actionrec.predict(encode("a.avi", perform(action)), model)[0].label == action


@pytest.mark.parametrize("source", ["d", "list.csv"])
def test_evaluate_takes_the_users_own_split(clips, source):
    lines = ["path,label,split"]
    for clip in [*clips.glob("boxing/*"), *clips.glob("walking/*")]:
        split = "test" if clip.stem == "figure4" else "train"
        (folder := Path("d", split, clip.parent.name)).mkdir(parents=True, exist_ok=True)
        lines.append(f"{shutil.copy(clip, folder)},{folder.name},{split}")
    Path("list.csv").write_text("\n".join(lines))
    assert run("extract", source, *MOTION, "-j", 1).exit_code == 0
    own, people = (
        json.loads(run("evaluate", "--format", "json", *options).stdout)["results"][0]["videos"]
        for options in ([], ["--protocol", "people"])
    )
    assert (own["right"], own["total"], people["total"]) == (2, 2, 8)
    assert "training on 6 clips" in run("evaluate").stdout


def test_the_export_holds_what_the_classifiers_see(demo, full_table):
    shutil.copytree(demo / "clips/boxing", "boxing", ignore=shutil.ignore_patterns("figure[234]*"))
    assert run("extract", "boxing", "--descriptors", "-o", "f.csv").exit_code == 0
    text, own = Path("f.csv").read_text(), full_table.clips[0].rows
    rows = rows_in(text)
    assert len(rows[0]) == text.splitlines()[0].count(",") + 1  # no name is used twice
    assert [float(row["left_wrist_y"]) for row in rows] == pytest.approx(own["joints"][:, 5, 1], abs=1e-3)
    for name in ("body", "motion", "scene"):
        exported = [[float(cell) for key, cell in row.items() if key.startswith(f"{name}:")] for row in rows]
        np.testing.assert_allclose(exported, CUES[name].describe(own, np.arange(len(own))), 1e-3, 1e-4)
    assert run("extract", "boxing", "--descriptors").exit_code == 2
    with pytest.raises(ValueError, match="csv"):
        extract("boxing", descriptors=True)
