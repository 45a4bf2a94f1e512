"""One way in for videos, images and standard input."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice
from types import TracebackType
from typing import BinaryIO, Self

from actionrec.arrays import Array
from actionrec.errors import MediaError
from actionrec.files import PathLike
from actionrec.media.frame import HEIGHT, Frame, Reducer
from actionrec.media.kinds import STDIN, is_image, open_input
from actionrec.media.video import Video

Chooser = Callable[[int, float], bool]  # given a frame's index and time, whether it is wanted


class Source:
    """An open input, or the part of it from `start` to `end` seconds. It can be read once.

    `threads` lets a large video be decoded on all cores.
    """

    def __init__(
        self, path: PathLike, *, start: float = 0, end: float = math.inf, threads: bool = True
    ) -> None:
        self._span = start, end
        self._video: Video | None = None
        self._file: BinaryIO
        with ExitStack() as opened:
            if path == STDIN:
                self._file = opened.enter_context(_standard_input())
                head = b""
            else:
                self._file = opened.enter_context(open_input(path))
                head = self._file.read(512)
                self._file.seek(0)
            if not is_image(head, path):
                self._video = Video(self._file, head, threads=threads)
                opened.callback(self._video.close)
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self._opened.close()

    @property
    def rate(self) -> float:
        """Frames a second, as declared."""
        return self._video.rate if self._video else 1

    @property
    def end(self) -> float:
        """How many seconds in the reading has got."""
        return self._video.end if self._video else 0

    @property
    def damage(self) -> str | None:
        """After reading, how much was lost, if anything was."""
        return self._video.damage if self._video else None

    def frames(self, wanted: Chooser) -> Iterator[Frame]:
        if self._video is None:
            yield Reducer()(self._image("L", 4 * HEIGHT))
            return
        self._video.skip_deblocking()
        decoded = self._video.decode(*self._span)
        frames = (
            self._video.pixels.reduce(index, time, picture)
            for index, time, picture in decoded
            if wanted(index, time)
        )
        # Decoding a run of frames and then analysing them keeps each in the processor's caches.
        while run := list(islice(frames, 32 if self._file.seekable() else 1)):
            yield from run

    def pictures(self) -> Iterator[tuple[float, Array]]:
        """The time and the upright RGB picture of every frame."""
        if self._video is None:
            yield 0, self._image("RGB", 1080)
            return
        for _, time, picture in self._video.decode(*self._span):
            yield time, self._video.pixels.colour(picture)

    def _image(self, mode: str, rows: int) -> Array:
        from actionrec.media.image import read_image  # Pillow's import would slow every video

        return read_image(self._file, mode, rows=rows)


def _standard_input() -> BinaryIO:
    """Unbuffered, so that a live stream's bytes arrive as they are sent."""
    if sys.stdin is None or sys.stdin.isatty():
        raise MediaError("nothing is piped to standard input")
    return open(sys.stdin.fileno(), "rb", 0, closefd=False)
