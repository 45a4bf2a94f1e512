"""Long recordings: filtering, summing, counting, cutting, and the files that a prediction writes."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from shadow import Shadow
from support import COMMAND, MOTION, encode, extract, frames_of, perform, records, rows_in, run, with_clips

import actionrec
from actionrec import marks
from actionrec.demo.actor import Actor
from actionrec.demo.clips import act, film
from actionrec.report.annotate import Painter


@pytest.fixture
def long(model_file):
    """Boxing, waving and boxing again, four seconds each, with the model beside it."""
    shutil.copy(model_file, ".")
    return encode(
        "long.mp4", perform("boxing", 4) + perform("handwaving", 4) + perform("boxing", 4), "libx264"
    )


@pytest.fixture
def two(model_file):
    """A folder of a video and a photo of one name, with the model beside it."""
    shutil.copy(model_file, ".")
    Path("in").mkdir()
    encode("in/a.avi", perform("boxing"))
    Image.fromarray(perform("handwaving")[0]).save("in/a.png")
    return "in"


def predict(*arguments):
    result = run("predict", *arguments, "--format", "json")
    assert result.exit_code == 0, result.stderr
    return records(result.stdout)


def test_only_and_min_confidence_filter_segments(long, model):
    every = predict(long, "--segments")
    assert [record["label"] for record in every] == ["boxing", "handwaving", "boxing"]
    assert predict(long, "--segments", "--only", "boxing") == every[::2]
    assert predict(long, "--segments", "--only", "boxing", "--only", "handwaving") == every
    assert predict(long, "--segments", "--only", "running") == []
    best = max(record["confidence"] for record in every)
    sure = [record for record in every if record["confidence"] == best]
    assert predict(long, "--segments", "--min-confidence", best) == sure != every
    assert [segment.label for segment in actionrec.segments(long, model, only="handwaving")] == ["handwaving"]


def test_filters_drop_files_but_never_errors(two, model):
    Path("in/bad.avi").touch()
    result = run("predict", two, "--only", "boxing", "--format", "csv", "-j", 1)
    assert [(row["path"], row["label"]) for row in rows_in(result.stdout)] == [
        ("in/a.avi", "boxing"),
        ("in/bad.avi", ""),
    ]
    assert [p.path for p in actionrec.predict(two, model, min_confidence=1, jobs=1)] == ["in/bad.avi"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("long.mp4 --only boxng", "it knows boxing"),
        ("long.mp4 --min-confidence 90", "from 0 to 1"),
        ("long.mp4 --min-confidence nan", "from 0 to 1"),
        ("long.mp4 --summary --count", "--summary takes no"),
        ("long.mp4 model.joblib --annotate a.mp4", "give a folder"),
        ("long.mp4 model.joblib --live --annotate out/", "one input"),
        ("long.mp4 --tracks a.json --annotate out/", "must end in"),
        ("- --cut out", "need a file"),
    ],
)
def test_wrong_usage_names_its_cause_and_makes_nothing(long, arguments, cause):
    result = run("predict", *arguments.split())
    assert (result.exit_code, cause in result.stderr) == (2, True)
    assert sorted(path.name for path in Path().iterdir()) == ["long.mp4", "model.joblib"]


@pytest.mark.parametrize("option", ["--count", "--everyone", "--tracks=out/"])
def test_what_needs_joints_is_refused_for_a_motion_model(long, option):
    result = run("predict", long, option)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "--features full or body" in result.stderr
    assert not Path("out").exists()


def test_a_summary_sums_each_file_and_all(long):
    encode("short.avi", perform("handwaving", 4) + 100 * [Shadow(7).scene])
    found = {
        (r["path"], r["label"]): (r["seconds"], r["share"], r["bouts"])
        for r in predict(long, "short.avi", "--summary")
    }
    expected = {
        ("long.mp4", "boxing"): (8, 8 / 12, 2),
        ("long.mp4", "handwaving"): (4, 4 / 12, 1),
        ("short.avi", "handwaving"): (4, 4 / 8, 1),
        (None, "boxing"): (8, 8 / 20, 2),
        (None, "handwaving"): (8, 8 / 20, 2),
    }
    assert found == {key: pytest.approx(value, rel=0.25) for key, value in expected.items()}
    assert run("predict", long, "--summary", "--only", "boxing").stdout.splitlines()[-1].endswith("2 bouts")
    assert [
        row["label"] for row in rows_in(run("predict", long, "--summary", "--format", "csv").stdout)
    ] == 2 * ["boxing", "handwaving"]


def test_a_summary_records_a_failing_file_and_names_the_model(long):
    Path("bad.avi").touch()
    command = "predict", long, "bad.avi", "--summary", "-j", 1, "--format"
    result = run(*command, "json")
    found = records(result.stdout)
    assert (result.exit_code, {record["model"] for record in found}) == (1, {"./model.joblib"})
    for rows in (found, rows_in(run(*command, "csv").stdout)):
        assert [row["path"] for row in rows if row.get("error")] == ["bad.avi"]
    assert sum(record["share"] for record in found if record["path"] is None) == pytest.approx(1, abs=0.05)


def test_cut_clips_and_the_csv_both_feed_back(long):
    Path("list.csv").write_text(run("predict", long, "--cut", "cut", "--format", "csv").stdout)
    rows = rows_in(Path("list.csv").read_text())
    assert len(rows) == len(list(Path("cut").glob("*/*"))) == 3
    for row in rows:
        start, end = float(row["start"]), float(row["end"])
        clip = Path("cut", row["label"], f"long_{start:.2f}.mp4")
        assert len(frames_of(clip)) == pytest.approx(25 * (end - start), abs=1)
    for source in ("cut", "list.csv"):
        assert run("extract", source, *MOTION, "-j", 1).exit_code == run("train", "-o", "m").exit_code == 0
        assert actionrec.load_model("m").clip_counts == (2, 1)
        assert [r["label"] for r in predict(long, "-m", "m", "--segments")] == [row["label"] for row in rows]


def test_cutting_keeps_to_the_filter_and_replaces_only_its_own_clips(long):
    command = "predict", long, "--cut", "cut", "--only", "handwaving"
    assert run(*command).exit_code == run(*command).exit_code == 0
    (clip,) = Path("cut").glob("*/*")
    clip.write_text("mine")
    refused = run(*command)
    assert (refused.exit_code, clip.read_text(), "--force" in refused.stderr) == (1, "mine", True)
    assert run(*command, "--force").exit_code == 0
    assert extract("cut").labels == ["handwaving"]


def test_folders_get_a_file_for_each_input_and_lose_none_of_the_users(two):
    command = "predict", two, "--annotate", "out", "-o", "out", "-j", 1
    assert run(*command).exit_code == run(*command).exit_code == 0
    names = ["a_avi.mp4", "a_avi.vtt", "a_png.jpg", "a_png.vtt"]
    assert sorted(path.name for path in Path("out").iterdir()) == names
    assert "\nboxing (" in Path("out/a_avi.vtt").read_text()
    for name in names:
        Path("out", name).write_text("mine")
        refused = run(*command)
        assert (refused.exit_code, refused.stdout, Path("out", name).read_text()) == (1, "", "mine")
        Path("out", name).unlink()


def test_an_animated_png_is_drawn_and_cut_as_a_video(model):
    first, *rest = map(Image.fromarray, perform("boxing"))
    first.save("a.png", save_all=True, append_images=rest, duration=40)
    actionrec.predict("a.png", model, annotate="out", cut="out")
    assert sorted(map(str, Path("out").rglob("*.mp4"))) == ["out/a.mp4", "out/boxing/a_0.00.mp4"]


def test_drawing_beside_the_inputs_replaces_none_of_them(long):
    before = long.read_bytes()
    result = run("predict", long, "--annotate", ".", "--force")
    assert (result.exit_code, "also an input" in result.stderr, long.read_bytes()) == (1, True, before)


def test_webvtt_in_a_file_is_what_is_printed(long):
    printed = run("predict", long, "--format", "vtt").stdout
    assert printed.count("-->") == 3
    assert run("predict", long, "--format", "vtt", "-o", "a.vtt").stdout == ""
    assert Path("a.vtt").read_text().replace(f"\nNOTE {marks.SUBTITLES.of(long).mark}\n\n", "\n") == printed
    Path("b.vtt").write_text(printed)
    assert run("predict", long, "-o", "b.vtt").exit_code == 1


def test_live_tells_each_action_as_it_begins_and_files_get_each_once(long, model):
    found = predict(long, "--live")
    closed = [record for record in found if record["end"] is not None]
    assert [record["label"] for record in closed] == ["boxing", "handwaving", "boxing"]
    for record in closed:
        begun = [(r["start"], r["label"]) for r in found[: found.index(record)] if r["end"] is None]
        assert (record["start"], record["label"]) in begun
    actionrec.predict(long, model, live=True, subtitles="a.vtt", cut="cut")
    assert Path("a.vtt").read_text().count("-->") == len(list(Path("cut").glob("*/*"))) == 3


def test_live_answers_while_the_action_goes_on(demo, with_body_model):
    data = encode("stream", list(act(Actor(7), {"handwaving": 3})), format="nut").read_bytes()
    command = [*COMMAND, "predict", "-q", "-", "--live", "--closed-set", "--format", "json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(data)
        process.stdin.flush()
        (first,) = records(process.stdout.readline())
        last = records(process.communicate()[0])[-1]
    assert (first["start"], first["end"], last["label"], last["end"]) == (0, None, "handwaving", 3)


def test_short_actions_that_run_into_each_other_are_not_unknown(body_model):
    actions = {"boxing": 1.6, "handwaving": 2.6, "handclapping": 1.6}
    film(Path("a.mp4"), act(Actor(7), actions))
    assert [segment.label for segment in actionrec.segments("a.mp4", body_model)] == list(actions)


def test_count_gives_repetitions_and_null_where_nothing_repeats(with_body_model):
    film(Path("waves.mp4"), act(Actor(7), {"handwaving": 7.2}))  # 0.7 a second, at a tempo near 1
    film(Path("still.mp4"), 50 * [Actor(7).frame("handwaving", 0)])
    for options in ([], ["--segments"]):
        (waves,), (still,) = (predict(name, "--count", *options) for name in ("waves.mp4", "still.mp4"))
        assert (waves["repetitions"], still["repetitions"]) == (pytest.approx(5, abs=1), None)
    assert run("predict", "waves.mp4", "--count").stdout.split()[-1] == str(waves["repetitions"])


@pytest.fixture
def painted(monkeypatch):
    """The segments that annotation draws."""
    drawn, start = [], Painter.__init__

    def spy(self, labels, trail, segments, span):
        drawn[:] = segments
        start(self, labels, trail, segments, span)

    monkeypatch.setattr(Painter, "__init__", spy)
    return drawn


@pytest.mark.parametrize("action", ["boxing", "walking"])
def test_text_segments_and_drawing_agree_on_known_and_unknown(table, painted, action):
    still = with_clips(table, lambda clip: clip.label not in ("walking", "running") and clip)
    actionrec.save_model(actionrec.train(still), "model.joblib")
    video, label = encode("a.avi", perform(action)), action.replace("walking", "unknown")
    (whole,), (part,) = predict(video, "--annotate", "out.mp4"), predict(video, "--segments")
    verdict = pytest.approx((label, whole["confidence"], whole.get("reason")))
    assert (part["label"], part["confidence"], part.get("reason")) == verdict
    assert [(segment.label, segment.confidence, segment.reason) for segment in painted] == [verdict]
    text = run("predict", video)
    assert text.stdout == f"a.avi\t{label}\t{whole['confidence']:.2f}\n"
    assert ("reason" in whole) == ("the nearest action" in text.stderr) == (label == "unknown")


def test_without_segments_the_drawing_shows_the_files_one_verdict(long, painted):
    (whole,) = predict(long, "--annotate", "out.mp4")
    assert {(segment.label, segment.confidence) for segment in painted} == {
        (whole["label"], whole["confidence"])
    }
    parts = predict(long, "--annotate", "out.mp4", "--segments")
    assert [segment.label for segment in painted] == [part["label"] for part in parts]


@pytest.mark.parametrize("option", ["--only=running", "--min-confidence=1"])
def test_a_verdict_that_is_filtered_out_is_not_drawn(long, painted, option):
    assert predict(long, "--annotate", "out.mp4", option) == painted == []
    assert len(frames_of("out.mp4")) == len(frames_of(long))


@pytest.mark.parametrize("name", ["empty.mp4", "noise.png"])
def test_with_default_features_nobody_is_nobody_in_every_form(demo, name):
    shutil.copy(demo / "model.joblib", ".")
    film(Path("empty.mp4"), 15 * [Actor(7).scene])
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)).save("noise.png")
    assert run("predict", name, "--annotate", "out/").stdout == f"{name}\t(nobody)\t0.00\n"
    assert [record["label"] for record in predict(name, "--segments", "--cut", "out")] == [None]
    assert len(list(Path("out").rglob("*"))) == 1
    assert "nobody was found" in run("explain", name).stderr
    assert run("inspect", name, "--count", 1).exit_code == 0
