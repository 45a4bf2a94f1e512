"""One moment of an input, made gray or colour only when asked."""

from collections.abc import Callable
from functools import cached_property
from typing import Protocol

from actionrec.arrays import Array
from actionrec.media.geometry import Size

HEIGHT = 120  # KTH's own; all sizes in `vision` are for this
MAX_WIDTH = 640
ASSUMED_FPS = 25.0  # where an input has no timing; FFmpeg assumes the same
View = tuple[float, float, float, float]  # x, y, width and height, as shares of the upright picture
Reduced = tuple[Array, View]
Chooser = Callable[[int, float], bool]  # given a frame's index and time, whether it is wanted


class Picture(Protocol):
    """A frame's pixels as they are stored."""

    @property
    def size(self) -> Size: ...

    @property
    def reduce(self) -> Callable[[], Reduced]: ...

    def crop(self, to_picture: Array, size: Size) -> Array: ...


class Frame:
    def __init__(self, index: int, time: float, picture: Picture) -> None:
        self.index = index  # from 0
        self.time = time  # seconds after the first frame
        self._picture: Picture | None = picture

    @cached_property
    def size(self) -> Size:
        """Of the whole upright picture with square pixels, black bars included."""
        return self._held().size

    @property
    def gray(self) -> Array:
        """HEIGHT rows of uint8."""
        return self._reduced[0]

    @property
    def view(self) -> View:
        """The part of the picture that `gray` shows: what is left once black bars are cut off."""
        return self._reduced[1]

    def crop(self, to_picture: Array, size: Size) -> Array:
        """A piece of the picture as RGB uint8, black where it reaches outside.

        `to_picture` is the 2×3 affine map from the piece's (x, y) to the upright picture's. As in OpenCV,
        whole numbers are the centres of pixels.
        """
        return self._held().crop(to_picture, size)

    def release(self) -> None:
        """Drop the large picture. `size` remains, and `gray` and `view` if either has been asked for."""
        _ = self.size
        self._picture = None

    def in_gray(self) -> "Frame":
        """This frame, reduced and released."""
        _ = self._reduced
        self.release()
        return self

    @cached_property
    def _reduced(self) -> Reduced:
        return self._held().reduce()

    def _held(self) -> Picture:
        if self._picture is None:
            raise RuntimeError(f"the picture of frame {self.index} has been released")
        return self._picture
