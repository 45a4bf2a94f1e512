"""An output replaces only its own kind, and says how it was reached."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image
from shadow import Shadow
from support import COMMAND, MOTION, V1, encode, extract, perform, records, run, with_clips

import actionrec
from actionrec import marks
from actionrec.errors import OutputError
from actionrec.features.journal import Journal

WRITERS = {
    "out.npz": "extract clips/boxing --features paper -j 1 -o",
    "out.csv": "extract clips/boxing --features paper -j 1 -o",
    "out.joblib": "train f.npz -o",
    "out.html": "evaluate f.npz --report",
    "out.mp4": "predict clips/boxing/figure1.mp4 -m m.joblib --annotate",
    "why.png": "explain clips/boxing/figure1.mp4 -m m.joblib -o",
    **{
        f"out.{s}": "inspect clips/boxing/figure1.mp4 --features motion --count 1 -o"
        for s in ("png", "jpg", "svg", "pdf")
    },
}


@pytest.mark.parametrize("output", WRITERS)
def test_an_output_replaces_only_its_own_kind(own_clips, features_file, model_file, output):
    shutil.copy(model_file, "m.joblib")
    shutil.copy(features_file, "f.npz")
    command = [*WRITERS[output].split(), output]
    Path(output).write_text("path,label\nmine.mp4,boxing\n")
    refused = run(*command)
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "--force" in refused.stderr
    assert Path(output).read_text() == "path,label\nmine.mp4,boxing\n"
    assert run(*command, "--force").exit_code == 0
    assert run(*command).exit_code == 0
    assert marks.is_our_drawing(output) == (command[0] in ("predict", "explain", "inspect"))


def test_a_glob_after_annotate_loses_no_video(clips, model_file):
    shutil.copy(model_file, ".")
    for name in ("y1.mp4", "y2.mp4"):
        shutil.copy(clips / "boxing/figure1.mp4", name)
    assert not marks.is_our_drawing("y1.mp4")
    assert run("predict", "y2.mp4", "--annotate", "y0.mp4").exit_code == 0
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run("predict", "--annotate", "y1.mp4", "y2.mp4").exit_code == 1
    assert run("predict", "--annotate", "y0.mp4", "y1.mp4").exit_code == 1  # it shows y2.mp4
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_api_replaces_empty_files_and_those_of_version_1(table, model, clips):
    Path("empty").touch()
    actionrec.save_model(model, "empty")
    features = shutil.copy(V1 / "full.npz", ".")
    trained = shutil.copy(V1 / "nb.joblib", ".")
    actionrec.save_features(table, features)
    actionrec.save_model(model, trained)
    for mistake in (
        lambda: actionrec.save_model(model, features),
        lambda: actionrec.save_features(table, trained),
        lambda: extract(clips, trained),
    ):
        with pytest.raises(OutputError, match="--force"):
            mistake()
    actionrec.save_model(model, features, force=True)
    assert actionrec.load_model(features).labels == model.labels


@pytest.mark.parametrize("journal", [b"", b"not a database, though long enough to have a header" * 9])
def test_a_second_run_on_one_output_is_refused_and_spares_the_first(clips, journal):
    Path(".f.npz.partial").write_bytes(journal)
    Path("link.npz").symlink_to("f.npz")
    with pytest.raises(KeyboardInterrupt), Journal("f.npz") as first:
        first.add("stamp", (b"rows", "content", None))
        second = subprocess.run(
            [*COMMAND, "extract", *MOTION, clips, "-o", "link.npz"], capture_output=True, text=True
        )
        raise KeyboardInterrupt
    assert second.returncode == 1
    assert "another run is writing link.npz" in second.stderr
    with Journal("f.npz") as resumed:
        assert resumed.earlier == {"stamp": (b"rows", "content", None)}


@pytest.mark.parametrize("output", ["f.npz", "f.csv"])
def test_extract_tells_of_clips_that_the_new_table_lacks(own_clips, output):
    options = "--features", "paper", "-o", output
    assert "lack" not in run("extract", "clips/boxing", *options).stderr
    assert "lack" not in run("extract", own_clips / "boxing", "clips/walking", *options).stderr
    assert (
        f"{output} holds 4 clips that the new table will lack"
        in run("extract", "clips/walking", *options).stderr
    )


@pytest.mark.parametrize("copies", [1, 2])
def test_segments_of_nobody_leave_a_record(model_file, copies):
    shutil.copy(model_file, ".")
    inputs = copies * [encode("empty.avi", 20 * [Shadow(1).scene])]
    nothing = {"path": "empty.avi", "start": None, "end": None, "label": None, "confidence": 0}
    found = records(run("predict", *inputs, "--segments", "--format", "json").stdout)
    assert found == copies * [nothing | {"model": "./model.joblib"}]
    lines = run("predict", *inputs, "--segments", "--format", "csv").stdout.splitlines()
    assert lines[1:] == copies * ["empty.avi,,,,0,"]


def test_json_names_the_model_and_bundled_can_be_asked_for(demo):
    Path("model.joblib").write_text("damaged")
    video = demo / "new/handwaving/figure5.mp4"
    assert run("predict", video).exit_code == 1
    for command in ("predict", "explain"):
        assert (
            json.loads(run(command, video, "-m", "bundled", "--format", "json").stdout)["model"] == "bundled"
        )


def test_a_report_holds_no_absolute_path(table, clips):
    first = table.clips[0].clip
    actionrec.save_features(
        with_clips(table, lambda c: replace(c, label="walking") if c == first else c), "f.npz"
    )
    assert run("evaluate", "f.npz", "--report", "r.html").exit_code == 0
    assert "<small>boxing/figure1.mp4</small>" in Path("r.html").read_text()
    assert str(clips.parent) not in Path("r.html").read_text()


def test_times_may_be_written_as_on_a_clock(model_file):
    video = encode("a.avi", perform("boxing", 4))
    span = "--start", "0:01", "--end", "0:00:03"
    assert run("predict", video, "-m", model_file, "--segments", *span).stdout.split()[1:3] == [
        "1.00",
        "3.00",
    ]
    assert run("inspect", *MOTION, video, "--count", 1, *span).exit_code == 0
    assert run("inspect", *MOTION, video, "--start", "1:05").exit_code == 1


@pytest.fixture
def frames():
    folder = Path("raw/boxing/take")
    folder.mkdir(parents=True)
    for number, gray in enumerate(perform("boxing", 4, rate=10)):
        Image.fromarray(gray).save(folder / f"img_{number:05}.png")
    return folder


def test_an_assumed_rate_is_told_and_fps_replaces_it(frames, model_file):
    for command in (["predict"], ["predict", "--segments"], ["explain"]):
        result = run(*command, frames, "-m", model_file, "--format", "json")
        assert records(result.stdout)[0]["assumed_fps"] == 25
        assert "25 frames a second is assumed" in result.stderr
    result = run("predict", frames, "-m", model_file, "--format", "json", "--segments", "--fps", 10)
    last = records(result.stdout)[-1]
    assert (last["end"], "assumed_fps" in last) == (4, False)
    assert "assumed" not in result.stderr


def test_extract_tells_of_an_assumed_rate_once(frames):
    shutil.copytree(frames, "raw/boxing/take2")
    said = run("extract", *MOTION, "raw", "--class-level", 1, "-j", 1).stderr
    assert (said.count("is assumed"), "take (and 1 more clip)" in said) == (1, True)


def test_a_folder_of_frames_is_extracted_anew_for_another_rate_or_a_changed_frame(frames):
    (assumed,) = extract("raw", "f.npz", class_level=1).clips
    (given,) = extract("raw", "f.npz", class_level=1, fps=10).clips
    assert ("is assumed" in assumed.warning, given.warning) == (True, None)
    assert assumed.rows["time"].max() < 1.6 < 3 < given.rows["time"].max()
    Image.new("L", (160, 120)).save(frames / "img_00000.png")
    (changed,) = extract("raw", "f.npz", class_level=1, fps=10).clips
    assert changed.stamp != given.stamp
    assert changed.content != given.content == assumed.content
