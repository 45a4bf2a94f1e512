import csv
import io
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from shadow import Shadow
from support import ROOT, encode, perform, records, run, spawn, with_clips

import actionrec
from actionrec.cli.main import cli

NASTY = "=1+1 <b>&--> \x1b[31m $x^$ Ж"


def test_the_four_steps_with_their_defaults(own_clips):
    own_clips.rename("data")
    assert run("extract", "--person", r"figure\d", "--features", "paper").exit_code == 0
    assert (
        run("train", "--model", "spode", "--bins", "0", "--parent", "31").stdout
        == "super-parent: 31 (column 1)\n"
    )
    assert "cross-validation" in run("train", "--model", "spode").stdout
    evaluated = run("evaluate", "--model", "nb", "--model", "spode").stdout
    assert "(4 people)" in evaluated
    assert "Confusion matrix of spode" in evaluated
    predicted = run("predict", "data/handwaving/figure1.mp4")
    assert predicted.stdout.split("\t")[:2] == ["data/handwaving/figure1.mp4", "handwaving"]
    assert predicted.stderr == "using the model ./model.joblib\n"
    assert "super parent" in run("info", "model.joblib").stdout
    assert json.loads(run("info", "features.npz", "--format", "json").stdout)["clips"] == 20


def test_predict_falls_back_on_the_bundled_model_and_nobody_is_null(networks):
    encode("empty.avi", 20 * [Shadow(1).scene])
    result = run("predict", "./empty.avi", "--format", "json")
    assert records(result.stdout) == [
        {"path": "./empty.avi", "label": None, "confidence": 0, "scores": {}, "model": "bundled"}
    ]
    assert "bundled" in result.stderr
    assert run("-q", "predict", "empty.avi").stderr == run("predict", "-q", "empty.avi").stderr == ""


@pytest.mark.parametrize(
    "arguments",
    [
        "predict",
        "predict a b --format vtt",
        "predict a --start 5 --end 2",
        "predict a --start nan",
        "predict a --annotate out.gif",
        "predict a --start 1:75",
        "predict a --fps 0",
        "extract --fps nan",
        "extract --class-level -1",
        "inspect a --start 1:05 --end 60",
        "extract --step 0",
        "extract --blur 7",
        "extract --features paper --blur 4",
        "extract --person (",
        "train --alpha 0",
        "train --bins 1",
        "train -o mine.npz",
        "train --model nb --parent 3",
        "evaluate -m m --model nb",
    ],
)
def test_wrong_usage_exits_2(arguments):
    assert run(*arguments.split()).exit_code == 2


@pytest.mark.parametrize(
    "arguments", ["extract", "train", "evaluate", "info x", "inspect x", "explain x", "predict -m x x"]
)
def test_a_missing_input_is_one_line_and_exits_1(arguments):
    result = run("-q", *arguments.split())
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)


def test_help_has_examples_and_loads_no_heavy_library():
    assert all("Examples:" in run(name, "--help").stdout for name in cli.commands)
    assert run("--version").stdout == f"actionrec {actionrec.__version__}\n"
    code = "import sys, actionrec.cli.main; assert not {'numpy', 'cv2', 'av', 'logging'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_shell_completion():
    asked = {
        "_ACTIONREC_COMPLETE": "bash_complete",
        "COMP_WORDS": "actionrec train --model s",
        "COMP_CWORD": "3",
    }
    assert spawn(env=os.environ | asked, text=True).stdout == "plain,spode\n"


def test_evaluate_as_json_and_csv(features_file):
    found = json.loads(run("evaluate", features_file, "--model", "all", "--format", "json").stdout)
    assert [(result["model"], result["videos"]["total"]) for result in found["results"]][:2] == [
        ("nb", 20),
        ("gaussian", 20),
    ]
    (row,) = csv.DictReader(io.StringIO(run("evaluate", features_file, "--format", "csv").stdout))
    assert (row["model"], row["videos_right"], row["boxing_recall"]) == ("gaussian", "20", "1.0")


@pytest.fixture(scope="module")
def nasty(table, tmp_path_factory):
    """A folder with features and a model, in which boxing has a hostile name and one clip is mislabelled."""
    folder = tmp_path_factory.mktemp("nasty")
    named = with_clips(
        table, lambda c: replace(c, label=NASTY, person=NASTY + c.person) if c.label == "boxing" else c
    )
    actionrec.save_model(actionrec.train(named), folder / "model.joblib")
    wrong = replace(named.clips[0], clip=replace(named.clips[0].clip, label="walking"))
    actionrec.save_features(replace(named, clips=[wrong, *named.clips[1:]]), folder / "features.npz")
    encode(folder / "a.avi", perform("boxing")).rename(folder / "@\n\x1b.avi")
    return folder


def test_labels_and_paths_stay_text(nasty):
    shutil.copytree(nasty, ".", dirs_exist_ok=True)
    video = "@\n\x1b.avi"
    actionrec.save_features(actionrec.load_features("features.npz"), "table.csv")
    sheets = [run("predict", video, "--format", "csv").stdout, run("evaluate", "--format", "csv").stdout]
    for sheet in [*sheets, Path("table.csv").read_text()]:
        cells = [cell for row in csv.reader(io.StringIO(sheet)) for cell in row]
        assert any(cell.startswith("'=1+1") for cell in cells)
        assert not any(cell.startswith(("=", "@")) for cell in cells)
    for command in (
        ["predict", video],
        ["explain", video, "-o", "a.png"],
        ["evaluate"],
        ["info", "model.joblib"],
    ):
        output = run(*command).output
        assert "\x1b" not in output
        assert "\\x1b[31m" in output
    subtitles = run("predict", video, "--format", "vtt").stdout
    assert subtitles.startswith("WEBVTT\n\n00:00:00.000 --> 00:00:02.400\n=1+1 &lt;b&gt;&amp;--&gt;")
    assert records(run("predict", video, "--format", "json").stdout)[0]["label"] == NASTY


def test_the_report_is_self_contained_and_escaped(nasty):
    assert run("evaluate", nasty / "features.npz", "--report", "r.html").exit_code == 0
    page, tags = Path("r.html").read_text(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    sources = [attributes["src"] for _, attributes in tags if "src" in attributes]
    assert sources
    assert all(source.startswith("data:image/jpeg") for source in sources)
    assert not {"script", "link"} & {tag for tag, _ in tags}
    assert "&lt;b&gt;&amp;" in page
    assert "<b>&" not in page


def test_annotation_draws_on_h264_of_the_same_length(nasty):
    frames = perform("boxing", size=(321, 243))
    result = run("predict", encode("a.avi", frames), "-m", nasty / "model.joblib", "--annotate", "out.mp4")
    assert result.exit_code == 0
    with av.open("out.mp4") as container:
        stream = container.streams.video[0]
        codec = stream.codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 322, 244)
        drawn = [(frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode(stream)]
    assert [time for time, _ in drawn] == pytest.approx(np.arange(60) / 25)
    coloured = np.ptp(drawn[30][1], axis=2) > 60
    assert coloured[-3].mean() > 0.9  # the strip
    assert coloured[120].any()  # the box


@pytest.mark.parametrize("features", ["motion", "paper"])
@pytest.mark.parametrize("shows", ["a person", "a still", "nobody"])
def test_inspect_draws_a_row_for_each_key_frame(features, shows):
    frames = {
        "a person": perform("boxing"),
        "a still": perform("boxing")[:1],
        "nobody": 30 * [Shadow(1).scene],
    }[shows]
    assert run("inspect", encode("a.avi", frames), "--features", features, "--count", 2).exit_code == 0
    with Image.open("sheet.png") as sheet:
        assert sheet.height == pytest.approx(225 if shows == "a still" else 380, abs=1)


def test_the_batch_example(model_file):
    Path("in/day 1").mkdir(parents=True)
    encode("in/day 1/a.avi", perform("boxing"))
    Path("in/bad.avi").touch()
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(
        [ROOT / "scripts/sort_by_action.sh", "in", "out", model_file], env=os.environ | path
    )
    assert result.returncode == 1
    assert Path("out/boxing/day 1/a.avi").samefile("in/day 1/a.avi")
