"""A crop shows the upright picture in its true colours, however the picture is stored."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from test_media import displayed

from actionrec.media.source import Source

IDENTITY = np.eye(2, 3)


def scene(size=(320, 240)):
    """Smooth, so that subsampled chroma loses little, and different everywhere."""
    spots = np.random.default_rng(0).integers(30, 225, (4, 5, 3), np.uint8)
    return cv2.resize(spots, size, interpolation=cv2.INTER_LINEAR)


def film(name, rgb, pixels="yuv420p", codec="libx264", matrix="ITU601", levels=1, **options):
    with av.open(name, "w") as container:
        stream = container.add_stream(codec, 25, {"crf": "1"} if codec == "libx264" else {})
        context = stream.codec_context
        context.height, context.width, context.pix_fmt = *rgb.shape[:2], pixels
        tag = {"ITU601": 6, "ITU709": 1}[matrix]
        for key, value in {"colorspace": tag, "color_range": levels, **options}.items():
            setattr(stream.codec_context, key, value)
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), format="rgb24")
        frame = frame.reformat(format=pixels, dst_colorspace=matrix, dst_color_range=levels)
        container.mux(stream.encode(frame) + stream.encode())
    return name


def first_frame(path):
    with Source(path) as source:
        return next(source.frames(lambda index, time: True, colour=True))


def assert_shows(frame, rgb):
    assert frame.size == rgb.shape[1::-1]
    random = np.random.default_rng(1)
    for scale in (0.5, 1, 2.5, 5):
        to_picture = cv2.getRotationMatrix2D((0, 0), random.uniform(-180, 180), scale)
        to_picture[:, 2] = random.uniform(0.3, 0.7, 2) * frame.size - to_picture[:, :2] @ (48, 32)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        expected = cv2.warpAffine(rgb, to_picture, (96, 64), flags=flags)
        assert np.abs(frame.crop(to_picture, (96, 64)) - expected.astype(int)).mean() < 2


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv422p", "yuv444p", "yuv420p10le", "yuv444p10le"])
@pytest.mark.parametrize("matrix", ["ITU601", "ITU709"])
@pytest.mark.parametrize("levels", [1, 2])
def test_matrices_and_ranges(pixels, matrix, levels):
    assert_shows(first_frame(film("a.mp4", scene(), pixels, matrix=matrix, levels=levels)), scene())


def test_rgb_video():
    assert_shows(first_frame(film("a.mkv", scene(), "bgr0", "ffv1", levels=2)), scene())


@pytest.mark.parametrize(
    ("store", "matrix"),
    [
        (np.rot90, (0, 1, -1, 0)),
        (lambda rgb: np.rot90(rgb, 2), (-1, 0, 0, -1)),
        (lambda rgb: np.rot90(rgb, 3), (0, -1, 1, 0)),
        (np.fliplr, (-1, 0, 0, 1)),
        (np.flipud, (1, 0, 0, -1)),
        (lambda rgb: rgb.swapaxes(0, 1), (0, 1, 1, 0)),
    ],
)
@pytest.mark.parametrize("aspect", [1, 2])
def test_orientation_and_pixel_aspect(tmp_path, store, matrix, aspect):
    stored = cv2.resize(np.ascontiguousarray(store(scene())), None, fx=1 / aspect, fy=1)
    film("a.mp4", stored, sample_aspect_ratio=Fraction(aspect))
    assert_shows(first_frame(displayed(tmp_path / "a.mp4", matrix)), scene())


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tiff", "a.webp"])
def test_turned_images_keep_their_full_size(name):
    rgb, exif = scene((2000, 1500) if name == "a.jpg" else (320, 240)), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(rgb)).save(name, exif=exif, **({} if name == "a.tiff" else {"quality": 98}))
    assert_shows(first_frame(name), rgb)


def test_fine_stripes_shrink_to_gray_and_the_outside_is_black():
    stripes = np.zeros((720, 1280, 3), np.uint8)
    stripes[:, ::2] = 255
    frame = first_frame(film("a.mp4", stripes))
    assert np.abs(frame.crop(np.array([[6, 0, 100], [0, 6, 100]]), (64, 64)) - 127.5).max() < 4
    for shift in (-9000, 9000):
        assert not frame.crop(np.array([[6, 0, shift], [0, 6, shift]]), (64, 64)).any()


def test_a_released_frame_keeps_only_its_gray():
    frame = first_frame(film("a.mp4", scene()))
    with Source("a.mp4") as source:
        (eager,) = source.frames(lambda index, time: True)
    np.testing.assert_array_equal(frame.gray, eager.gray)
    frame.release()
    assert (frame.gray.shape, frame.view, frame.size) == ((120, 160), (0, 0, 1, 1), (320, 240))
    for released in (frame, eager):
        with pytest.raises(RuntimeError, match="released"):
            released.crop(IDENTITY, (8, 8))
