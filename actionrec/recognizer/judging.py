"""One track's key frames become its verdict and its segments, as they arrive and in constant memory."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from actionrec.arrays import Array
from actionrec.cues.registry import feature_set
from actionrec.datasets.clip import UNKNOWN
from actionrec.features.rows import joined
from actionrec.recognizer.head import Evidence, Head
from actionrec.recognizer.records import Segment
from actionrec.recognizer.request import Request
from actionrec.recognizer.stretch import Stretch
from actionrec.recognizer.timeline import PATIENCE_SECONDS, JudgedFrame, Smoother
from actionrec.recognizer.verdict import Tally

BLENDING = 0.12  # the strangeness forgiven a segment whose ends are blended with another's
BLENDED_SHARE = 0.6  # of a descriptor's reach: nearer than this to a change, it shows much of both actions
# Live, in seconds: how far a descriptor looks ahead, and how soon a label is settled.
LIVE_AHEAD, LIVE_PATIENCE = 0.15, 0.1


class Judge:
    def __init__(
        self, head: Head, request: Request, emit: Callable[[Segment], None], *, track: int | None, batch: int
    ) -> None:
        """Segments go to `emit` as they close. A small `batch` of key frames answers sooner, at more cost."""
        self.whole = Stretch(head, request)
        self.first: float | None = None  # when the person was first and last there
        self.last = 0.0
        self._head, self._batch = head, batch
        self._ahead = min(head.context, LIVE_AHEAD) if request.live else head.context
        self._pending: deque[tuple[float, Array]] = deque()
        self._behind: deque[Array] = deque()
        self._cutter = _Cutter(head, request, emit, track) if request.segments else None

    def add(self, time: float, row: Array) -> None:
        """`row` is empty if the person isn't there."""
        self._pending.append((time, row))
        if len(self._pending) >= self._batch and self._pending[self._batch - 1][0] <= time - self._ahead:
            self._judge(self._batch)

    def close(self, end: float) -> None:
        self._judge(len(self._pending))
        if self._cutter:
            self._cutter.close(end)

    def _judge(self, count: int) -> None:
        due = [self._pending.popleft() for _ in range(count)]
        frames = [JudgedFrame(time) for time, _ in due]
        if seen := [i for i, (_, row) in enumerate(due) if len(row)]:
            own = [due[i][1] for i in seen]
            rows = joined([*self._behind, *own, *(row for _, row in self._pending)], own[0].dtype)
            wanted = len(self._behind) + np.arange(len(own))
            evidence = self._head.evidence(rows, wanted)
            self.whole.add(rows[wanted], evidence)
            for place in np.flatnonzero(evidence.weights).tolist():
                self.last = frames[seen[place]].time
                self.first = self.last if self.first is None else self.first
                frames[seen[place]] = JudgedFrame(self.last, own[place], evidence[place : place + 1])
            self._behind += own
            while self._behind and self._behind[0]["time"][0] < due[-1][0] - self._head.context:
                self._behind.popleft()
        for frame in frames if self._cutter else ():
            self._cutter.smoother.add(frame)  # type: ignore[union-attr]


class _Middle:
    """A stretch without its ends. Those mix two actions, and so look strange even where both are known."""

    def __init__(self, head: Head, request: Request, *, start: float, blended: bool) -> None:
        self._tally, self._reach = Tally(head, request.model.labels), BLENDED_SHARE * head.context
        self._from = start + self._reach * blended
        self._latest: deque[tuple[float, Evidence]] = deque()
        self._heeded = (
            head.ceiling is not None
        )  # models of format version 1 have none, and answer as they did

    def add(self, time: float, evidence: Evidence) -> None:
        if self._heeded and time >= self._from:
            self._latest.append((time, evidence))
            while self._latest[0][0] < time - self._reach:
                self._tally.add(self._latest.popleft()[1])

    def is_known_as(self, label: str) -> bool:
        return self._tally.verdict().label == label


class _Cutter:
    """Turns settled frames into segments."""

    def __init__(
        self, head: Head, request: Request, emit: Callable[[Segment], None], track: int | None
    ) -> None:
        self.smoother = Smoother(self._settled, LIVE_PATIENCE if request.live else PATIENCE_SECONDS)
        self._head, self._request, self._emit, self._track = head, request, emit, track
        self._stretch, self._start = Stretch(head, request), 0.0
        self._action: int | None = None
        self._lag = feature_set(request.model.settings).lag
        self._floor, self._end = request.start, math.inf  # between which the next change must lie
        self._last: float | None = None
        self._blended = False  # whether the stretch began where another ended
        self._held: Segment | None = None  # an unknown segment waits, in case the next one is unknown too
        self._announced: str | None = None
        self._middle = _Middle(head, request, start=0, blended=False)

    def close(self, end: float) -> None:
        self._end = end
        self.smoother.close()
        self._cut(max(end, self._start), blended=False)

    def _settled(self, frame: JudgedFrame, action: int | None) -> None:
        if action != self._action:
            # The change came somewhere between two key frames.
            change = frame.time if self._last is None else (self._last + frame.time) / 2
            joined_on = action is not None and self._action is not None
            if self._last is not None and not joined_on:
                change = min(
                    max(change + (self._lag if action is None else -self._lag), self._floor), self._end
                )
            self._floor = change
            self._cut(change, blended=joined_on)
            self._stretch, self._start = Stretch(self._head, self._request), change
            self._middle = _Middle(self._head, self._request, start=change, blended=joined_on)
            self._action, self._blended = action, joined_on
        self._last = frame.time
        if frame.row is None or frame.evidence is None:
            self._announced = None
            return
        self._stretch.add(frame.row, frame.evidence)
        self._middle.add(frame.time, frame.evidence)
        if (
            self._request.live
            and (begun := self._segment(frame.time, True))
            and begun.label != self._announced
        ):
            self._announced = begun.label
            self._emit(replace(begun, ongoing=True))

    def _segment(self, end: float, blended: bool) -> Segment | None:
        blended |= self._blended
        verdict = self._stretch.tally.verdict(allowance=self._request.allowance + BLENDING * blended)
        if blended and verdict.label == UNKNOWN and self._middle.is_known_as(next(iter(verdict.scores))):
            verdict = self._stretch.tally.verdict(allowance=np.inf)
        if verdict.label is None:
            return None
        return Segment(
            self._start,
            end,
            verdict.label,
            verdict.confidence,
            verdict.reason,
            self._stretch.box,
            self._track,
        )

    def _cut(self, end: float, *, blended: bool) -> None:
        """End the stretch. It is `blended` if another follows at once."""
        segment, held, self._held = self._segment(end, blended), self._held, None
        if segment:
            segment = replace(segment, repetitions=self._stretch.repetitions, extent=self._stretch.extent)
        if held and segment and segment.label == UNKNOWN:
            counts = [part.repetitions for part in (held, segment) if part.repetitions]
            segment = replace(segment, start=held.start, repetitions=sum(counts) or None)
        elif held:
            self._emit(held)
        if segment and segment.label == UNKNOWN and blended:
            self._held = segment
        elif segment:
            self._emit(segment)
