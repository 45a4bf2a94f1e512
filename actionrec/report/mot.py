"""Tracks in MOTChallenge's text format, with a box for every frame between those that were looked at."""

import heapq
import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from actionrec.people.sighting import Box

LONGEST_GAP = 3.0  # seconds; a longer absence is left empty


class Sample(NamedTuple):
    frame: int  # from 0
    track: int
    box: Box  # in pixels
    score: float


def lines(samples: Iterable[Sample], step: float, rate: float, count: int) -> Iterator[str]:
    """Lines without line ends, by frame and then track, from samples in order of frame.

    Samples are about `step` frames apart, at `rate` frames a second. A track's last box is held until the
    next sample was due. `count` is the input's number of frames.
    """
    held, gap = math.ceil(step) - 1, max(LONGEST_GAP * rate, math.ceil(step))
    latest: dict[int, Sample] = {}
    waiting: list[Sample] = []  # a heap

    def close(sample: Sample) -> None:
        for frame in range(sample.frame + 1, sample.frame + 1 + held):
            heapq.heappush(waiting, sample._replace(frame=frame))

    def before(frame: float) -> Iterator[str]:
        while waiting and waiting[0].frame < frame:
            yield _line(heapq.heappop(waiting))

    for frame, group in groupby(samples, lambda sample: sample.frame):
        for track in [track for track, last in latest.items() if frame - last.frame > gap]:
            close(latest.pop(track))
        for sample in group:
            for filled in (*_between(latest.get(sample.track, sample), sample), sample):
                heapq.heappush(waiting, filled)
            latest[sample.track] = sample
        yield from before(min(last.frame for last in latest.values()) + 1)
    for last in latest.values():
        close(last)
    yield from before(count)


def _between(first: Sample, last: Sample) -> Iterator[Sample]:
    steps = np.linspace([*first.box, first.score], [*last.box, last.score], last.frame - first.frame + 1)
    for frame, (x, y, width, height, score) in enumerate(steps[1:-1].tolist(), first.frame + 1):
        yield Sample(frame, first.track, (x, y, width, height), score)


def _line(sample: Sample) -> str:
    box = ",".join(f"{value:.2f}" for value in sample.box)
    return f"{sample.frame + 1},{sample.track},{box},{sample.score:.3f},-1,-1,-1"
