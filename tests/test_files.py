"""Model and feature files."""

import contextlib
import copy
import io
import json
import os
import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest
from support import ROOT, encode, perform

import actionrec
from actionrec.errors import FormatError
from actionrec.recognizer.descriptors import describe
from actionrec.recognizer.modelfile import BUNDLED
from actionrec.settings import CLASSIFIERS

FIXTURES = ROOT / "tests/fixtures"


def scores(model, rows):
    head = model.head_for(rows)
    return head.evidence(describe(rows, head.view)).scores


def test_the_feature_file_opens_with_plain_numpy(features_file, table):
    with np.load(features_file) as arrays:
        assert arrays["counts"].shape == (table.row_count, 50)
        assert {len(arrays[name]) for name in ("label", "video", "person", "frame")} == {table.row_count}
        assert (arrays["label"][0], arrays["person"][0], arrays["version"]) == ("boxing", "figure1", 1)
        assert json.loads(arrays["settings"].item())["step"] == 5
        np.testing.assert_array_equal(
            arrays["counts"][:, :30].sum(axis=1), arrays["counts"][:, 30:].sum(axis=1)
        )


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("features", ["table", "paper_table"])
def test_a_saved_model_is_plain_data_and_scores_the_same(request, features, name):
    table = request.getfixturevalue(features)
    model = actionrec.train(table, name)
    actionrec.save_model(model, "m.joblib")
    assert json.loads(json.dumps(joblib.load("m.joblib"), default=bytes.hex))["recipe"]["classifier"] == name
    rows = table.clips[0].rows
    np.testing.assert_allclose(scores(actionrec.load_model("m.joblib"), rows), scores(model, rows), atol=1e-4)


def test_files_of_format_version_1_still_open_whole():
    """Never remake these fixtures: they stand for users' files."""
    expected = json.loads((FIXTURES / "v1/expected.json").read_text())
    assert len(expected) == 7
    for name, found in expected.items():
        table = actionrec.load_features(FIXTURES / "v1" / found["features"])
        model = actionrec.load_model(FIXTURES / "v1" / name)
        assert (table.row_count, table.labels, table.people) == (
            found["rows"],
            list(model.labels),
            found["people"],
        )
        np.testing.assert_allclose(
            scores(model, table.clips[0].rows)[0], found["scores"], rtol=1e-3, atol=1e-3
        )


def test_the_bundled_model_is_small_and_knows_kths_actions():
    assert BUNDLED.stat().st_size < 2_000_000
    assert actionrec.load_model().labels == (
        "boxing",
        "handclapping",
        "handwaving",
        "jogging",
        "running",
        "walking",
    )
    assert actionrec.predict(encode("a.avi", perform("handwaving")))[0].label == "handwaving"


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
    joblib.dump(joblib.load(model_file) | {"version": 2}, "new.joblib")
    np.savez("new.npz", version=2)
    for load, path, message in [
        (actionrec.load_model, features_file, "feature file, not a model"),
        (actionrec.load_features, model_file, "not a feature file"),
        (actionrec.load_model, "new.joblib", "upgrade"),
        (actionrec.load_features, "new.npz", "upgrade"),
    ]:
        with pytest.raises(FormatError, match=message):
            load(path)


@pytest.mark.parametrize("name", ["full.npz", "gaussian.joblib", "kde.joblib", "tan.joblib"])
def test_fuzzed_bytes_load_or_are_refused(name):
    load = actionrec.load_features if name.endswith("npz") else actionrec.load_model
    original, random = (FIXTURES / "v1" / name).read_bytes(), np.random.default_rng(0)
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


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_model_with_any_value_replaced_works_or_is_refused(name, table):
    original, random = joblib.load(FIXTURES / f"v1/{name}.joblib"), np.random.default_rng(0)
    junk = [None, -1, 0, 3, 1e300, float("nan"), "x", b"", [], [1, 1], {}, True]
    for _ in range(80):
        stored = node = copy.deepcopy(original)
        while True:
            key = random.choice(list(node)) if isinstance(node, dict) else random.integers(len(node))
            key = "heads" if node is stored and random.random() < 0.6 else key.item()
            if not (isinstance(node[key], dict | list) and node[key] and random.random() < 0.85):
                break
            node = node[key]
        node[key] = junk[random.integers(len(junk))]
        joblib.dump(stored, "m.joblib")
        with contextlib.suppress(FormatError):
            assert np.isfinite(scores(actionrec.load_model("m.joblib"), table.clips[0].rows)).all()


def test_a_feature_file_with_any_array_spoilt_is_refused(features_file):
    original = dict(np.load(features_file))
    for name, array in original.items():
        for spoilt in (None, np.array("x"), array[1:] if array.ndim else np.zeros(2), np.array([{}])):
            file = io.BytesIO()
            np.savez(file, **{k: v for k, v in (original | {name: spoilt}).items() if v is not None})
            Path("f.npz").write_bytes(file.getvalue())
            with pytest.raises(FormatError, match="extract"):
                actionrec.load_features("f.npz")
