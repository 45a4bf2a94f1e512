"""Files of format version 1 give what the release that wrote them gave, with no weights and no connection.

Never remake these fixtures: they stand for users' files.
"""

import json
import shutil

import numpy as np
import pytest
from support import V1, records, run, watched

import actionrec
from actionrec.settings import CLASSIFIERS

EXPECTED, VERDICTS = (json.loads((V1 / name).read_text()) for name in ("expected.json", "verdicts.json"))
NAMES = {"full": "motion", "paper": "paper"}  # of the features, then and now


@pytest.fixture(autouse=True)
def among_the_files(offline):
    shutil.copytree(V1, ".", dirs_exist_ok=True)
    yield
    assert list(offline.iterdir()) == []


@pytest.mark.parametrize("features", NAMES)
def test_pixels_give_the_same_rows(features):
    table, frozen = actionrec.extract("clips", features=NAMES[features], jobs=1), np.load("rows.npz")
    assert len(table.clips) == 5
    for entry in table.clips:
        then = frozen[f"{features} {entry.clip.path}"]
        assert len(entry.rows) == len(then) > 0
        for name in then.dtype.names:
            # Flow is stored in 11 bits, the last of which differs between processors.
            tolerance = {"rtol": 2e-3, "atol": 1e-5} if name == "motion" else {"rtol": 1e-6}
            np.testing.assert_allclose(entry.rows[name], then[name], err_msg=name, **tolerance)


@pytest.mark.parametrize("name", VERDICTS)
def test_models_give_the_same_verdicts_segments_and_deltas(name):
    model = actionrec.load_model(name)
    assert len(VERDICTS[name]) == 5
    for path, then in VERDICTS[name].items():
        (now,) = actionrec.predict(path, model, segments=True)
        assert (now.label, list(now.scores)) == (then["label"], list(then["scores"]))
        assert now.confidence == pytest.approx(then["confidence"], abs=1e-5)
        assert now.scores == pytest.approx(then["scores"], abs=1e-5)
        assert actionrec.explain(path, model).delta == pytest.approx(then["delta"], rel=1e-3)
        if len(then["segments"]) == 1:  # the one change: a lone segment now has the file's verdict
            then["segments"][0] |= {"label": now.label, "confidence": now.confidence}
        assert len(now.segments) == len(then["segments"])
        for segment, fields in zip(now.segments, then["segments"], strict=True):
            assert {field: getattr(segment, field) for field in fields} == pytest.approx(fields, abs=1e-5)


@pytest.mark.parametrize("name", EXPECTED)
def test_models_give_the_same_scores_on_their_tables(name):
    then = EXPECTED[name]
    table, model = actionrec.load_features(then["features"]), actionrec.load_model(name)
    assert (table.row_count, table.labels, table.people) == (then["rows"], list(model.labels), then["people"])
    rows = table.clips[0].rows
    scores = model.head_for(rows["moving"][0]).evidence(rows).scores
    np.testing.assert_allclose(scores[0], then["scores"], rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("features", NAMES)
def test_tables_open_whole_and_lose_nothing_when_saved_again(features):
    table = actionrec.load_features(f"{features}.npz")
    assert table.settings.features == NAMES[features]
    actionrec.save_features(table, "again.npz")
    then, now = np.load(f"{features}.npz"), np.load("again.npz")
    for name in set(then) - {"version", "settings", "clips"}:
        np.testing.assert_array_equal(now[name], then[name], err_msg=name, strict=True)
    for old, new in zip(*(json.loads(file["clips"].item()) for file in (then, now)), strict=True):
        assert old.pop("clip").items() <= new["clip"].items()
        assert old.items() <= new.items()


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("features", NAMES)
def test_tables_train(features, classifier):
    assert run("train", f"{features}.npz", "--model", classifier).exit_code == 0
    assert run("predict", "clips/boxing.mp4").stdout.split("\t")[1] == "boxing"


@pytest.mark.parametrize("name", VERDICTS)
def test_a_model_that_is_saved_again_answers_the_same(name):
    actionrec.save_model(actionrec.load_model(name), "again.joblib")
    assert actionrec.predict("clips/joined.mp4", "again.joblib") == actionrec.predict(
        "clips/joined.mp4", name
    )


def test_every_command_takes_them_and_reaches_for_nothing():
    commands = [
        "info full.npz",
        "info default.joblib",
        "evaluate paper.npz",
        "train full.npz",
        "explain clips/boxing.mp4 -m default.joblib -o why.png",
        "predict clips/joined.mp4 -m default.joblib --annotate out.mp4 --format json",
    ]
    output, reached, modules = watched(*commands)
    assert records(output.splitlines()[-1])[0]["label"] == "boxing"
    assert (reached, modules & {"openvino", "requests"}) == ([], set())
