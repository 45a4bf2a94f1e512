"""Cutting a stream of evidence into stretches of one action, as it arrives."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from actionrec.arrays import Array
from actionrec.recognizer.judging import Moment, Tally
from actionrec.recognizer.model import UNKNOWN, Model

GAP_SECONDS = 0.5  # nobody for longer than this ends a stretch
SWITCH_SECONDS = 0.7  # how many seconds of clear evidence a change of label costs
CLEAR = 4.0  # a lead in ln P that counts as clear; more counts no more, so no single frame can force a change
BLENDING = 0.12  # the strangeness forgiven a stretch, as its ends are blended with its neighbours
PATIENCE_SECONDS = 3.0  # a label is settled this long after its frame


@dataclass(frozen=True)
class Segment:
    start: float  # seconds after the first frame
    end: float
    label: str
    confidence: float


def segment(
    moments: Iterable[Moment], model: Model, end: Callable[[], float], *, allowance: float = 0
) -> Iterator[Segment]:
    """Yield each stretch once it has closed. `end` tells when the input ended, once it has."""
    held: Segment | None = None  # an unknown stretch waits, in case the next one is unknown too
    for stretch in _stretches(moments, model, end, allowance + BLENDING):
        if held and stretch and stretch.label == UNKNOWN:
            stretch = replace(stretch, start=held.start)
        elif held:
            yield held
        held = stretch if stretch and stretch.label == UNKNOWN else None
        if stretch and not held:
            yield stretch
    if held:
        yield held


def _stretches(
    moments: Iterable[Moment], model: Model, end: Callable[[], float], allowance: float
) -> Iterator[Segment | None]:
    """Each run of one best action, and a None as soon as nobody is there."""
    start, action, tally = 0.0, None, Tally(model)
    last: float | None = None

    def closed(at: float) -> Iterator[Segment]:
        verdict = tally.verdict(allowance=allowance)
        if verdict.label is not None:
            yield Segment(start, at, verdict.label, verdict.confidence)

    for moment, chosen in _smoothed(moments, len(model.labels)):
        if chosen != action:
            # The change came somewhere between two key frames.
            change = moment.time if last is None else (last + moment.time) / 2
            yield from closed(change)
            if chosen is None:
                yield None
            start, action, tally = change, chosen, Tally(model)
        tally.add(moment)
        last = moment.time
    yield from closed(max(end(), start))


def _smoothed(moments: Iterable[Moment], actions: int) -> Iterator[tuple[Moment, int | None]]:
    """Each moment with its action, or None for nobody: Viterbi's path, settled after a fixed delay."""
    waiting: deque[tuple[Moment, Array]] = deque()  # each with its best predecessors
    absent: list[Moment] = []
    totals, last = np.zeros(actions), None

    def settle(keep_after: float) -> Iterator[tuple[Moment, int | None]]:
        path, action = [], int(totals.argmax())
        for _, predecessors in reversed(waiting):
            path.append(action)
            action = int(predecessors[action])
        while waiting and waiting[0][0].time < keep_after:
            yield waiting.popleft()[0], path.pop()

    for moment in moments:
        if moment.scores is None:
            absent.append(moment)
            if last is None or moment.time - last.time > GAP_SECONDS:
                yield from settle(np.inf)
                yield from ((nobody, None) for nobody in absent)
                absent, totals, last = [], np.zeros(actions), None
            continue
        absent = []
        seconds = min(moment.time - last.time, 1) if last else 0.2
        after_cut = last is not None and last.rows["shot"][0] != moment.rows["shot"][0]
        switched = totals.max() - SWITCH_SECONDS * (0.3 if after_cut else 1)
        waiting.append((moment, np.where(totals >= switched, np.arange(actions), totals.argmax())))
        lead = np.maximum((moment.scores - moment.scores.max()) / CLEAR, -1)
        totals, last = np.maximum(totals, switched) + lead * seconds * moment.rows["weight"][0], moment
        yield from settle(moment.time - PATIENCE_SECONDS)
    yield from settle(np.inf)
    yield from ((nobody, None) for nobody in absent)
