"""The small upright gray picture that every input is reduced to."""

from dataclasses import dataclass

import cv2
import numpy as np

from actionrec.arrays import Array

HEIGHT = 120  # KTH's own; all sizes in `vision` are for this
MAX_WIDTH = 640
View = tuple[float, float, float, float]  # x, y, width and height, as shares of the upright picture
WHOLE: View = (0, 0, 1, 1)


@dataclass(slots=True)
class Frame:
    index: int  # from 0
    time: float  # seconds after the first frame
    gray: Array  # HEIGHT rows of uint8
    view: View = WHOLE  # the part of the picture that is left once black bars are cut off


@dataclass(frozen=True)
class Orientation:
    """What makes a stored picture upright: a mirror from left to right, then quarter turns anticlockwise."""

    turns: int = 0
    mirrored: bool = False

    def apply(self, picture: Array) -> Array:
        if self.mirrored:
            picture = picture[:, ::-1]
        return np.ascontiguousarray(np.rot90(picture, self.turns) if self.turns else picture)


UPRIGHT = Orientation()


class Reducer:
    """Turns the luma planes of one input into frames."""

    def __init__(self) -> None:
        self._bars = (0, 0)

    def __call__(
        self,
        luma: Array,
        *,
        index: int = 0,
        time: float = 0,
        limited: bool = False,
        orientation: Orientation = UPRIGHT,
        aspect: float = 1,
    ) -> Frame:
        """`limited` means that black is 16 and white 235. `aspect` is a pixel's width over its height."""
        rows, columns = luma.shape
        top, left = self._find_bars(luma, black=22 if limited else 7)
        luma = luma[top : rows - top, left : columns - left]
        x, y = left / columns, top / rows
        ratio = aspect * luma.shape[1] / luma.shape[0]
        if orientation.turns % 2:
            x, y, ratio = y, x, 1 / ratio
        width = min(max(round(HEIGHT * ratio), 16), MAX_WIDTH)
        gray = _shrink(luma, (HEIGHT, width) if orientation.turns % 2 else (width, HEIGHT))
        gray = cv2.addWeighted(gray, 255 / 219, gray, 0, -16 * 255 / 219) if limited else gray.copy()
        gray = orientation.apply(gray)
        return Frame(index, time, gray, (x, y, 1 - 2 * x, 1 - 2 * y))

    def _find_bars(self, luma: Array, black: int) -> tuple[int, int]:
        if luma[0, 0] > black or luma[-1, -1] > black:
            return 0, 0
        top = _bar(luma, black)
        bars = top, _bar(luma[top : len(luma) - top].T, black)
        # Compression blurs a bar's edge; following it would make the picture jump.
        if any(abs(a - b) > 0.02 * side for a, b, side in zip(bars, self._bars, luma.shape, strict=True)):
            self._bars = bars
        return self._bars if 2 * self._bars[0] < luma.shape[0] and 2 * self._bars[1] < luma.shape[1] else bars


def _bar(luma: Array, black: int) -> int:
    """The depth of matching black bars above and below a picture."""
    lit = (luma[:, :: max(1, luma.shape[1] // 32)] > black).mean(axis=1)
    filled = lit > 0.6 * lit.max()
    top, bottom = int(filled.argmax()), int(filled[::-1].argmax())
    depth = max(top, bottom)
    # A figure on a black ground has no straight, well-lit edge.
    is_bar = (
        abs(top - bottom) <= 2 + 0.02 * len(lit) and lit[top] > 0.4 and lit[: top + 1].sum() < 1 + 0.15 * top
    )
    return depth if is_bar and 0.02 * len(lit) < depth < 0.4 * len(lit) else 0


def _shrink(image: Array, size: tuple[int, int]) -> Array:
    """Halving has a fast path in OpenCV that other averaging factors lack."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        rows, columns = image.shape[0] // 2, image.shape[1] // 2
        image = cv2.resize(image[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
    return image if image.shape[::-1] == size else cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
