"""Writing H.264, and AAC sound, that browsers play."""

import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction

import av
from av.container import OutputContainer

from actionrec import marks
from actionrec.arrays import Array
from actionrec.files import PathLike, atomic_write

SAMPLE_RATE = 48_000  # what cameras record, so most sound needs no resampling
_TICK = Fraction(1, 90_000)
_BT601 = 6  # FFmpeg's AVColorSpace for the matrix by which it turns RGB into YUV


class Encoder:
    """Takes pictures, and after the first of them sound too if it was given a `layout`."""

    def __init__(self, container: OutputContainer, rate: float, layout: str | None) -> None:
        self._container = container
        options = {"crf": "20", "preset": "veryfast"}
        video = container.add_stream("libx264", Fraction(rate).limit_denominator(1001), options)
        assert isinstance(video, av.VideoStream)
        self._video, codec = video, video.codec_context
        codec.pix_fmt, codec.time_base, codec.thread_type = "yuv420p", _TICK, "AUTO"
        codec.colorspace = _BT601  # players take an untagged large picture for BT.709
        self._audio = container.add_stream("aac", SAMPLE_RATE, layout=layout) if layout else None
        self._samples = 0

    def show(self, time: float, rgb: Array) -> None:
        """Show a picture from `time` seconds on, at the size of the first."""
        codec = self._video.codec_context
        if not codec.is_open:
            codec.height, codec.width = (side + side % 2 for side in rgb.shape[:2])
        frame = av.VideoFrame.from_ndarray(rgb, format="rgb24")
        frame.pts, frame.time_base = round(time / _TICK), _TICK
        self._container.mux(self._video.encode(frame))

    def play(self, samples: Array) -> None:
        """Append sound: float32 channels × samples, at SAMPLE_RATE."""
        if self._audio is None or not samples.size:
            return
        frame = av.AudioFrame.from_ndarray(samples.copy(), "fltp", self._audio.codec_context.layout.name)
        frame.sample_rate, frame.pts, frame.time_base = SAMPLE_RATE, self._samples, Fraction(1, SAMPLE_RATE)
        self._samples += frame.samples
        self._container.mux(self._audio.encode(frame))

    def flush(self) -> None:
        self._container.mux(self._video.encode())
        if self._audio is not None:
            self._container.mux(self._audio.encode())


@contextmanager
def open_video(
    path: PathLike,
    *,
    rate: float,
    layout: str | None = None,
    kind: marks.Kind = marks.CLIP,
    force: bool = False,
) -> Iterator[Encoder]:
    """An MP4 that appears once it is whole. `layout` is "mono" or "stereo", for one with sound."""
    with atomic_write(path, kind, force=force) as file:
        with av.open(file, "w", format="mp4") as container:
            encoder = Encoder(container, rate, layout)
            yield encoder
            encoder.flush()
        # In a box that players skip. A tag would be copied into whatever the user makes of this video.
        mark = kind.mark.encode()
        file.seek(0, os.SEEK_END)
        file.write(struct.pack(">I4s", 8 + len(mark), b"free") + mark)


def write_video(
    path: PathLike,
    pictures: Iterable[tuple[float, Array]],
    *,
    rate: float,
    kind: marks.Kind = marks.CLIP,
    force: bool = False,
) -> None:
    """Write RGB pictures, each shown at its time in seconds, as an MP4 the size of the first."""
    with open_video(path, rate=rate, kind=kind, force=force) as encoder:
        for time, rgb in pictures:
            encoder.show(time, rgb)
