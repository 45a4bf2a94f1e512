import datetime
import random
from pathlib import Path

import openpyxl
import pytest
from support import encode, extract, perform, run

import actionrec
from actionrec.datasets.clip import Clip
from actionrec.datasets.discovery import find_clips
from actionrec.datasets.kth import read_sequences
from actionrec.errors import DataError
from actionrec.times import seconds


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


@pytest.mark.parametrize("features", ["motion", "paper"])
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
        "label,path,subject,time_start,time_end\nwave,clips/a.avi,ann,15E-01,6.2e1\n",
        "Observation id,Time offset (s),Media duration (s),Subject,Behavior,Behavior type,Start (s),Stop (s),"
        "Duration (s),Media file name,Comment start\n"
        '1,0,70,ann,wave,STATE,1.500,62.000,60.5,clips/a.avi,"two\nlines"\n'
        "1,0,70,ann,blink,POINT,3.000,3.000,NA,clips/a.avi,\n",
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
        (b"path,label\na.avi,caf\x81\n", "CSV UTF-8"),
        (b'path,label,person\na.avi,x,bo\ntwo.mp4,"box,ann\nc.avi,y,cy\n', "line 3: a quote"),
        (b'path,label,person\ntwo.mp4,"box,ann\nc.avi,"y",cy\n', "line 2: a quote"),
        (b'path,label,person\ntwo.mp4,"box,ann\nc.avi,y",cy\n', "line 2: the label runs on"),
        (b"path,label,start,end\na.avi,x,1,2\n./a.avi,y,1.0,0:02\n", "line 3: .* 'y' here and 'x' on line 2"),
        (b"path,label,start_frame,end_frame\na.avi,x,1,20\n", "'start_frame' looks like a time"),
        (b"path,label,start,Duration\na.avi,x,1,20\n", "'Duration' looks like a time"),
        (b"path,label,Start (ms),End (ms)\na.avi,x,1,20\n", "looks like a time"),
        (b"path,label,start,time_start\na.avi,x,1,2\n", "two 'start' columns"),
        (b"path,label,split\na.avi,x,2\n", "train, val or test"),
        (b"path,label,track\na.avi,x,0\n", "from 1"),
        (b"path,label,x,y,width,height\na.avi,x,10,20,80,160\n", "looks like pixels"),
        (b"path,label,x,y,width,height\na.avi,x,0.1,0.2,,\n", "expected the box"),
        (b"path,label,box\na.avi,x,0.5 0.5 0.9 0.9\n", "leaves the picture"),
        (b"path,label,box\na.avi,x,0.5 nan 0.2 0.2\n", "is empty"),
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
    table = extract("list.csv")
    assert [entry.rows["frame"][[0, -1]].tolist() for entry in table.clips[:2]] == [[0, 195], [200, 295]]
    assert "before the start" in table.clips[2].error
    assert actionrec.evaluate(table, model).results[0].videos.right == 2


def test_kths_ranges_are_not_applied_at_another_frame_rate(caplog):
    encode("person03_boxing_d1.avi", perform("boxing", rate=60), rate=60)
    Path("00sequences.txt").write_text("person03_boxing_d1 frames 1-50\n")
    with pytest.raises(DataError):
        extract(".")
    assert "60 frames a second" in caplog.text


def listed(text, **options):
    Path("list.csv").write_text(text, "utf-8")
    return find_clips(["list.csv"], **options)


@pytest.mark.parametrize(
    ("text", "value"), [("12.5", 12.5), ("5E-01", 0.5), ("1:05", 65), ("1:02:05.5", 3725.5), (" 3 s", 3)]
)
def test_times(text, value):
    assert seconds(text) == value


@pytest.mark.parametrize("text", ["", "-1", "nan", "inf", "1e999", "1:75", "1:2:3:4", "1_0"])
def test_what_is_no_time(text):
    with pytest.raises(ValueError, match="expected seconds"):
        seconds(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_in_each_of_excels_encodings_stays_the_same(encoding):
    chance = random.Random(0)
    letters = "abcdeéèàüößñçøÉÅ’–€°" + ("" if encoding == "cp1252" else "走路бегłğ🙂")
    for _ in range(150):
        labels = [f"{n}" + "a".join(chance.choices(letters, k=chance.randint(1, 5))) for n in range(3)]
        labels = labels[: chance.randint(1, 3)]
        text = "path\tlabel\r\n" + "".join(f"{n}.avi\t{label}\r\n" for n, label in enumerate(labels))
        Path("list.txt").write_bytes(text.encode(encoding))
        assert [clip.label for clip in find_clips(["list.txt"])] == labels


def test_a_workbook_with_notes_and_typed_cells():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    page = book.create_sheet()
    page.append(["Path", "Label", "Person", "Start", "End"])
    page.append(["a.avi", "wave", 7, 0.5, datetime.time(0, 1, 2)])
    page.append(["a.avi", "sit", None, datetime.timedelta(seconds=62.5), None])
    book.save("list.xlsx")
    assert find_clips(["list.xlsx"]) == [Clip("a.avi", "wave", "7", 0.5, 62), Clip("a.avi", "sit", "", 62.5)]
    Path("list.xlsx").write_text("path,label\n")
    with pytest.raises(DataError, match="not a sound workbook"):
        find_clips(["list.xlsx"])


def test_a_path_in_another_unicode_form_finds_its_file():
    touch("cafe\u0301/zoe\u0308.avi")
    assert Path(listed("path,label\ncaf\xe9/zo\xeb.avi,x\n")[0].path).exists()


def test_the_person_column_wins_over_the_pattern():
    clips = listed("path,label,person\ncam_1.avi,x,ann\nbo_2.avi,x,\n", person="^[a-z]+")
    assert [clip.person for clip in clips] == ["ann", "bo"]


@pytest.mark.parametrize(
    ("end", "cause"), [("150", "frame numbers"), ("00:05:00", "spreadsheet"), ("4.1", "cut")]
)
def test_an_end_past_the_video_is_refused(end, cause):
    encode("a.mp4", perform("boxing", 2))
    assert listed("path,label,start,end\na.mp4,x,0,3.9\n")[0].end == 3.9
    with pytest.raises(DataError, match=f"line 2: .* past the 2.0 s .*{cause}"):
        listed(f"path,label,start,end\na.mp4,x,0,{end}\n")


def test_one_span_may_have_a_label_for_each_person_track_or_box():
    assert listed(
        "path,label,person,split,track,box\n"
        "a.avi,p,ann,Training,,\na.avi,q,bo,valid,,\na.avi,r,,testing,2.0,\n"
        'a.avi,s,,,,"[0.25, 0, 0.5, 1]"\na.avi,t,,,,"-0.0625,0.5,0.5,0.5625"\n'
    ) == [
        Clip("a.avi", "p", "ann", split="train"),
        Clip("a.avi", "q", "bo", split="val"),
        Clip("a.avi", "r", split="test", track=2),
        Clip("a.avi", "s", box=(0.25, 0, 0.5, 1)),
        Clip("a.avi", "t", box=(0, 0.5, 0.4375, 0.5)),
    ]


def test_a_manifest_may_not_contradict_a_folder():
    touch("d/walk/a.avi")
    Path("list.csv").write_text("path,label\nd/walk/a.avi,run\n")
    with pytest.raises(DataError, match="both as 'walk' and as 'run'"):
        find_clips(["d", "list.csv"])


def test_unlabelled_segments_are_skipped_and_counted(caplog):
    touch("-a.avi", "out/.keep", "d/Unknown/c.avi")
    Path("out/list.csv").write_text(
        "path,start,end,label,confidence,error,track,x,y,width,height,repetitions\n"
        "'-a.avi,0,2,wave,0.9,,1,0.1,0.2,0.3,0.4,3\n'-a.avi,2,4,unknown,0,,1,,,,,\n"
        "empty.avi,0,0,,0,,,,,,,\nbroken.avi,,,,0,the file is empty,,,,,,\n"
    )
    expected = Clip("-a.avi", "wave", end=2, track=1, box=(0.1, 0.2, 0.3, 0.4))
    assert find_clips(["out/list.csv", "d"]) == [expected]
    assert caplog.messages == ["skipped 4 unlabelled clips, labelled 'unknown' or not at all"]


def test_predicted_segments_feed_back(model_file):
    encode("a.mp4", perform("boxing", 4))
    result = run("predict", "a.mp4", "-m", model_file, "--segments", "--format", "csv")
    assert [(clip.path, clip.label) for clip in listed(result.stdout)] == [("a.mp4", "boxing")]
