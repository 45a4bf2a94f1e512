"""Which frames are looked at, and their division into stretches of one steady view."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.streams import with_neighbours
from actionrec.vision.camera import Steadier, is_cut
from actionrec.vision.silhouette import blur

BLUR = 3
FLOW_SECONDS = 0.1  # the longest step over which flow is measured


class EveryNth:
    """Chooses every nth frame, starting with the first that it is shown."""

    def __init__(self, step: int) -> None:
        self._step, self._seen = step, -1

    def __call__(self, index: int, time: float) -> bool:
        self._seen += 1
        return self._seen % self._step == 0


class Ticks:
    """Chooses the frame nearest each multiple of `period` seconds, at about `rate` frames a second."""

    def __init__(self, period: float, rate: float) -> None:
        self._period, self._early, self._last = period, min(0.5 / rate, 0.04) + 1e-4, -1

    @classmethod
    def for_flow(cls, period: float, rate: float) -> "Ticks":
        """The key frames that are `period` apart, and enough between them to measure flow."""
        return cls(period / math.ceil(period / FLOW_SECONDS - 1e-6), rate)

    def __call__(self, index: int, time: float) -> bool:
        tick, last = int((time + self._early) / self._period), self._last
        self._last = tick
        return tick > last


@dataclass
class Sample:
    frame: Frame
    blurred: Array  # and steadied
    view: int
    to_frame: Array
    change: list[float]
    shot: int = 0  # how many cuts came before


def stretches(frames: Iterable[Frame]) -> Iterator[Iterator[Sample]]:
    """The samples of each unbroken view. Each must be used up before the next is asked for."""
    return (run for _, run in groupby(_with_shots(frames), lambda sample: (sample.shot, sample.view)))


def _with_shots(frames: Iterable[Frame]) -> Iterator[Sample]:
    steady = Steadier()
    samples = (
        Sample(f, steady(blur(f.gray, BLUR)), steady.view, steady.to_frame, steady.change) for f in frames
    )
    for before, now, after in with_neighbours(samples):
        now.shot = before.shot + (now is not before and is_cut(before.change, now.change, after.change))
        yield now
