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


def sampling_period(period: float) -> float:
    """Seconds between the frames that are looked at: key frames `period` apart, and enough between them."""
    return period / math.ceil(period / FLOW_SECONDS - 1e-6)


@dataclass
class Sample:
    frame: Frame
    blurred: Array  # and steadied
    stretch: int
    to_frame: Array
    change: list[float]
    shot: int = 0  # how many cuts came before


def stretches(frames: Iterable[Frame]) -> Iterator[Iterator[Sample]]:
    """The samples of each unbroken view. Each must be used up before the next is asked for."""
    return (run for _, run in groupby(_with_shots(frames), lambda sample: (sample.shot, sample.stretch)))


def _with_shots(frames: Iterable[Frame]) -> Iterator[Sample]:
    steady = Steadier()
    samples = (
        Sample(f, steady(blur(f.gray, BLUR)), steady.stretch, steady.to_frame, steady.change) for f in frames
    )
    for before, now, after in with_neighbours(samples):
        now.shot = before.shot + (now is not before and is_cut(before.change, now.change, after.change))
        yield now
