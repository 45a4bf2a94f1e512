from pathlib import Path

import pytest
from support import encode, perform

import actionrec
from actionrec.datasets.clip import Clip
from actionrec.datasets.discovery import find_clips
from actionrec.datasets.kth import read_sequences
from actionrec.errors import DataError


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def test_folders_pass_over_clutter_and_follow_links():
    touch("d/walk/a.MP4", "d/walk/._a.mp4", "d/walk/.DS_Store", "d/walk/notes.txt", "d/__MACOSX/walk/a.mp4")
    touch("elsewhere/b.png", "d/loose.mp4")
    Path("d/run").symlink_to("../elsewhere")
    Path("d/walk/loop").symlink_to("..")
    Path("d/walk/c.avi").symlink_to("../../elsewhere/b.png")
    expected = [Clip("d/run/b.png", "run"), Clip("d/walk/a.MP4", "walk"), Clip("d/walk/c.avi", "walk")]
    assert find_clips(["d"]) == expected
    assert find_clips(["d/run", "d/walk/a.MP4", "d/walk/a.MP4"]) == expected[:2]


def test_spellings_of_one_class_are_merged_aloud(caplog):
    touch("d/Walking/a.avi", "d/walking/b.avi", "d/cafe\u0301/c.avi", "d/caf\xe9/d.avi")
    assert {clip.label for clip in find_clips(["d"])} == {"walking", "caf\xe9"}
    assert "'Walking' and 'walking' are taken as one class" in caplog.text


@pytest.mark.parametrize(("pattern", "person"), [(r"s\d", "s1"), (r"_(\w)(\.)", "x"), (r"d/(\w+)/", "ann")])
def test_person_patterns(pattern, person):
    touch("d/ann/walk/s1_x.avi")
    assert find_clips(["d"], pattern)[0].person == person


def test_a_person_pattern_that_matches_nothing_is_an_error():
    touch("d/walk/a.avi")
    with pytest.raises(DataError, match="matches no file"):
        find_clips(["d"], "person")


@pytest.mark.parametrize("features", ["full", "paper"])
def test_kth_files_in_one_flat_folder_use_only_their_ranges(features):
    Path("flat").mkdir()
    encode("flat/Person03_Boxing_d1_uncomp.avi", perform("boxing"))
    Path("flat/00Sequences.txt").write_text("person03_boxing_d1\t\tframes\t41-51, 6-16\n")
    (entry,) = actionrec.extract("flat", features=features).clips
    assert (entry.clip.label, entry.clip.person) == ("boxing", "person03")
    assert entry.rows["frame"].tolist() == [5, 10, 15, 40, 45, 50]
    assert entry.rows["sequence"].tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    "text",
    [
        "Some prose, as in person01_boxing_d1 5-6\r\n\r\nperson01_boxing_d1\t\tframes\t1-95, 96-185\r\n",
        '\ufeff"PERSON01_BOXING_D1";"frames";"96 – 185; 1 – 95"\nperson13_handclapping_d3 *missing*\n',
    ],
)
def test_sequence_lists_as_people_save_them(text):
    Path("list.txt").write_bytes(text.encode())
    assert read_sequences(Path("list.txt")) == {"person01_boxing_d1": ((1, 95), (96, 185))}


def test_a_range_that_a_spreadsheet_made_a_date_is_refused():
    Path("list.txt").write_text("person01_boxing_d1;frames;Jan-95;96-185\n")
    with pytest.raises(DataError, match="line 1"):
        read_sequences(Path("list.txt"))


def test_kths_own_list(real):
    listed = read_sequences(real / "kth/00sequences.txt")
    assert (len(listed), sum(map(len, listed.values()))) == (599, 2391)


@pytest.mark.parametrize(
    "text",
    [
        "path,label,person,start,end\nclips/a.avi,wave,ann,1.5,62\n",
        "\ufeffMy clips;;\r\n;;\r\nLabel;PATH;Person;Start (s);End (s)\r\n"
        "\r\nwave;Clips\\A.AVI;ann;1,5;62,0\r\n;;;;\r\n",
        'sep=,\n"path", "label", "person", "start", "end", "note"\n'
        '"clips/a.avi", " wave ", "ann", "1,5", 1:02, x\n',
        "file\taction\tsubject\tfrom\tto\rclips/a.avi\twave\tann\t0:00:01.5\t62\r",
    ],
)
def test_manifests_as_people_save_them(text):
    touch("d/clips/a.avi")
    Path("d/list.csv").write_bytes(text.encode())
    assert find_clips(["d/list.csv"]) == [Clip("d/clips/a.avi", "wave", "ann", 1.5, 62)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"a.avi,wave\n", "header row"),
        (b"path,label\na.avi,\n", "line 2: the label is missing"),
        (b"path,label,start\na.avi,x,1,5\n", "more cells"),
        (b'path,label,start\na.avi,x,"1,500"\n', "could be 1.500 or 1500"),
        (b"path,label,start,end\na.avi,x,5,2\n", "not after"),
        (b"path,label,start\na.avi,x,nan\n", "expected seconds"),
        (b"path,label\na.avi,caf\xe9\n", "CSV UTF-8"),
    ],
)
def test_unclear_manifests_are_refused(text, message):
    Path("list.csv").write_bytes(text)
    with pytest.raises(DataError, match=message):
        find_clips(["list.csv"])


def test_a_manifest_cuts_a_long_recording(model):
    encode("long.mp4", perform("boxing", 8) + perform("handwaving", 4), "libx264")
    Path("list.csv").write_text(
        "path,label,start,end\nlong.mp4,boxing,,8\nlong.mp4,handwaving,8,\nlong.mp4,boxing,20,\n"
    )
    table = actionrec.extract("list.csv")
    assert [entry.rows["frame"][[0, -1]].tolist() for entry in table.clips[:2]] == [[0, 195], [200, 295]]
    assert "before the start" in table.clips[2].error
    assert actionrec.evaluate(table, model).results[0].videos.right == 2


def test_kths_ranges_are_not_applied_at_another_frame_rate(caplog):
    encode("person03_boxing_d1.avi", perform("boxing", rate=60), rate=60)
    Path("00sequences.txt").write_text("person03_boxing_d1 frames 1-50\n")
    with pytest.raises(DataError):
        actionrec.extract(".")
    assert "60 frames a second" in caplog.text
