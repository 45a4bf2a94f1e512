"""Writing H.264 that browsers play."""

import os
import struct
from collections.abc import Iterable
from fractions import Fraction
from typing import BinaryIO

import av

from actionrec import marks
from actionrec.arrays import Array
from actionrec.files import PathLike, atomic_write

_TICK = Fraction(1, 90_000)


def write_video(
    path: PathLike,
    pictures: Iterable[tuple[float, Array]],
    *,
    rate: float,
    kind: marks.Kind = marks.CLIP,
    force: bool = False,
) -> None:
    """Write RGB pictures, each shown at its time in seconds, as an MP4 the size of the first."""
    with atomic_write(path, kind, force=force) as file:
        _encode(file, pictures, rate)
        # In a box that players skip. A tag would be copied into whatever the user makes of this video.
        mark = kind.mark.encode()
        file.seek(0, os.SEEK_END)
        file.write(struct.pack(">I4s", 8 + len(mark), b"free") + mark)


def _encode(file: BinaryIO, pictures: Iterable[tuple[float, Array]], rate: float) -> None:
    with av.open(file, "w", format="mp4") as container:
        options = {"crf": "20", "preset": "veryfast"}
        stream = container.add_stream("libx264", Fraction(rate).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.pix_fmt, codec.time_base, codec.thread_type = "yuv420p", _TICK, "AUTO"
        for number, (time, rgb) in enumerate(pictures):
            if number == 0:
                codec.height, codec.width = (side + side % 2 for side in rgb.shape[:2])
            frame = av.VideoFrame.from_ndarray(rgb, format="rgb24")
            frame.pts, frame.time_base = round(time / _TICK), _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
