"""Writing H.264 that browsers play."""

from collections.abc import Iterable
from fractions import Fraction

import av

from actionrec.arrays import Array
from actionrec.files import PathLike, atomic_write

_TICK = Fraction(1, 90_000)


def write_video(path: PathLike, pictures: Iterable[tuple[float, Array]], *, rate: float) -> None:
    """Write RGB pictures, each shown at its time in seconds, as an MP4 the size of the first."""
    with atomic_write(path) as file, av.open(file, "w", format="mp4") as container:
        options = {"crf": "20", "preset": "veryfast"}
        stream = container.add_stream("libx264", Fraction(rate).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        stream.pix_fmt, stream.codec_context.time_base = "yuv420p", _TICK
        stream.codec_context.thread_type = "AUTO"
        for number, (time, rgb) in enumerate(pictures):
            if number == 0:
                stream.height, stream.width = (side + side % 2 for side in rgb.shape[:2])
            frame = av.VideoFrame.from_ndarray(rgb, format="rgb24")
            frame.pts, frame.time_base = round(time / _TICK), _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
