"""A stream of key frames becomes a stream of evidence, in constant memory."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from actionrec.arrays import Array
from actionrec.features.keyframes import KeyFrame
from actionrec.features.rows import as_rows
from actionrec.recognizer.descriptors import CONTEXT_SECONDS, describe
from actionrec.recognizer.head import Head
from actionrec.recognizer.model import Model, Verdict
from actionrec.streams import blocks


@dataclass(eq=False)
class Moment:
    """One key frame. `rows` holds its one row, or none if nobody is there."""

    time: float
    rows: Array
    described: Array | None = None
    scores: Array | None = None
    strangeness: Array | None = None


def judge(keys: Iterable[KeyFrame], model: Model, *, batch: int = 128) -> Iterator[Moment]:
    """Every key frame with its evidence. A small `batch` answers sooner, at more cost."""
    moments = (Moment(key.frame.time, as_rows([key], model.settings)) for key in keys)
    margin = 0 if model.settings.is_paper else math.ceil(CONTEXT_SECONDS / model.settings.period) + 1
    for window, core in blocks(moments, size=batch, margin=margin):
        if seen := [moment for moment in window[core] if len(moment.rows)]:
            rows = np.frombuffer(b"".join(moment.rows.tobytes() for moment in window), seen[0].rows.dtype)
            head = model.head_for(rows)
            before = sum(len(moment.rows) for moment in window[: core.start])
            described = describe(rows, head.view, before + np.arange(len(seen)))
            evidence = head.evidence(described)
            for moment, *found in zip(seen, described, evidence.scores, evidence.strangeness, strict=True):
                moment.described, moment.scores, moment.strangeness = found
        yield from window[core]


class Tally:
    """The weighted mean evidence of any number of moments."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._head: Head | None = None
        self._scores, self._strangeness = np.zeros(len(model.labels)), np.zeros((len(model.labels), 2))
        self._weight = 0.0

    def add(self, moment: Moment) -> None:
        if moment.scores is not None and moment.strangeness is not None:
            self._head = self._head or self._model.head_for(moment.rows)
            weight = float(moment.rows["weight"][0])
            self._scores += weight * moment.scores
            self._strangeness += weight * moment.strangeness
            self._weight += weight

    def verdict(self, *, allowance: float = 0) -> Verdict:
        """`allowance` widens the limits for 'unknown'; infinity always names the nearest action."""
        if self._head is None:
            return Verdict()
        scores, strangeness = self._scores / self._weight, self._strangeness / self._weight
        return self._model.verdict(self._head, scores, strangeness - allowance)
