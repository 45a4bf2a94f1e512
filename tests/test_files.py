"""Model and feature files."""

import copy
import io
import json
import os
import pickle
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pytest
from support import V1, run, with_clips

import actionrec
from actionrec.errors import FormatError
from actionrec.people.skeleton import JOINTS
from actionrec.recognizer.modelfile import BUNDLED
from actionrec.settings import CLASSIFIERS


def scores(model, rows):
    """By each of its heads."""
    return np.hstack([head.evidence(rows).scores for head in model.heads.values()])


def fixture_of(name, version):
    """A file of version 1, or the same as it is saved today."""
    if version == 1:
        return V1 / name
    if name.endswith("npz"):
        actionrec.save_features(actionrec.load_features(V1 / name), name)
    else:
        actionrec.save_model(actionrec.load_model(V1 / name), name)
    return Path(name)


def test_the_feature_file_opens_with_plain_numpy(features_file, table):
    with np.load(features_file) as arrays:
        assert arrays["counts"].shape == (table.row_count, 50)
        assert {len(arrays[name]) for name in ("label", "video", "person", "frame")} == {table.row_count}
        assert (arrays["label"][0], arrays["person"][0], arrays["version"]) == ("boxing", "figure1", 2)
        assert json.loads(arrays["settings"].item())["step"] == 5
        np.testing.assert_array_equal(
            arrays["counts"][:, :30].sum(axis=1), arrays["counts"][:, 30:].sum(axis=1)
        )


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("features", ["table", "paper_table", "full_table"])
def test_a_saved_model_is_plain_data_and_scores_the_same(request, features, name):
    table = request.getfixturevalue(features)
    model = (
        request.getfixturevalue("full_models")(name) if "full" in features else actionrec.train(table, name)
    )
    actionrec.save_model(model, "m.joblib")
    assert json.loads(json.dumps(joblib.load("m.joblib"), default=bytes.hex))["recipe"]["classifier"] == name
    rows = table.clips[0].rows
    np.testing.assert_allclose(scores(actionrec.load_model("m.joblib"), rows), scores(model, rows), atol=1e-4)


def test_the_bundled_model_is_small_and_knows_kths_actions():
    assert BUNDLED.stat().st_size < 3_000_000
    kth = {"boxing", "handclapping", "handwaving", "jogging", "running", "walking"}
    assert kth <= set(actionrec.load_model().labels)


def test_a_default_table_has_every_array_of_version_1_and_named_joints(demo, full_table):
    then, now = np.load(V1 / "full.npz"), np.load(demo / "features.npz")
    for name, array in then.items():
        rows = (full_table.row_count,)[: array.ndim]
        assert (now[name].shape, now[name].dtype.kind) == (rows + array.shape[1:], array.dtype.kind), name
    assert now["counts"].any(axis=1).all()
    assert now["motion"].any(axis=1).all()
    assert now["joint_names"].tolist() == list(JOINTS)
    heights = dict(zip(JOINTS, now["joints"][..., 1].T, strict=True))
    assert ((heights["nose"] < heights["left_hip"]) & (heights["left_hip"] < heights["left_ankle"])).all()


def test_key_frames_of_nobody_are_kept_apart_from_the_documented_arrays(full_table):
    rows = full_table.clips[0].rows.copy()
    rows["track"][[0, 5]] = 0
    table = replace(full_table, clips=[full_table.clips[1], replace(full_table.clips[0], rows=rows)])
    actionrec.save_features(table, "f.npz")
    assert len(np.load("f.npz")["counts"]) == len(table.clips[0].rows) + len(rows) - 2
    assert actionrec.load_features("f.npz").clips[1].rows.tobytes() == rows.tobytes()


def test_a_model_names_no_person_and_no_path(demo):
    data = (demo / "model.joblib").read_bytes()
    assert b"handwaving" in data
    assert [word for word in (b"figure", b"clips/", b".mp4") if word in data] == []


def test_a_model_of_other_weights_is_refused(demo):
    stored = joblib.load(demo / "model.joblib")
    assert "pose_landmark_full.tflite" in stored["weights"]
    joblib.dump(stored | {"weights": dict.fromkeys(stored["weights"], 64 * "0")}, "m.joblib")
    with pytest.raises(FormatError, match="other pretrained weights"):
        actionrec.load_model("m.joblib")


def test_numpy_scalars_are_saved_as_plain_values(table):
    def from_numpy(clip):
        return replace(clip, label=np.str_(clip.label), start=np.float32(0), track=np.int64(1))

    table = with_clips(table, from_numpy)
    model = actionrec.train(
        table, np.str_("spode"), alpha=np.float32(0.5), bins=np.int64(4), parent=np.int8(1)
    )
    actionrec.save_model(model, "m.joblib")
    actionrec.save_features(table, "f.npz")
    assert actionrec.load_model("m.joblib").recipe == model.recipe
    assert actionrec.load_features("f.npz").clips[0].clip == table.clips[0].clip


@pytest.mark.parametrize("protocol", range(6))
def test_a_foreign_pickle_is_not_run(protocol):
    class Payload:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    Path("m.joblib").write_bytes(pickle.dumps(Payload(), protocol))
    with pytest.raises(FormatError, match="was not run"):
        actionrec.load_model("m.joblib")
    assert not Path("ran").exists()


def test_a_pickle_that_expands_without_end_is_refused():
    nested = []
    for _ in range(60):
        nested = [nested, nested]
    Path("m.joblib").write_bytes(pickle.dumps({"format": "actionrec model", "labels": nested}, 4))
    with pytest.raises(FormatError, match="was not run"):
        actionrec.load_model("m.joblib")


def test_swapped_and_newer_files_get_their_remedy(features_file, model_file):
    joblib.dump(joblib.load(model_file) | {"version": 3}, "new.joblib")
    np.savez("new.npz", version=3)
    for load, path, message in [
        (actionrec.load_model, features_file, "feature file, not a model"),
        (actionrec.load_features, model_file, "not a feature file"),
        (actionrec.load_model, "new.joblib", "upgrade"),
        (actionrec.load_features, "new.npz", "upgrade"),
    ]:
        with pytest.raises(FormatError, match=message):
            load(path)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", ["full.npz", "gaussian.joblib", "kde.joblib", "tan.joblib"])
def test_fuzzed_bytes_load_or_are_refused(name, version):
    load = actionrec.load_features if name.endswith("npz") else actionrec.load_model
    original, random = fixture_of(name, version).read_bytes(), np.random.default_rng(0)
    refused = 0
    for trial in range(120):
        data = bytearray(original[: random.integers(len(original))] if trial % 3 == 0 else original)
        if trial % 3:
            data[random.integers(-1500, 1500)] = random.integers(256)
        Path(name).write_bytes(data)
        try:
            load(name)
        except FormatError:
            refused += 1
    assert refused >= 60


def assert_any_value_works_or_is_refused(path, rows, trials):
    original, random = joblib.load(path), np.random.default_rng(0)
    junk = [None, -1, 0, 3, 1e300, float("nan"), "x", b"", [], [1, 1], {}, True]
    outcomes = []
    for _ in range(trials):
        stored = node = copy.deepcopy(original)
        while True:
            keys = list(node) if isinstance(node, dict) else list(range(len(node)))
            keys += 6 * [key for key in ("heads", "video", "photo", "classifiers") if key in keys]
            key = keys[random.integers(len(keys))]
            if not (isinstance(node[key], dict | list) and node[key] and random.random() < 0.85):
                break
            node = node[key]
        node[key] = junk[random.integers(len(junk))]
        joblib.dump(stored, "m.joblib", protocol=4)
        try:
            model = actionrec.load_model("m.joblib")
        except FormatError:
            outcomes.append("refused")
        else:
            assert np.isfinite(scores(model, rows)).all()
            assert run("info", "m.joblib").exit_code == 0
            outcomes.append("works")
    assert set(outcomes) == {"refused", "works"}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", ["default", *CLASSIFIERS])
def test_a_model_with_any_value_replaced_works_or_is_refused(name, version, table):
    assert_any_value_works_or_is_refused(fixture_of(f"{name}.joblib", version), table.clips[0].rows, 80)


def test_a_default_model_with_any_value_replaced_works_or_is_refused(demo, full_table):
    assert_any_value_works_or_is_refused(demo / "model.joblib", full_table.clips[0].rows, 80)


@pytest.mark.parametrize("features", ["table", "full_table"])
def test_a_feature_file_with_any_array_spoilt_is_refused(request, features):
    table = request.getfixturevalue(features)
    actionrec.save_features(replace(table, clips=table.clips[:2]), "f.npz")
    original = dict(np.load("f.npz"))
    for name, array in original.items():
        for spoilt in (None, np.array("x"), array[1:] if array.ndim else np.zeros(2), np.array([{}])):
            file = io.BytesIO()
            np.savez(file, **{k: v for k, v in (original | {name: spoilt}).items() if v is not None})
            Path("f.npz").write_bytes(file.getvalue())
            with pytest.raises(FormatError, match="extract"):
                actionrec.load_features("f.npz")
