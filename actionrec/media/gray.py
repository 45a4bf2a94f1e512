"""The small upright gray picture that every input can be reduced to."""

from collections.abc import Callable
from functools import partial

import cv2

from actionrec.arrays import Array
from actionrec.media.frame import HEIGHT, MAX_WIDTH, Reduced
from actionrec.media.geometry import UPRIGHT, Orientation, halve


class Reducer:
    """Reduces the luma planes of one input, which it must be shown in order."""

    def __init__(self) -> None:
        self._bars = (0, 0)

    def prepare(
        self, luma: Array, *, limited: bool = False, orientation: Orientation = UPRIGHT, aspect: float = 1
    ) -> Callable[[], Reduced]:
        """Find the bars now, as they depend on earlier frames, and return the rest of the work.

        `limited` means that black is 16 and white 235. `aspect` is a pixel's width over its height.
        """
        bars = self._find_bars(luma, black=22 if limited else 7)
        return partial(_reduce, luma, bars, limited, orientation, aspect)

    def _find_bars(self, luma: Array, black: int) -> tuple[int, int]:
        if luma[0, 0] > black or luma[-1, -1] > black:
            return 0, 0
        top = _bar(luma, black)
        bars = top, _bar(luma[top : len(luma) - top].T, black)
        # Compression blurs a bar's edge; following it would make the picture jump.
        if any(abs(a - b) > 0.02 * side for a, b, side in zip(bars, self._bars, luma.shape, strict=True)):
            self._bars = bars
        return self._bars if 2 * self._bars[0] < luma.shape[0] and 2 * self._bars[1] < luma.shape[1] else bars


def _reduce(
    luma: Array, bars: tuple[int, int], limited: bool, orientation: Orientation, aspect: float
) -> Reduced:
    (rows, columns), (top, left) = luma.shape, bars
    luma = luma[top : rows - top, left : columns - left]
    x, y = left / columns, top / rows
    ratio = aspect * luma.shape[1] / luma.shape[0]
    if orientation.turns % 2:
        x, y, ratio = y, x, 1 / ratio
    width = min(max(round(HEIGHT * ratio), 16), MAX_WIDTH)
    gray = _shrink(luma, (HEIGHT, width) if orientation.turns % 2 else (width, HEIGHT))
    gray = cv2.addWeighted(gray, 255 / 219, gray, 0, -16 * 255 / 219) if limited else gray.copy()
    return orientation.apply(gray), (x, y, 1 - 2 * x, 1 - 2 * y)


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
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = halve(image)
    return image if image.shape[::-1] == size else cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
