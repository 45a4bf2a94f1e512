import shutil
from pathlib import Path

import numpy as np
import pytest
from support import MOTION, frames_of, run

from actionrec import marks
from actionrec.demo import keeping
from actionrec.demo.actor import Actor
from actionrec.demo.clips import ROUTINE
from actionrec.demo.figure import GAITS
from actionrec.errors import OutputError
from actionrec.people.sighting import SURE
from actionrec.people.skeleton import WRISTS


def test_with_motion_features_it_runs_offline_says_that_it_is_rendered_and_leaves_nothing(offline):
    result = run("demo", *MOTION)
    assert "rendered" in result.stdout.splitlines()[0]
    for action in ("walking", "handwaving"):
        assert f"new/{action}/figure5.mp4\t{action}" in result.stdout
    assert [path.name for path in Path().rglob("*")] == [offline.name]


def test_it_leaves_its_pictures_and_a_model_for_the_next_command(demo):
    assert all(marks.is_our_drawing(demo / name) for name in ("sheet.png", "why.png", "annotated.mp4"))
    assert len(frames_of(demo / "annotated.mp4")) == len(frames_of(demo / "routine.mp4"))
    lines = run("predict", demo / "new", "-m", demo / "model.joblib", "-j", 1).stdout.splitlines()
    assert len(lines) == 5
    assert all(Path(path).parent.name == label for path, label, _ in (line.split("\t") for line in lines))


def test_the_routine_is_told_in_order(demo):
    lines = run("predict", demo / "routine.mp4", "-m", demo / "model.joblib", "--segments").stdout
    assert [line.split("\t")[3] for line in lines.splitlines()] == list(ROUTINE)


def test_the_figure_is_found_and_its_wrists_are_placed(full_table):
    assert (full_table.settings.features, len(full_table.clips)) == ("full", 20)
    for entry in full_table.clips:
        assert entry.rows["presence"].min() >= SURE
        actor, action, misses = Actor(int(entry.clip.person[-1])), entry.clip.label, []
        for row in entry.rows:
            time = row["time"].item()
            hands = [actor.in_picture(arm[2], action, time) for arm in actor.pose(action, time).arms]
            offsets = np.array(hands)[:, None] / 16 - row["joints"][WRISTS, :2] * actor.size
            misses.append(np.linalg.norm(offsets, axis=2).min(axis=1) / actor.height)
        # In profile the far hand is often hidden.
        assert np.median(np.array(misses)[:, : 1 if action in GAITS else 2], axis=0).max() < 0.09, entry.clip


def test_a_second_run_replaces_only_what_the_first_left_unchanged():
    names = [Path("a.txt"), Path("sub/b.txt")]
    Path("scratch/sub").mkdir(parents=True)
    for text in ("first", "second"):
        for name in names:
            Path("scratch", name).write_text(f"{text} {name}")
        keeping.keep(Path("scratch"), Path("demo"), names)
        Path("demo/sub/mine.txt").write_text("mine")
    assert Path("demo/sub/b.txt").read_text() == "second sub/b.txt"
    Path("demo/sub/b.txt").write_text("edited")
    with pytest.raises(OutputError, match=r"demo/sub/b\.txt exists"):
        keeping.keep(Path("scratch"), Path("demo"), names)
    assert [Path("demo/sub", name).read_text() for name in ("b.txt", "mine.txt")] == ["edited", "mine"]


def test_all_that_it_leaves_may_be_replaced_but_not_a_users_own_model(demo, model_file):
    names = [path.relative_to(demo) for path in demo.rglob("[!.]*") if path.is_file()]
    keeping.check_replaceable(shutil.copytree(demo, Path("demo")), names)
    shutil.copy(model_file, "demo/model.joblib")
    refused = run("demo", "--keep", "demo")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "demo/model.joblib exists" in refused.stderr
    assert Path("demo/model.joblib").read_bytes() == model_file.read_bytes()
