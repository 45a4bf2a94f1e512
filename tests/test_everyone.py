"""Several people at once: a boxer on the left of the picture, and a waver on the right."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import encode, frames_of, records, rows_in, run, spawn

import actionrec
from actionrec.demo.actor import Actor
from actionrec.demo.clips import act, film
from actionrec.people.skeleton import JOINTS
from actionrec.recognizer.records import Segment
from actionrec.report.annotate import Painter

SECONDS, HALF = 2, (320, 360)
ACTIONS = ["boxing", "handwaving"]  # from left to right


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pair")
    boxer, waver = Actor(5, HALF), Actor(7, HALF)
    waver.scene = boxer.scene
    halves = act(boxer, {"boxing": SECONDS}), act(waver, {"handwaving": SECONDS})
    frames = [np.hstack(pair) for pair in zip(*halves, strict=True)]
    film(folder / "pair.mp4", frames)
    encode(folder / "pair.nut", frames)
    Image.fromarray(frames[10]).save(folder / "pair.png")
    return folder


@pytest.fixture(autouse=True)
def beside_the_model(staged, with_body_model):
    shutil.copytree(staged, ".", dirs_exist_ok=True)


@pytest.fixture(scope="module")
def people(staged, body_model):
    """From left to right."""
    (found,) = actionrec.predict(staged / "pair.mp4", body_model, everyone=True)
    assert not found.others
    return sorted(found.people, key=lambda person: person.box)


def everyone(*arguments):
    result = run("predict", *arguments, "--everyone")
    assert result.exit_code == 0, result.stderr
    return result.stdout


def test_each_person_has_a_record(people):
    assert [person.label for person in people] == ACTIONS
    assert sorted(person.track for person in people) == [1, 2]
    assert [(person.start, person.end) for person in people] == 2 * [pytest.approx((0, SECONDS))]
    for side, person in enumerate(people):
        x, y, width, height = person.box
        assert side / 2 < x < x + width < (side + 1) / 2
        assert y + height == pytest.approx(0.92, abs=0.05)


def test_every_format_carries_the_track(people):
    expected = sorted((person.track, person.label) for person in people)
    found = records(everyone("pair.mp4", "--format", "json", "--count"))
    assert [(record["track"], record["label"]) for record in found] == expected
    assert all({"start", "end", "box", "scores", "repetitions"} <= record.keys() for record in found)
    lines = [line.split("\t") for line in everyone("pair.mp4", "--segments").splitlines()]
    assert sorted((int(line[1]), line[4]) for line in lines) == expected
    cues = everyone("pair.mp4", "--format", "vtt")
    assert all(f"00:00:00.000 --> 00:00:02.000\n{track}: {label} (" in cues for track, label in expected)


def test_filters_and_summaries_are_by_person(people):
    (line,) = everyone("pair.mp4", "--only", "handwaving", "--annotate", "a.png").splitlines()
    assert line.split("\t")[1] == str(people[1].track)
    totals = records(everyone("pair.mp4", "--summary", "--format", "json"))[-2:]
    assert sorted((total["label"], total["share"]) for total in totals) == [(label, 1) for label in ACTIONS]


def test_without_everyone_there_is_one_record_with_a_box_and_a_note(people, demo):
    result = run("predict", "pair.mp4", "--format", "json")
    (record,) = records(result.stdout)
    (same,) = (person for person in people if person.label == record["label"])
    assert record["box"] == pytest.approx(same.box, abs=0.04)
    assert (record["others"], "--everyone" in result.stderr) == (True, True)
    assert "--everyone" not in run("predict", demo / "new/boxing/figure5.mp4").stderr


def test_a_stream_and_a_photo(people):
    result = spawn("predict", "-", "--everyone", "--format", "json", input=Path("pair.nut").read_bytes())
    assert [r["label"] for r in sorted(records(result.stdout), key=lambda r: r["box"])] == ACTIONS
    found = records(
        everyone("pair.png", "--format", "json", "--closed-set", "--tracks", "a.txt", "--annotate", "a.jpg")
    )
    assert [r["label"] for r in sorted(found, key=lambda r: r["box"])] == ACTIONS
    assert np.loadtxt("a.txt", delimiter=",")[:, :2].tolist() == [[1, 1], [1, 2]]


def test_tracks_hold_every_frames_boxes_and_each_person_is_drawn_in_their_colour(people):
    assert run("predict", "pair.mp4", "--tracks", "a.txt", "--annotate", "a.mp4").exit_code == 0
    lines = np.loadtxt("a.txt", delimiter=",")
    assert lines[:, :2].tolist() == [[frame, track] for frame in range(1, 51) for track in (1, 2)]
    for person in people:
        pixels = np.median(lines[lines[:, 1] == person.track, 2:6], axis=0)
        assert pixels / (640, 360, 640, 360) == pytest.approx(person.box, abs=0.04)
    drawn, plain = (frames_of(name)[25][:330].astype(int) for name in ("a.mp4", "pair.mp4"))
    changed = np.abs(drawn - plain).max(axis=2) > 40
    left, right = (np.median(drawn[:, half][changed[:, half]], axis=0) for half in np.s_[:320, 320:])
    assert np.abs(left - right).max() > 60


@pytest.mark.parametrize("y", [0, 0.5])
def test_the_captions_of_people_who_overlap_cover_no_other(y):
    class Together:
        def at(self, track, time):
            return np.array([0.3, y, 0, 0]), np.zeros((len(JOINTS), 3))

    def rows_painted(count):
        segments = [Segment(0, 1, "walking", 1, track=track) for track in range(1, count + 1)]
        drawn = Painter(["walking"], Together(), segments, (0, 0)).paint(np.zeros((360, 640, 3), np.uint8), 0)
        return drawn[:, 200:].any(axis=(1, 2)).sum()

    assert rows_painted(3) == 3 * rows_painted(1) > 0


def test_tracks_replace_only_tracks():
    command = "predict", "pair.png", "--tracks", "gt.txt"
    Path("gt.txt").write_text("1,1,912,484,97,109,0,7,1\n")
    assert (run(*command).exit_code, Path("gt.txt").read_text()) == (1, "1,1,912,484,97,109,0,7,1\n")
    assert run(*command, "--force").exit_code == run(*command).exit_code == 0


def test_explain_and_inspect_take_a_track(people):
    for person in people:
        command = "explain", "pair.mp4", "--track", person.track, "--format", "json"
        (why,) = records(run(*command, *["-o", "why.png"] * (person is people[0])).stdout)
        assert (why["track"], why["winner"]) == (person.track, person.label)
    assert run("inspect", "pair.png", "--track", 2, "--features", "body").exit_code == 0
    for command in ("explain", "inspect"):
        result = run(command, "pair.png", "--track", 3)
        assert (result.exit_code, "no track 3" in result.stderr) == (1, True)


def test_a_manifest_picks_people_by_track_or_box(people):
    Path("list.csv").write_text(
        "path,label,track,box\n"
        f"pair.mp4,right,{people[1].track},\n"
        f"pair.mp4,left,,{' '.join(map(str, people[0].box))}\n"
        "pair.mp4,absent,9,\n"
        "pair.mp4,corner,,0 0 0.05 0.05\n"
    )
    right, left, absent, corner = actionrec.extract("list.csv", "f.npz", features="body", jobs=1).clips
    assert len(left.rows) == len(right.rows) == 5 * SECONDS
    assert left.rows["box"][:, 0].max() < 0.5 < right.rows["box"][:, 0].min()
    assert ("no track 9" in absent.error, "nobody was found in its box" in corner.error) == (True, True)
    assert [e.clip for e in actionrec.load_features("f.npz").clips[:2]] == [right.clip, left.clip]


def test_the_csv_and_the_cut_clips_feed_back_with_one_person_each(body_model):
    Path("list.csv").write_text(everyone("pair.mp4", "--format", "csv", "--cut", "cut"))
    assert sorted(row["track"] for row in rows_in(Path("list.csv").read_text())) == ["1", "2"]
    for source in ("list.csv", "cut"):
        table = actionrec.extract(source, features="body", jobs=1)
        outcomes = actionrec.evaluate(table, body_model).results[0].outcomes
        assert [outcome.right for outcome in outcomes] == [True, True]


def test_a_companion_in_a_photo_is_noticed_and_someone_alone_has_none(body_model):
    with Image.open("pair.png") as pair:
        pair.crop((0, 0, *HALF)).save("alone.png")
    assert [p.others for p in actionrec.predict(["pair.png", "alone.png"], body_model)] == [True, False]
