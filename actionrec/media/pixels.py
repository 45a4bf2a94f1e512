"""A video's decoded pictures as upright arrays, whatever their pixel format."""

import math
import struct
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from actionrec.arrays import Array
from actionrec.errors import MediaError
from actionrec.media.frame import Frame, Reduced
from actionrec.media.geometry import UPRIGHT, Orientation, Size, cut_out
from actionrec.media.gray import Reducer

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
_PLANAR = _LUMA_FIRST - {"nv12", "nv21"}
# The shares of red and blue in luma, by FFmpeg's AVColorSpace. Like FFmpeg, take the rest for BT.601.
_RED_AND_BLUE = {1: (0.2126, 0.0722), 7: (0.212, 0.087), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_BT601 = (0.299, 0.114)
_MAX_ASPECT = 4  # a wider pixel is a damaged header, and would take much memory


class Pixels:
    def __init__(self, first: av.VideoFrame, aspect: float) -> None:
        self.orientation, self._aspect = _orientation(first), aspect
        self._reducer = Reducer()
        self._reformatters: defaultdict[str, VideoReformatter] = defaultdict(VideoReformatter)

    def frame(self, index: int, time: float, picture: av.VideoFrame) -> Frame:
        luma = picture if picture.format.name in _LUMA_FIRST else self.convert(picture, "gray")
        reduce = self._reducer.prepare(
            _plane(luma, 0),
            limited=picture.format.name in _LUMA_FIRST and _is_limited(picture),
            orientation=self.orientation,
            aspect=self._aspect,
        )
        size = self._square_width(picture), picture.height
        size = size[::-1] if self.orientation.turns % 2 else size
        return Frame(index, time, _Decoded(self, picture, size, reduce))

    def colour(self, picture: av.VideoFrame) -> Array:
        """The upright RGB picture with square pixels."""
        rgb = self.convert(picture, "rgb24", self._square_width(picture)).to_ndarray()
        return self.orientation.apply(rgb)

    def convert(self, picture: av.VideoFrame, pixel_format: str, width: int | None = None) -> av.VideoFrame:
        """Gray and RGB come in full range. YUV keeps its range, which makes it a mere shift of bits."""
        levels = picture.color_range if pixel_format.startswith("yuv") else ColorRange.JPEG
        try:
            return self._reformatters[pixel_format].reformat(
                picture, width, format=pixel_format, dst_color_range=levels
            )
        except av.FFmpegError as error:
            raise MediaError(f"its pixel format {picture.format.name} is not supported") from error

    def _square_width(self, picture: av.VideoFrame) -> int:
        return max(2, round(picture.width * min(self._aspect, _MAX_ASPECT)))


@dataclass
class _Decoded:
    """A video's picture. Its planes are warped as they are stored, and only the crop is made RGB."""

    pixels: Pixels
    picture: av.VideoFrame
    size: Size
    reduce: Callable[[], Reduced]

    def crop(self, to_picture: Array, size: Size) -> Array:
        picture, orientation = self._warpable, self.pixels.orientation
        if picture.format.name == "rgb24":
            return cut_out(picture.to_ndarray(), self.size, to_picture, size, orientation)
        limited = _is_limited(picture)
        planes = [
            cut_out(_plane(picture, number), self.size, to_picture, size, orientation, outside=black)
            for number, black in enumerate((16 * limited, 128, 128))
        ]
        return cv2.transform(cv2.merge(planes), _yuv_to_rgb(picture.colorspace, limited))

    @cached_property
    def _warpable(self) -> av.VideoFrame:
        name = self.picture.format.name
        if name in _PLANAR:
            return self.picture
        return self.pixels.convert(self.picture, "yuv420p" if name.startswith("yuv420p") else "rgb24")


def _plane(picture: av.VideoFrame, number: int) -> Array:
    plane = picture.planes[number]
    return np.ndarray((plane.height, plane.width), np.uint8, plane, strides=(plane.line_size, 1))  # type: ignore[arg-type]


def _is_limited(picture: av.VideoFrame) -> bool:
    return not picture.format.name.startswith("yuvj") and picture.color_range != ColorRange.JPEG


@cache
def _yuv_to_rgb(colour_space: int, limited: bool) -> Array:
    """The 3×4 affine map from 8-bit Y, U and V to R, G and B."""
    red, blue = _RED_AND_BLUE.get(colour_space, _BT601)
    luma = np.array([red, 1 - red - blue, blue])
    to_yuv = np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])
    to_rgb = np.linalg.inv(to_yuv) * (255 / np.array([219, 224, 224]) if limited else 1)
    return np.column_stack([to_rgb, -to_rgb @ [16 * limited, 128, 128]])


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
