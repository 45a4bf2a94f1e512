"""Cutting one track's evidence into stretches of one action, as it arrives."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from actionrec.arrays import Array
from actionrec.recognizer.head import Evidence

GAP_SECONDS = 0.5  # nobody for longer than this ends a stretch
SWITCH_SECONDS = 0.7  # how many seconds of clear evidence a change of label costs
CLEAR = 4.0  # a lead in ln P that counts as clear; more counts no more, so no single frame can force a change
PATIENCE_SECONDS = 3.0  # a label is settled this long after its frame
_RUN = ["shot", "track"]  # where either changes, a change of action costs less


@dataclass(frozen=True, eq=False)
class JudgedFrame:
    """One key frame of a track. It has neither a row nor evidence if the person isn't there."""

    time: float
    row: Array | None = None
    evidence: Evidence | None = None


Settled = Callable[[JudgedFrame, int | None], None]  # takes each frame with its action, or None for nobody


class Smoother:
    """Viterbi's path through the frames' scores, settled after a fixed delay."""

    def __init__(self, settled: Settled, patience: float = PATIENCE_SECONDS) -> None:
        self._settled, self._patience = settled, patience
        self._waiting: deque[tuple[JudgedFrame, Array]] = deque()  # each with its best predecessors
        self._absent: list[JudgedFrame] = []
        self._totals: Array = np.zeros(1)
        self._last: JudgedFrame | None = None

    def add(self, frame: JudgedFrame) -> None:
        last = self._last
        if frame.evidence is None or frame.row is None:
            self._absent.append(frame)
            if last is None or frame.time - last.time > GAP_SECONDS:
                self.close()
            return
        scores = frame.evidence.scores[0]
        self._absent, totals = [], self._totals + np.zeros(len(scores))
        seconds = min(frame.time - last.time, 1) if last else 0.2
        after_cut = (
            last is not None and last.row is not None and any(last.row[c] != frame.row[c] for c in _RUN)
        )
        switched = totals.max() - SWITCH_SECONDS * (0.3 if after_cut else 1)
        self._waiting.append((frame, np.where(totals >= switched, np.arange(len(scores)), totals.argmax())))
        lead = np.maximum((scores - scores.max()) / CLEAR, -1)
        self._totals = np.maximum(totals, switched) + lead * seconds * frame.evidence.weights[0]
        self._last = frame
        self._settle(frame.time - self._patience)

    def close(self) -> None:
        self._settle(np.inf)
        for nobody in self._absent:
            self._settled(nobody, None)
        self._absent, self._totals, self._last = [], np.zeros(1), None

    def _settle(self, before: float) -> None:
        path, action = [], int(self._totals.argmax())
        for _, predecessors in reversed(self._waiting):
            path.append(action)
            action = int(predecessors[action])
        while self._waiting and self._waiting[0][0].time < before:
            self._settled(self._waiting.popleft()[0], path.pop())
