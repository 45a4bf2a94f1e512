"""Frames keep their numbers, times and pixels, however an input is entered, sampled or timed."""

import struct
import threading
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from support import encode, silence
from test_media import X265, frames_of

from actionrec.errors import MediaError
from actionrec.media.source import Source, duration
from actionrec.media.ticks import Ticks

B_FRAMES = {"x264-params": "bframes=3:b-adapt=0:keyint=30:scenecut=0"}
OPEN_GOP = {"x264-params": B_FRAMES["x264-params"] + ":open-gop=1"}
CODECS = [
    ("libx264", B_FRAMES),
    ("libx264", OPEN_GOP),
    ("libx265", {"x265-params": X265["x265-params"] + ":keyint=30", "preset": "ultrafast"}),
]


def drifting(count, size=(64, 48)):
    """Each frame differs from the others."""
    texture = np.random.default_rng(0).integers(0, 255, (size[1], size[0] + count), np.uint8)
    return [texture[:, number : number + size[0]] for number in range(count)]


def uneven_times(seed):
    random = np.random.default_rng(seed)
    return np.cumsum(np.r_[0, random.uniform(0.01, 0.03, 120), random.uniform(0.03, 0.15, 79)]).tolist()


def facts(frames):
    return [(frame.index, round(frame.time, 6), hash(frame.gray.tobytes())) for frame in frames]


def ten_seconds_of_sound(container):
    return silence(container, 10)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "fragments.mp4"])
@pytest.mark.parametrize(("codec", "tuning"), CODECS)
def test_parts_and_samples_agree_with_the_whole_at_a_variable_rate(name, codec, tuning):
    def prepare(container):
        if name.startswith("fragments"):
            container.container_options["movflags"] = "frag_keyframe+empty_moov"
        return ten_seconds_of_sound(container)

    encode(name, drifting(200), codec, times=uneven_times(0), tuning=tuning, prepare=prepare)
    whole = facts(frames_of(name))
    assert [index for index, _, _ in whole] == list(range(200))
    for start, end in [
        (0, np.inf),
        (1.23, 4),
        (5.3, np.inf),
        *np.random.default_rng(0).uniform(5, 8, (3, 1)) + np.array([0, 0.5]),
    ]:
        with Source(name, start=start, end=end) as plain:
            part = facts(plain.frames(lambda index, time: True))
        assert part == [fact for fact in whole if start <= fact[1] < end]
        ticks = Ticks(0.1, plain.rate)
        with Source(name, start=start, end=end) as source:
            assert facts(source.sampled(0.1)) == [fact for fact in part if ticks(*fact[:2])]
        assert (source.end, source.damage, plain.damage) == (plain.end, None, None)


def test_frame_numbers_after_a_seek_in_an_avi_with_dropped_frames():
    times = [number / 25 + 2 * (number > 30) for number in range(200)]
    whole = facts(frames_of(encode("a.avi", drifting(200), times=times)))
    assert facts(frames_of("a.avi", start=7.01)) == [fact for fact in whole if fact[1] >= 7.01]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.flv"])
@pytest.mark.parametrize("start", [0, 5.3, 6.1, 7.7])
def test_a_whole_file_with_sound_is_not_damaged(name, start):
    encode(name, drifting(250, (160, 120)), "libx264", tuning=B_FRAMES, prepare=ten_seconds_of_sound)
    with Source(name, start=start) as source:
        assert len(list(source.frames(lambda index, time: True))) == 250 - np.ceil(25 * start)
    assert source.damage is None


@pytest.mark.parametrize(("codec", "tuning"), CODECS[::2])
def test_sampling_on_all_cores_decodes_less_and_gives_the_same_frames(codec, tuning):
    encode("a.mp4", drifting(40, (64, 360)), codec, rate=30, tuning=tuning)
    with Source("a.mp4") as source:
        assert facts(source.sampled(0.1)) == facts(frames_of("a.mp4", threads=False))[::3]

    class Counting(Ticks):
        shown = 0

        def __call__(self, index, time):
            self.shown += 1
            return super().__call__(index, time)

    ticks = Counting(0.1, 30)
    with Source("a.mp4") as source:
        assert len(list(source.frames(ticks, colour=True))) == 14
    assert ticks.shown < 35


def test_leaving_early_stops_the_reading_ahead_and_errors_reach_the_caller():
    encode("a.mp4", drifting(40, (64, 360)), "libx264")
    before = threading.active_count()
    with Source("a.mp4") as source:
        next(source.sampled(0.04))
    assert threading.active_count() == before
    with pytest.raises(MediaError, match="ends at"), Source("a.mp4", start=3) as source:
        next(source.sampled(0.04))


def test_sampling_reports_truncation_alike():
    data = encode("a.mkv", drifting(200), "libx264", tuning=B_FRAMES).read_bytes()
    Path("a.mkv").write_bytes(data[: len(data) // 2])
    with Source("a.mkv") as plain, Source("a.mkv") as sampled, Source("a.mkv", fps=5) as retimed:
        for frames in (plain.frames(lambda index, time: True), sampled.sampled(0.1), retimed.sampled(1)):
            list(frames)
    assert plain.damage.startswith("truncated")
    assert sampled.damage == retimed.damage == plain.damage


@pytest.mark.parametrize(
    ("name", "codec", "options", "assumed"),
    [
        ("timed.h264", "libx264", {}, None),
        ("timed.hevc", "libx265", {"tuning": X265}, None),
        ("a.hevc", "libx265", {"tuning": {"x265-params": "log-level=none:vui-timing-info=0"}}, 25),
        ("a.mjpeg", "mjpeg", {"pixels": "yuvj420p"}, 25),
        ("mjpeg.avi", "mjpeg", {"pixels": "yuvj420p", "format": "mjpeg"}, 25),
        ("a.mp4", "libx264", {}, None),
        ("a.avi", "mpeg4", {}, None),
    ],
)
def test_an_assumed_rate_is_told_and_a_given_one_wins(name, codec, options, assumed):
    encode(name, drifting(24), codec, rate=12, **options)
    for fps, told, rate in [(None, assumed, assumed or 12), (2, None, 2)]:
        with Source(name, fps=fps) as source:
            assert (source.assumed_fps, source.rate, source.is_still) == (told, rate, False)
            times = [frame.time for frame in source.frames(lambda index, time: True)]
        assert (times, source.damage) == (pytest.approx(np.arange(24) / rate), None)
    assert [frame.index for frame in frames_of(name, fps=2, start=6, end=8)] == [12, 13, 14, 15]


def test_h264_without_timing():
    """x264 always notes a rate, so this is a stream of one raw macroblock a frame, written by hand."""

    def unit(header, bits, tail=b""):
        bits = bits.replace(" ", "")
        bits += "0" * (-len(bits) % 8)
        return b"\0\0\0\1" + bytes([header]) + int(bits, 2).to_bytes(len(bits) // 8) + tail

    sequence = unit(0x67, "01000010 00000000 00001010 1 1 011 1 0 1 1 1 0 0 0 1")
    picture = unit(0x68, "1 1 0 0 1 1 1 0 00 1 1 1 0 0 0 1")
    frames = [
        unit(0x65, f"1 0001000 1 0000 {('1', '010')[n % 2]} 00 1 000011010", bytes([99 + n]) * 384 + b"\x80")
        for n in range(20)
    ]
    Path("a.h264").write_bytes(b"".join(sequence + picture + frame for frame in frames))
    with Source("a.h264") as source:
        assert source.assumed_fps == 25
        assert [f.time for f in source.frames(lambda index, time: True)] == pytest.approx(np.arange(20) / 25)


@pytest.mark.parametrize("fps", [0, -1, np.inf, np.nan])
def test_an_impossible_rate_is_refused(fps):
    with pytest.raises(MediaError, match="positive"):
        Source(encode("a.avi", drifting(2)), fps=fps)


def test_a_dahua_recording():
    data = b""
    with av.open(encode("a.h264", drifting(36), "libx264", rate=12, max_b_frames=0)) as container:
        for number, packet in enumerate(packet for packet in container.demux() if packet.size):
            kind, length = 0xFD if packet.is_keyframe else 0xFC, packet.size + 40
            date = 24 << 26 | 1 << 22 | 1 << 17 | number // 12
            data += struct.pack("<4sB3xIIIHBx", b"DHAV", kind, number, length, date, number * 1000 // 12, 8)
            data += bytes([0x80, 0, 64 // 8, 48 // 8, 0x81, 0, 8, 12]) + bytes(packet)
            data += struct.pack("<4sI", b"dhav", length)
    Path("a.dav").write_bytes(data)
    with Source("a.dav") as source:
        times = [frame.time for frame in source.frames(lambda index, time: True)]
    assert (times, source.damage) == (pytest.approx(np.arange(36) / 12, abs=2e-3), None)


@pytest.mark.parametrize("name", ["a.avif", "a.webp"])
def test_animations(name):
    first, *rest = (Image.fromarray(gray).convert("RGB") for gray in drifting(10))
    first.save(name, save_all=True, append_images=rest, duration=80)
    assert [frame.time for frame in frames_of(name)] == pytest.approx(np.arange(10) * 0.08)


@pytest.fixture
def folder():
    Path("take").mkdir()
    for number, gray in enumerate(drifting(12, (160, 120)), 1):
        Image.fromarray(gray).save(f"take/img_{number}.png")
    return Path("take")


def test_a_folder_of_frames_is_a_video(folder):
    with Source(folder) as source:
        assert (source.assumed_fps, source.is_still) == (25, False)
        np.testing.assert_array_equal([f.gray for f in source.sampled(0.04)], drifting(12, (160, 120)))
    with Source(folder, fps=2, start=1, end=2.5) as source:
        assert [time for time, _ in source.pictures()] == [1, 1.5, 2]
    assert (source.assumed_fps, source.end) == (None, 2.5)
    with pytest.raises(MediaError, match=r"ends at 0\.48 s"):
        frames_of(folder, start=1)


@pytest.mark.parametrize("colour", [False, True])
def test_a_bad_frame_in_a_folder_is_damage_only_if_it_is_wanted(folder, colour):
    (folder / "img_2.png").write_text("lost")
    with Source(folder) as source:
        assert len(list(source.frames(lambda index, time: index != 1, colour=colour))) == 11
    assert source.damage is None
    with Source(folder) as source:
        assert [f.index for f in source.frames(lambda index, time: index < 3, colour=colour)] == [0, 2]
    assert "img_2.png" in source.damage


def test_durations(folder):
    for name in ("a.mp4", "a.avi", "a.mkv", "a.ts"):
        assert duration(encode(name, drifting(50), "libx264")) == pytest.approx(2, abs=0.1)
    assert (duration("a.mp4", 10), duration("a.avi", 100), duration(folder, 4)) == (5, 0.5, 3)
    unknown = [encode("a.h264", drifting(5), "libx264"), folder / "img_1.png", "absent.mp4", "-"]
    assert [duration(path) for path in unknown] == [None] * 4
