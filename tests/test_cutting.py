import random
import re
import shutil
import struct
from fractions import Fraction
from pathlib import Path
from urllib.parse import unquote

import av
import numpy as np
import pytest
from PIL import Image

from actionrec import marks
from actionrec.datasets.discovery import find_clips
from actionrec.datasets.naming import cut_path, distinct_stems, label_folder
from actionrec.errors import MediaError, OutputError
from actionrec.media import cutting
from actionrec.media.cutting import Cut, cut_video
from actionrec.media.source import Source
from actionrec.media.writer import SAMPLE_RATE, write_video

BITS = 10
BEEPS = (1.3, 21.5, 38.1)  # seconds after the first picture


def numbered(number, size=(80, 48)):
    """A picture that spells its number in stripes."""
    stripes = 255 * (number >> np.arange(size[0]) * BITS // size[0] & 1)
    return np.tile(stripes.astype(np.uint8)[None, :, None], (size[1], 1, 3))


def number_of(rgb):
    middles = ((np.arange(BITS) + 0.5) * rgb.shape[1] / BITS).astype(int)
    return int((rgb[len(rgb) // 2, middles, 1] > 128) @ 2 ** np.arange(BITS))


def film(path, times, codec="libx264", sound=None, layout="mono", offset=0, sound_from=0, size=(80, 48)):
    with av.open(str(path), "w") as container:
        video = container.add_stream(codec, 10)
        picture = video.codec_context
        picture.width, picture.height, picture.gop_size = *size, 25
        picture.pix_fmt = "yuv444p" if size[0] % 2 else "yuv420p"
        picture.time_base = tick = Fraction(1, 10 if path.suffix == ".avi" else 1000)
        audio = sound and container.add_stream(sound, 44100, layout=layout)
        packets = []
        for number, time in enumerate(times):
            frame = av.VideoFrame.from_ndarray(numbered(number, size), format="rgb24")
            frame.pts, frame.time_base = round((time + offset) / tick), tick
            packets += video.encode(frame)
        packets += video.encode()
        if audio:
            at = np.arange(round(sound_from * 44100), round(times[-1] * 44100)) / 44100
            wave = 0.5 * np.sin(2 * np.pi * 900 * at) * sum((at >= t) & (at < t + 0.1) for t in BEEPS)
            samples = np.tile(wave.astype(np.float32), (av.AudioLayout(layout).nb_channels, 1))
            frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
            frame.sample_rate, frame.time_base = 44100, Fraction(1, 44100)
            frame.pts = round((offset + sound_from) * 44100)
            packets += audio.encode(frame) + audio.encode()
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def tenths(seconds):
    return np.arange(10 * seconds) / 10


def pictures(path):
    with Source(path) as source:
        return list(source.pictures())


def numbers(path):
    return [number_of(rgb) for _, rgb in pictures(path)]


def heard(path):
    """When the first beep starts, and how long the sound lasts."""
    with av.open(str(path)) as container:
        assert [stream.codec_context.name for stream in container.streams] == ["h264", "aac"]
        frames = list(container.decode(audio=0))
    wave = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    return frames[0].time + np.argmax(abs(wave) > 0.1) / SAMPLE_RATE, len(wave) / SAMPLE_RATE


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        ("mp4", {"sound": "aac"}),
        ("mkv", {"sound": "flac", "layout": "5.1", "offset": 3, "sound_from": 1.1}),
        ("ts", {"sound": "mp2", "layout": "stereo", "offset": 100}),
        ("avi", {"sound": "pcm_s16le", "codec": "mpeg4"}),
    ],
)
def test_cuts_hold_their_frames_and_sound(tmp_path, suffix, options):
    video = film(tmp_path / f"long.{suffix}", tenths(40), **options)
    spans = [(21, 23), (1, 2), (37.5, 99), (20.5, 22)]
    cuts = [Cut(tmp_path / "new" / "folder" / f"{start}.mp4", start, end) for start, end in spans]
    cut_video(video, cuts)
    for cut in cuts:
        end = min(cut.end, 40)
        assert numbers(cut.path) == list(range(round(10 * cut.start), round(10 * end)))
        beep, seconds = heard(cut.path)
        assert beep == pytest.approx(min(t for t in BEEPS if t > cut.start) - cut.start, abs=0.02)
        assert seconds == pytest.approx(end - cut.start, abs=0.05)
        assert marks.CLIP.matches(marks.read_ends(cut.path))


def test_a_varying_rate_and_an_odd_size(tmp_path):
    times = np.r_[0, np.cumsum(np.random.default_rng(0).choice([0.02, 0.1, 0.4], 150))].round(3)
    video = film(tmp_path / "phone.mkv", times, size=(81, 47))
    cut_video(video, [Cut(tmp_path / "cut.mp4", times[90], times[120])])
    assert numbers(tmp_path / "cut.mp4") == list(range(90, 120))
    assert [t for t, _ in pictures(tmp_path / "cut.mp4")] == pytest.approx(
        times[90:120] - times[90], abs=1e-3
    )


def test_a_turned_video_is_cropped_upright(tmp_path):
    picture = np.random.default_rng(0).integers(0, 255, (3, 4, 3), np.uint8).repeat(32, 0).repeat(32, 1)
    video = tmp_path / "turned.mp4"
    write_video(video, [(time, picture) for time in tenths(1)], rate=10)
    data = bytearray(video.read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 20] = struct.pack(">5i", 0, 65536, 0, -65536, 0)
    video.write_bytes(data)
    upright = np.rot90(picture, -1).astype(int)
    wanted = {None: upright, (1 / 3, 0.5, 1 / 3, 0.25): upright[64:96, 32:64], (-1, 0.75, 9, 9): upright[96:]}
    cuts = [Cut(tmp_path / f"{number}.mp4", 0, 1, box) for number, box in enumerate(wanted)]
    cut_video(video, [*cuts, Cut(tmp_path / "speck.mp4", 0, 1, (1, 1, 0, 0))])
    for cut in cuts:
        assert abs(pictures(cut.path)[0][1] - wanted[cut.box]).mean() < 4
    assert pictures(tmp_path / "speck.mp4")[0][1].shape == (2, 2, 3)


def test_a_given_rate_and_a_folder_of_frames(tmp_path):
    (tmp_path / "frames").mkdir()
    for number in range(60):
        Image.fromarray(numbered(number)).save(tmp_path / "frames" / f"{number}.png")
    for video in (tmp_path / "frames", film(tmp_path / "video.mp4", tenths(6), sound="aac")):
        cuts = [Cut(tmp_path / f"{video.stem}{start}.mp4", start, start + 2) for start in (1, 25)]
        cut_video(video, cuts, fps=2)
        assert [numbers(cut.path) for cut in cuts] == [[2, 3, 4, 5], [50, 51, 52, 53]]
        assert [time for time, _ in pictures(cuts[1].path)] == [0, 0.5, 1, 1.5]


@pytest.mark.parametrize(("suffix", "passes"), [("mp4", [(0, 6), (30, 36)]), ("ts", [(0, 36)])])
def test_long_gaps_are_skipped_and_nothing_is_read_twice(tmp_path, monkeypatch, suffix, passes):
    read = []

    class Watched(Source):
        def __init__(self, path, **options):
            super().__init__(path, **options)
            self.span = options.get("start"), options.get("end")

        def pictures(self):
            read.append(self.span)
            return super().pictures()

    monkeypatch.setattr(cutting, "Source", Watched)
    video = film(tmp_path / f"long.{suffix}", tenths(40))
    cut_video(video, [Cut(tmp_path / f"{start}.mp4", start, start + 2) for start in (0, 1, 4, 30, 34)])
    assert read == passes


def test_only_clips_of_the_same_video_are_replaced(tmp_path):
    video, first, second = film(tmp_path / "a.mp4", tenths(2)), tmp_path / "1.mp4", tmp_path / "2.mp4"
    second.write_bytes(b"the user's")
    cuts = [Cut(first, 0, 1), Cut(second, 1, 2)]
    with pytest.raises(OutputError, match="--force"):
        cut_video(video, cuts)
    assert not first.exists() and second.read_bytes() == b"the user's"
    cut_video(video, cuts, force=True)
    cut_video(video, [Cut(second, 0, 0.2)])
    assert numbers(second) == [0, 1]
    with pytest.raises(OutputError, match="--force"):
        cut_video(shutil.copy(video, tmp_path / "a.mov"), cuts)
    for paths, cause in (
        ([video], "also an input"),
        ([first, first], "two clips"),
        ([video / "x"], "folder"),
    ):
        with pytest.raises(OutputError, match=cause):
            cut_video(video, [Cut(path, 0, 1) for path in paths], force=True)


def test_what_cannot_be_cut(tmp_path):
    video, clip = film(tmp_path / "a.mp4", tenths(2)), tmp_path / "out" / "clip.mp4"
    Image.fromarray(numbered(0)).save(tmp_path / "photo.png")
    for source, cause in (("-", "standard input"), (tmp_path / "photo.png", "an image"), (clip, "No such")):
        with pytest.raises(MediaError, match=cause):
            cut_video(source, [Cut(clip, 0, 1)])
    with pytest.raises(MediaError, match=r"no frame between 0\.51 and 0\.52"):
        cut_video(video, [Cut(clip.with_stem("none"), 0.51, 0.52), Cut(clip, 0, 1)])
    assert list(clip.parent.iterdir()) == [clip]


def test_an_interruption_leaves_only_whole_clips(tmp_path, monkeypatch):
    video, crop = film(tmp_path / "a.mp4", tenths(3), sound="aac"), cutting._cropped

    def interrupted(rgb, cut):
        if number_of(rgb) == 15:
            raise KeyboardInterrupt
        return crop(rgb, cut)

    monkeypatch.setattr(cutting, "_cropped", interrupted)
    with pytest.raises(KeyboardInterrupt):
        cut_video(video, [Cut(tmp_path / "out" / f"{end}.mp4", 0, end) for end in (1, 2, 3)])
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["1.mp4"]


@pytest.mark.parametrize(
    "label", ["walking", "Jumping Jack", "挥手", "می‌دود", "v1.2", "50% effort", "console"]
)
def test_ordinary_labels_stay(label):
    assert cut_path("out", label, "my.clip", 12.3) == Path("out", label, "my.clip_12.30.mp4")


def test_people_get_files_of_their_own():
    assert cut_path("out", "a/b", "clip", 0, track=2) == Path("out", "a%2Fb", "clip_0.00_track2.mp4")


AWKWARD = [
    *(
        "",
        "_",
        " ",
        ".",
        "..",
        "../up",
        "/root",
        "a/b",
        "a%2Fb",
        "a\\b",
        "C:",
        ".hidden",
        "end.",
        "end ",
        "end",
    ),
    *("CON", "nul.txt", "com1", "a\0b", "a\nb", "\udc80", "\u202egpj", "train", "train_", "test", "__MACOSX"),
    *("x" * 300, "x" * 301, "挥" * 100, "/" * 100),
]


def test_any_label_is_one_safe_folder_of_its_own():
    pick = random.Random(0).choices
    labels = {*AWKWARD, *("".join(pick([*"./%2Ff _\n", "con", "val"], k=n % 6)) for n in range(3000))}
    folders = {label: label_folder(label) for label in labels}
    assert len(set(folders.values())) == len(labels)
    for label, name in folders.items():
        assert re.fullmatch(r'(?![. ])[^<>:"/\\|?*\x00-\x1f]+(?<![. ])', name) and len(name.encode()) <= 255
        assert name.split(".")[0].strip().lower() not in ("con", "nul", "com1")
        assert len(label) > 50 or unquote(name, errors="surrogatepass") in (label, f"{label}_")


@pytest.mark.parametrize(
    "video", ["clip.mov", ".hidden.mov", "person01_boxing_d1_uncomp.avi", "挥" * 80 + ".ts"]
)
@pytest.mark.parametrize("labels", [AWKWARD, ["train"]])
def test_cuts_are_read_back_by_their_folders(tmp_path, labels, video):
    paths = [cut_path(tmp_path, label, distinct_stems([video])[video], 7200) for label in labels]
    for path in paths:
        path.parent.mkdir()
        path.write_bytes(b"a clip")
    assert {Path(c.path): c.label for c in find_clips([tmp_path])} == {
        path: path.parent.name for path in paths
    }


def test_inputs_that_share_a_name():
    stems = {
        "a/clip.mp4": "a_clip",
        "./a/clip.mp4": "a_clip",
        "b/Clip.mov": "b_Clip",
        "c/take.mp4": "take_mp4",
        "c/take.mov": "take_mov",
        "c/alone.1.mp4": "alone.1",
        "-": "stdin",
    }
    assert distinct_stems(stems) == distinct_stems(reversed(stems)) == stems
    pick = random.Random(0).choice
    names = ["a", "A", "a_a", "a_mp4"]
    paths = {f"{pick(names)}/{pick(names)}/{pick(names)}.{pick(['mp4', 'mov'])}" for _ in range(60)}
    assert len({stem.lower() for stem in distinct_stems(paths).values()}) == len(paths)
