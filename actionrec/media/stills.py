"""Images as an input: one alone, or a folder of numbered frames."""

from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import TypeVar

from actionrec.arrays import Array
from actionrec.errors import MediaError
from actionrec.files import PathLike
from actionrec.media.frame import ASSUMED_FPS, Chooser, Frame
from actionrec.media.gray import Reducer
from actionrec.media.image import Still
from actionrec.media.kinds import numbered_frames, open_input
from actionrec.media.span import Span
from actionrec.text import counted

T = TypeVar("T")
_SHOWN_ROWS = 1080  # enough for a picture that is drawn on and looked at


class Photo:
    rate, end = 1.0, 0.0
    duration = assumed_fps = damage = None

    def __init__(self, data: bytes) -> None:
        self._still = Still(data, Reducer())

    def frames(self, wanted: Chooser, *, colour: bool) -> Iterator[Frame]:
        frame = Frame(0, 0, self._still)
        yield frame if colour else frame.in_gray()

    def pictures(self) -> Iterator[tuple[float, Array]]:
        yield 0, self._still.read("RGB", rows=_SHOWN_ROWS)


class FrameFolder:
    """Each file is one frame, whatever the steps between their numbers. A bad one counts as damage."""

    def __init__(self, folder: PathLike, span: Span, fps: float | None) -> None:
        self._paths, self._span, self._reducer = numbered_frames(folder), span, Reducer()
        if not self._paths:
            raise MediaError("a folder, but not one of numbered frames such as img_001.jpg, img_002.jpg")
        self.rate = fps or ASSUMED_FPS
        self.assumed_fps = None if fps else ASSUMED_FPS
        self.duration = len(self._paths) / self.rate
        self.end = 0.0
        self.damage: str | None = None

    def frames(self, wanted: Chooser, *, colour: bool) -> Iterator[Frame]:
        def load(index: int, time: float, still: Still) -> Frame:
            frame = Frame(index, time, still)
            if not colour:
                return frame.in_gray()
            _ = still.rgb  # damage must show here, where the frame can still be left out
            return frame

        return self._read(wanted, load)

    def pictures(self) -> Iterator[tuple[float, Array]]:
        return self._read(lambda *_: True, lambda _, time, still: (time, still.read("RGB", rows=_SHOWN_ROWS)))

    def _read(self, wanted: Chooser, load: Callable[[int, float, Still], T]) -> Iterator[T]:
        inside = good = 0
        faults = []
        for index, path in enumerate(self._paths):
            time = index / self.rate
            if self._span.ends_by(time):
                self.end = self._span.end
                break
            self.end = (index + 1) / self.rate
            if not self._span.holds(time):
                continue
            inside += 1
            if wanted(index, time):
                try:
                    with open_input(path) as file:
                        loaded = load(index, time, Still(file.read(), self._reducer))
                except MediaError as error:
                    faults.append(f"{PurePath(path).name}: {error}")
                else:
                    good += 1
                    yield loaded
        self._span.check(self.end, inside)
        if faults and not good:
            raise MediaError(f"no frame can be decoded: {faults[0]}")
        if faults:
            self.damage = f"damaged: {counted(len(faults), 'frame')} can't be read, such as {faults[0]}"
