"""A video's decoded pictures as upright arrays, whatever their pixel format."""

import math
import struct

import av
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from actionrec.arrays import Array
from actionrec.errors import MediaError
from actionrec.media.frame import UPRIGHT, Frame, Orientation, Reducer

# Formats whose first plane is 8-bit gray already.
_LUMA_FIRST = frozenset(
    [
        "yuv420p",
        "yuv422p",
        "yuv444p",
        "yuv411p",
        "yuv410p",
        "yuvj420p",
        "yuvj422p",
        "yuvj444p",
        "yuva420p",
        "nv12",
        "nv21",
    ]
)


class Pixels:
    def __init__(self, first: av.VideoFrame, aspect: float) -> None:
        self._orientation, self._aspect = _orientation(first), aspect
        self._reduce, self._reformatter = Reducer(), VideoReformatter()

    def reduce(self, index: int, time: float, picture: av.VideoFrame) -> Frame:
        name = picture.format.name
        if name in _LUMA_FIRST:
            limited = not name.startswith("yuvj") and picture.color_range != ColorRange.JPEG
        else:
            picture, limited = self._convert(picture, "gray"), False
        plane = picture.planes[0]
        luma = np.ndarray((plane.height, plane.width), np.uint8, plane, strides=(plane.line_size, 1))  # type: ignore[arg-type]
        return self._reduce(
            luma, index=index, time=time, limited=limited, orientation=self._orientation, aspect=self._aspect
        )

    def colour(self, picture: av.VideoFrame) -> Array:
        """The upright RGB picture with square pixels."""
        width = max(2, round(picture.width * min(self._aspect, 4)))
        rgb = self._convert(picture, "rgb24", width).to_ndarray()
        return self._orientation.apply(rgb)

    def _convert(self, picture: av.VideoFrame, pixel_format: str, width: int | None = None) -> av.VideoFrame:
        try:
            return self._reformatter.reformat(
                picture, width, format=pixel_format, dst_color_range=ColorRange.JPEG
            )
        except av.FFmpegError as error:
            raise MediaError(f"its pixel format {picture.format.name} is not supported") from error


def _orientation(picture: av.VideoFrame) -> Orientation:
    """From the display matrix. `picture.rotation` would take a mirror for half a turn."""
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return UPRIGHT
    a, b, _, c, d = struct.unpack_from("=5i", bytes(matrix))
    mirrored = a * d < b * c
    return Orientation(
        round(-2 / math.pi * (math.atan2(-b, -a) if mirrored else math.atan2(b, a))) % 4, mirrored
    )
