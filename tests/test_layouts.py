from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import MOTION, encode, perform, run
from test_datasets import touch

from actionrec.datasets.clip import Clip
from actionrec.datasets.discovery import find_clips
from actionrec.datasets.folders import expand
from actionrec.errors import DataError


def dump(folder, frames, name="img_{:05}.jpg", **options):
    Path(folder).mkdir(parents=True)
    files = [f"{folder}/{name.format(number)}" for number in range(1, len(frames) + 1)]
    for file, frame in zip(files, frames, strict=True):
        Image.fromarray(frame).save(file, **options)
    return files


def scenes():
    return list(np.random.default_rng(0).integers(0, 255, (12, 48, 64), np.uint8))


def labels(*paths, **options):
    return [clip.label for clip in find_clips(paths, **options)]


def test_a_folder_of_frames_in_a_class_folder_is_one_clip():
    for action in ("boxing", "walking"):
        dump(f"raw/{action}/ann_{action}", perform(action, 1))
    clips = [
        Clip("raw/boxing/ann_boxing", "boxing", "ann"),
        Clip("raw/walking/ann_walking", "walking", "ann"),
    ]
    assert find_clips(["raw"], "^[a-z]+") == clips
    assert expand(["raw"]) == [clip.path for clip in clips]
    assert expand(["raw/boxing"]) == expand(["raw/boxing/ann_boxing"]) == [clips[0].path]
    assert labels("raw", class_level=2) == ["ann_boxing"] * 25 + ["ann_walking"] * 25


@pytest.mark.parametrize("inside", ["walking", "train/walking"])
def test_numbered_pictures_directly_in_a_class_folder_stay_photos(inside, caplog):
    dump(f"d/{inside}", perform("walking", 1))
    assert labels("d") == ["walking"] * 25
    assert "looks like a video's frames" in caplog.text


def test_photos_are_not_taken_for_frames():
    frames, exif = perform("walking", 1), Image.Exif()
    exif[0x010F] = "Canon"
    files = [
        *dump("d/set/burst", frames, "IMG_{:04}.JPG", exif=exif),
        *dump("d/set/sizes", [frame[n:] for n, frame in enumerate(frames)]),
        *dump("d/set/unrelated", scenes(), "{:03}.jpg"),
    ]
    assert expand(["d"]) == [clip.path for clip in find_clips(["d"])] == files


def test_a_video_among_frames_is_not_lost():
    files = dump("d", perform("walking", 1))
    touch("d/z.mp4")
    assert expand(["d"]) == [*files, "d/z.mp4"]


@pytest.mark.parametrize(("name", "count"), [("stanford", 210), ("yoga", 120), ("nobody", 36)])
def test_real_photos_stay_photos(real, name, count):
    assert len(expand([real / name])) == count


def test_nesting_in_doubt_shows_both_readings():
    touch(*(f"clips/{action}/{person}/take1.avi" for action in ("run", "walk") for person in ("ann", "bo")))
    with pytest.raises(DataError, match=r"level 1 for 2 classes \(run, walk\), or --class-level 2 .*ann, bo"):
        find_clips(["clips"])
    assert labels("clips", class_level=1) == ["run", "run", "walk", "walk"]
    assert labels("clips", class_level=2) == ["ann", "bo", "ann", "bo"]
    assert labels("clips", person=r"(\w+)/take") == ["run", "run", "walk", "walk"]
    with pytest.raises(DataError, match="no videos"):
        find_clips(["clips"], class_level=3)


def test_a_subfolder_in_one_class_is_in_doubt():
    touch("d/run/a.avi", "d/walk/b.avi", "d/walk/more/c.avi")
    with pytest.raises(DataError, match="in doubt"):
        find_clips(["d"])
    assert labels("d", class_level=1) == ["run", "walk", "walk"]


@pytest.mark.parametrize("people", [("ann", "ann"), ("ann", "bo")])
def test_paths_that_may_themselves_be_the_classes_are_in_doubt(people):
    paths = ["clips/run", "clips/walk"]
    touch(*(f"{path}/{person}/take1.avi" for path, person in zip(paths, people, strict=True)))
    with pytest.raises(DataError, match=r"level 0 for 2 classes \(run, walk\), or --class-level 1 .*\(ann"):
        find_clips(paths)
    assert labels(*paths, class_level=0) == labels(*paths, person=r"(\w+)/take") == ["run", "walk"]
    assert labels(*paths, class_level=1) == list(people)


def jumbled(count):
    """Frames of one scene, none more like its neighbours than the rest."""
    frames = perform("boxing", 1)
    return [frames[index] for index in np.random.default_rng(0).permutation(len(frames))[:count]]


@pytest.mark.parametrize("count", [2, 3, 12])
@pytest.mark.parametrize("name", ["img_{:05}.jpg", "{}.png"])
def test_few_or_sparse_frames_are_clips_by_their_place(count, name):
    folders = ["raw/box/ann", "raw/box/bo", "raw/wave/ann"]
    for folder in folders:
        dump(folder, jumbled(count), name)
    assert [clip.path for clip in find_clips(["raw"])] == expand(["raw"]) == folders
    assert labels("raw") == labels("raw/box", "raw/wave", class_level=0) == ["box", "box", "wave"]
    assert len(expand(folders[:1])) == (1 if name.startswith("img") else count)


def test_a_dump_is_a_clip_however_its_camera_swings():
    folders = ["raw/box/ann", "raw/wave/ann"]
    for folder in folders:
        dump(folder, scenes())
    assert [clip.path for clip in find_clips(["raw"])] == expand(["raw"]) == expand(folders) == folders


def test_series_under_one_parent_may_be_clips_or_classes():
    for name in ("a", "b"):
        dump(f"d/set/{name}", jumbled(4))
    with pytest.raises(DataError, match=r"level 1 for 1 class \(set\), or --class-level 2 .*a, b"):
        find_clips(["d"])
    assert labels("d", class_level=1) == ["set", "set"]
    assert labels("d", class_level=2) == ["a"] * 4 + ["b"] * 4


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("set/v2/run/a set/v2/walk/a", [("run", ""), ("walk", "")]),
        ("Test/run/a train/walk/a validation/run/b", [("run", "test"), ("walk", "train"), ("run", "val")]),
        ("set/run/test/a set/walk/train/a", [("run", "test"), ("walk", "train")]),
        ("resting/a training/a", [("resting", ""), ("training", "")]),
        ("a/b/person01_boxing_d1 c/d/person02_running_d1", [("boxing", ""), ("running", "")]),
        ("kth/boxing/person01_boxing_d1 own/sit/a", [("boxing", ""), ("sit", "")]),
    ],
)
def test_nesting_that_is_not_in_doubt(files, expected):
    touch(*(f"d/{file}.avi" for file in files.split()))
    assert [(clip.label, clip.split) for clip in find_clips(["d"])] == expected


def test_split_folders_given_by_name():
    touch("train/walk/a.avi", "test/walk/b.avi")
    assert [clip.split for clip in find_clips(["train", "test"])] == ["train", "test"]


def test_searches_take_what_decodes_and_count_the_rest():
    touch("d/box/notes.txt", "d/box/b.dav")
    encode("d/box/a.clip", perform("boxing"), format="avi")
    assert run("inspect", *MOTION, "d/box/a.clip", "-o", "d/box/sheet.png").exit_code == 0
    assert expand(["d"]) == [clip.path for clip in find_clips(["d"])] == ["d/box/a.clip", "d/box/b.dav"]
    said = run("extract", *MOTION, "d").stderr
    assert "skipped 1 file with no video or image, such as d/box/notes.txt" in said
    assert "skipped 1 file that actionrec drew, such as d/box/sheet.png" in said
