"""The same action gives the same label, however it is saved."""

import struct
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image
from support import encode, extract, perform, silence

import actionrec
from actionrec.media.kinds import holds_media, numbered_frames
from actionrec.media.source import Source
from actionrec.vision.motion import SPEED

pillow_heif.register_heif_opener()
X265 = {"x265-params": "log-level=none"}


def frames_of(path, **span):
    with Source(path, **span) as source:
        return list(source.frames(lambda index, time: True))


def displayed(path, matrix):
    """Sets an MP4's display matrix."""
    data, (a, b, c, d) = bytearray(path.read_bytes()), (value << 16 for value in matrix)
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(data)
    return path


@pytest.fixture
def assert_read_alike(model):
    """A walker's speed shows faults of time, scale and orientation that the label might survive."""

    def speed(path):
        return np.median(extract(Path(path).absolute()).clips[0].rows["motion"][:, SPEED])

    def check(make):
        for action in ("handwaving", "walking"):
            path = make(action)
            (found,) = actionrec.predict(path, model)
            assert (found.label, found.warning, found.error) == (action, None, None)
        assert speed(path) == pytest.approx(speed(encode("plain.avi", perform("walking"))), rel=0.1)

    return check


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "options"),
    [
        ("a.mp4", "libx264", "yuv420p", {}),
        ("a.MOV", "libx265", "yuv420p10le", {"tuning": X265}),
        ("a.mkv", "libx264", "yuv444p", {"color_range": 2}),
        ("a.webm", "libvpx-vp9", "yuv420p", {"tuning": {"deadline": "realtime"}}),
        ("a.avi", "mjpeg", "yuvj422p", {}),
        ("b-frames.avi", "libx264", "yuv420p", {}),
        ("a.mpg", "mpeg2video", "yuv420p", {}),
        ("a.ts", "libx264", "yuv420p", {}),
        ("a.gif", "gif", "gray", {}),
        ("no-timestamps.h264", "libx264", "yuv420p", {}),
        ("a.png", "apng", "gray", {"format": "apng"}),
        ("a.mjpeg", "mjpeg", "yuvj420p", {}),
    ],
)
def test_containers_and_codecs(assert_read_alike, name, codec, pixels, options):
    assert_read_alike(lambda action: encode(name, perform(action), codec, pixels, **options))
    frames = frames_of(name)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(60) / 25, abs=2e-3)
    assert np.abs(frames[0].gray - perform("walking")[0].astype(int)).mean() < 2


@pytest.mark.parametrize("size", [(321, 243), (1280, 720), (360, 640)])
def test_sizes(assert_read_alike, size):
    def make(action):
        frames = perform(action, size=size if size[0] > size[1] else (360, 270))
        return encode("a.avi", [np.pad(f, ((size[1] - len(f), 0), (0, 0)), "edge") for f in frames])

    assert_read_alike(make)


def test_4k_is_reduced_to_the_same_picture():
    small = perform("boxing", 0.12, size=(640, 360))
    large = encode("4k.avi", [cv2.resize(frame, (3840, 2160)) for frame in small])
    assert (
        np.abs(frames_of(large)[0].gray - frames_of(encode("a.avi", small))[0].gray.astype(int)).mean() < 1.5
    )


@pytest.mark.parametrize("rate", [12, 30, 120])
def test_frame_rates(assert_read_alike, rate):
    assert_read_alike(lambda action: encode("a.avi", perform(action, rate=rate), rate=rate))


def test_variable_rate_with_a_late_start(assert_read_alike):
    times = np.cumsum(np.r_[np.full(60, 0.016), np.random.default_rng(0).uniform(0.03, 0.09, 24)]).tolist()
    late = [time + 100 for time in times]
    assert_read_alike(lambda action: encode("a.mkv", perform(action, times=times), "libx264", times=late))
    assert [frame.time for frame in frames_of("a.mkv")] == pytest.approx(np.array(times) - times[0], abs=2e-3)


def test_repeated_frames(assert_read_alike):
    assert_read_alike(lambda action: encode("a.avi", np.repeat(perform(action, rate=12), 5, axis=0), rate=60))


@pytest.mark.parametrize(("turns", "matrix"), [(1, (0, 1, -1, 0)), (2, (-1, 0, 0, -1)), (3, (0, -1, 1, 0))])
@pytest.mark.parametrize("pixels", ["yuv420p", "yuv420p10le"])
def test_rotation_metadata(assert_read_alike, turns, matrix, pixels):
    def make(action):
        path = encode("a.mp4", [np.rot90(frame, turns) for frame in perform(action)], "libx264", pixels)
        return displayed(path, matrix)

    assert_read_alike(make)


@pytest.mark.parametrize(
    ("store", "matrix"),
    [(np.fliplr, (-1, 0, 0, 1)), (np.flipud, (1, 0, 0, -1)), (np.transpose, (0, 1, 1, 0))],
)
def test_mirroring_metadata(assert_read_alike, store, matrix):
    assert_read_alike(
        lambda action: displayed(encode("a.mp4", list(map(store, perform(action))), "libx264"), matrix)
    )


def test_non_square_pixels(assert_read_alike):
    def make(action):
        squeezed = [cv2.resize(frame, (160, 240)) for frame in perform(action, size=(320, 240))]
        return encode("a.mp4", squeezed, "libx264", sample_aspect_ratio=Fraction(2))

    assert_read_alike(make)


@pytest.mark.parametrize("bars", [((160, 160), (0, 0)), ((0, 0), (54, 54)), ((30, 30), (40, 40))])
def test_black_bars(assert_read_alike, bars):
    assert_read_alike(
        lambda action: encode("a.avi", [np.pad(f, bars) for f in perform(action, size=(320, 240))])
    )
    assert frames_of("a.avi")[0].gray.shape == pytest.approx((120, 160), abs=2)


def test_a_figure_on_black_is_not_taken_for_bars():
    frames = [np.uint8(255 * (frame < 100)) for frame in perform("handwaving")]
    assert {frame.gray.shape for frame in frames_of(encode("a.mkv", frames, "ffv1", "gray"))} == {(120, 160)}


def test_dim_exposure(assert_read_alike):
    assert_read_alike(lambda action: encode("a.avi", [frame // 5 for frame in perform(action)]))


def test_audio_first_and_longer_with_tags_that_are_not_utf8(assert_read_alike):
    def prepare(container):
        container.metadata["title"] = "caf# ok"
        return silence(container)

    def make(action):
        path = encode("a.mkv", perform(action), prepare=prepare)
        path.write_bytes(path.read_bytes().replace(b"caf# ok", b"caf\xe9 ok"))
        return path

    assert_read_alike(make)


@pytest.mark.parametrize("name", ["a.mov", "a.mkv"])
def test_a_cover_picture_first(assert_read_alike, name):
    def prepare(container):
        cover = container.add_stream("mjpeg", 25, width=320, height=320, pix_fmt="yuvj420p")
        return lambda: container.mux(cover.encode(av.VideoFrame(320, 320, "yuvj420p")) + cover.encode())

    assert_read_alike(lambda action: encode(name, perform(action), prepare=prepare))


def test_size_pixel_format_and_clock_that_change_midway(assert_read_alike):
    def make(action):
        first = encode("1.ts", perform(action)[:40], "libx264").read_bytes()
        second = encode("2.ts", perform(action, size=(320, 240))[40:], "libx264", "yuv444p10le").read_bytes()
        Path("a.ts").write_bytes(first + second)
        return "a.ts"

    assert_read_alike(make)
    assert len(frames_of("a.ts")) == 60


@pytest.mark.parametrize("declared", [0, 7, 100_000])
def test_a_wrong_declared_frame_count(declared):
    data = bytearray(encode("a.avi", perform("boxing")).read_bytes())
    struct.pack_into("<I", data, data.index(b"strh") + 40, declared)
    Path("a.avi").write_bytes(data)
    assert len(frames_of("a.avi")) == 60


@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.mkv", "a.ts"])
def test_a_part_has_the_same_frames_as_the_whole(name):
    whole = frames_of(encode(name, perform("boxing", 12), "libx264", gop_size=40))
    part = frames_of(name, start=8, end=9)
    assert [frame.index for frame in part] == list(range(200, 225))
    np.testing.assert_array_equal(part[0].gray, whole[200].gray)


@pytest.mark.parametrize(
    "name", ["a b.avi", "http:x.avi", "concat:a|b.AVI", "%03d.avi", "拳击.avi", "\udcff.avi"]
)
def test_any_file_name(model, name):
    encode("plain.avi", perform("boxing")).rename(name)
    assert actionrec.predict(name, model)[0].label == "boxing"


@pytest.mark.parametrize(
    "variant",
    [
        "a.avif",
        "a.heic",
        "a.jpg",
        "a.BMP",
        "a.tiff",
        "a.webp",
        "16.png",
        "12.tif",
        "alpha.png",
        "exif.jpg",
        "png.avi",
    ],
)
def test_images(model, variant):
    gray = perform("handwaving", size=(480, 360))[8]
    image, options = Image.fromarray(gray).convert("RGB"), {"quality": 95}
    if variant[:2].isdigit():
        image, options = Image.fromarray(gray.astype(np.uint16) << int(variant[:2]) - 8), {}
    elif variant == "alpha.png":
        image = Image.fromarray(np.dstack([gray, np.full_like(gray, 255)]))
    elif variant == "exif.jpg":
        image, options["exif"] = image.rotate(90, expand=True), Image.Exif()
        options["exif"][0x0112] = 6
    elif variant == "png.avi":
        options["format"] = "png"
    image.save(variant, **options)
    Image.fromarray(gray).save("plain.png")
    assert np.abs(frames_of(variant)[0].gray - frames_of("plain.png")[0].gray.astype(int)).mean() < 1
    assert actionrec.predict(variant, model)[0].label == "handwaving"


def test_what_lies_under_transparent_pixels_is_ignored(model):
    gray = perform("handwaving")[8]
    noisy = np.where(gray < 100, gray, np.random.default_rng(0).integers(0, 255, gray.shape, np.uint8))
    Image.fromarray(np.dstack([noisy, np.uint8(255 * (gray < 100))])).save("cutout.png")
    assert actionrec.predict("cutout.png", model)[0].label == "handwaving"


def test_a_long_pause_between_frames_is_no_damage(model):
    times = [number / 25 + 3 * (number > 30) for number in range(60)]
    (found,) = actionrec.predict(encode("a.mkv", perform("boxing"), times=times, prepare=silence), model)
    assert found.warning is found.error is None


@pytest.mark.parametrize(
    ("start", "end", "cause"), [(1.01, 1.02, "no frame between"), (1e300, np.inf, "ends at")]
)
def test_a_part_without_frames_is_an_error(model, start, end, cause):
    assert (
        cause in actionrec.predict(encode("a.mp4", perform("boxing")), model, start=start, end=end)[0].error
    )


@pytest.mark.parametrize("name", ["a.HEIC", "heic.mp4"])
def test_a_tiled_heic_is_read_whole_and_upright(name):
    gray, exif = perform("handwaving", size=(1280, 960))[8], Image.Exif()
    exif[0x0112] = 6
    stored = pillow_heif.from_pillow(Image.fromarray(np.rot90(gray)).convert("RGB"))
    stored.save(name, tile_size=512, exif=exif.tobytes(), enc_params={"preset": "ultrafast"})
    assert b"grid" in Path(name).read_bytes()
    Image.fromarray(gray).save("plain.png")
    (frame,) = frames_of(name)
    assert frame.size == (1280, 960)
    assert np.abs(frame.gray - frames_of("plain.png")[0].gray.astype(int)).mean() < 2


@pytest.mark.parametrize(("name", "copies"), [("photo.avi", 1), ("photo", 2), ("photo.jpg", 4)])
def test_a_jpeg_that_is_misnamed_or_carries_others_is_a_still(name, copies):
    Image.fromarray(perform("boxing")[0]).save(name, "jpeg")
    Path(name).write_bytes(Path(name).read_bytes() * copies)
    with Source(name) as source:
        assert (source.is_still, source.assumed_fps) == (True, None)


def test_what_holds_media(capfd):
    encode("a.mkv", perform("boxing", 0.2)).rename("camera.rec")
    encode("a.ts", perform("boxing", 0.2), "libx264")
    Image.new("L", (8, 8)).save("scan", "png")
    Path("cars").write_text("BMW and other makes")
    Path("list").write_text("ffconcat version 1.0\nfile a.ts\n")
    Path("noise.bin").write_bytes(np.random.default_rng(0).bytes(5000))
    Path("labels.csv").write_text("path,label")
    assert all(map(holds_media, ["camera.rec", "scan", "a.DAV", "a.divx", "a.mod", "a.avif", "a.heic"]))
    assert not any(map(holds_media, ["cars", "list", "noise.bin", "labels.csv", "absent", "-"]))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("frames", "others", "is_series"),
    [
        ("img_9.jpg img_10.jpg img_011.JPG", ".img_1.jpg notes.txt", True),
        ("cam2_0.png cam2_5.png cam2_10.png", "", True),
        ("ann_1.jpg bo_2.jpg", "", False),
        ("1_1.jpg 1_2.jpg 2_1.jpg", "", False),
        ("1.jpg 01.jpg 2.jpg", "", False),
        ("1.jpg", "", False),
        ("", "1.mp4 2.mp4", False),
    ],
)
def test_numbered_frames(frames, others, is_series):
    for name in f"{frames} {others}".split():
        Path(name).touch()
    assert [Path(path).name for path in numbered_frames(".")] == (frames.split() if is_series else [])
