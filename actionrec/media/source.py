"""One way in for videos, images, folders of frames and standard input."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from types import TracebackType
from typing import BinaryIO, Protocol, Self

from actionrec.arrays import Array
from actionrec.errors import MediaError
from actionrec.files import PathLike
from actionrec.media.frame import Chooser, Frame
from actionrec.media.kinds import HEAD_BYTES, STDIN, is_image, open_input
from actionrec.media.span import Span
from actionrec.media.ticks import Ticks
from actionrec.media.video import Video


class _Reader(Protocol):
    @property
    def rate(self) -> float: ...
    @property
    def end(self) -> float: ...
    @property
    def duration(self) -> float | None: ...
    @property
    def assumed_fps(self) -> float | None: ...
    @property
    def damage(self) -> str | None: ...
    def frames(self, wanted: Chooser, *, colour: bool) -> Iterator[Frame]: ...
    def pictures(self) -> Iterator[tuple[float, Array]]: ...


class Source:
    """An open input, or the part of it from `start` to `end` seconds. It can be read once.

    `fps` replaces the input's own timing: frame n is at n / fps seconds. `threads` lets a large video be
    decoded on all cores.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        start: float = 0,
        end: float = math.inf,
        threads: bool = True,
        fps: float | None = None,
    ) -> None:
        if fps is not None and not 0 < fps < math.inf:
            raise MediaError(f"the frame rate must be a positive number, not {fps:g}")
        self.is_still = False
        with ExitStack() as self._opened:
            self._reader = self._open(path, Span(start, end), fps, threads)
            self._opened = self._opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self._opened.close()

    @property
    def rate(self) -> float:
        """Frames a second, as given or declared."""
        return self._reader.rate

    @property
    def assumed_fps(self) -> float | None:
        """The rate that is assumed, if the input has no timing and no `fps` was given."""
        return self._reader.assumed_fps

    @property
    def duration(self) -> float | None:
        """The seconds that the whole input declares, if it does."""
        return self._reader.duration

    @property
    def end(self) -> float:
        """How many seconds in the reading has got."""
        return self._reader.end

    @property
    def damage(self) -> str | None:
        """After reading, how much was lost, if anything was."""
        return self._reader.damage

    def frames(self, wanted: Chooser, *, colour: bool = False) -> Iterator[Frame]:
        """With `colour`, each frame holds its whole picture until it is released. Without, only its gray."""
        return self._reader.frames(wanted, colour=colour)

    def sampled(self, period: float) -> Iterator[Frame]:
        """The frame nearest each multiple of `period` seconds, in colour. Others may go undecoded."""
        return self.frames(Ticks(period, self.rate), colour=True)

    def pictures(self) -> Iterator[tuple[float, Array]]:
        """The time and the upright RGB picture of every frame."""
        return self._reader.pictures()

    def _open(self, path: PathLike, span: Span, fps: float | None, threads: bool) -> _Reader:
        if path == STDIN:
            file, head = self._opened.enter_context(_standard_input()), b""
        elif os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            from actionrec.media.stills import FrameFolder  # Pillow's import would slow every video

            return FrameFolder(path, span, fps)
        else:
            file = self._opened.enter_context(open_input(path))
            head = file.read(HEAD_BYTES)
            file.seek(0)
        if is_image(file, head, path):
            from actionrec.media.stills import Photo

            self.is_still = True
            return Photo(file.read())
        video = Video(file, head, span, fps, threads=threads)
        self._opened.callback(video.close)
        return video


def duration(path: PathLike, fps: float | None = None) -> float | None:
    """The seconds that an input lasts, without decoding it. None if that is unknown, or it is unreadable."""
    if path == STDIN:
        return None
    try:
        with Source(path, fps=fps, threads=False) as source:
            return source.duration
    except MediaError:
        return None


def opens(path: PathLike) -> bool:
    """Whether a file gives a frame."""
    try:
        with Source(os.path.abspath(path), threads=False) as source:  # noqa: PTH100 (so that "-" is a file)
            return next(source.frames(lambda index, time: True, colour=True)).gray.size > 0
    except MediaError:
        return False


def _standard_input() -> BinaryIO:
    """Unbuffered, so that a live stream's bytes arrive as they are sent."""
    if sys.stdin is None or sys.stdin.isatty():
        raise MediaError("nothing is piped to standard input")
    return open(sys.stdin.fileno(), "rb", 0, closefd=False)
