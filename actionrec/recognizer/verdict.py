"""Pooling the evidence of key frames into one answer, for files, segments, tests and explanations alike."""

from dataclasses import dataclass, field

import numpy as np

from actionrec.arrays import Array
from actionrec.bayes.base import log_softmax
from actionrec.datasets.clip import UNKNOWN
from actionrec.people.sighting import SURE
from actionrec.recognizer.head import Evidence, Head, capped

# Where a head knows resting postures, the rest of a clip decides once it is this long.
ACTIVE_FRAMES, ACTIVE_SHARE = 4, 0.12


@dataclass(frozen=True)
class Verdict:
    label: str | None = None  # an action, 'unknown', or None when nobody is seen
    confidence: float = 0.0  # the probability of the action; 0 when none is named
    scores: dict[str, float] = field(default_factory=dict)  # every action's probability, the best first
    reason: str | None = field(default=None, kw_only=True)  # why it is 'unknown'


class Pool:
    """The weighted mean of evidence, in constant memory."""

    def __init__(self) -> None:
        self.weight = 0.0
        self._scores = self._strangeness = np.zeros(())

    def add(self, scores: Array, strangeness: Array, weights: Array) -> "Pool":
        self.weight += float(weights.sum())
        self._scores = self._scores + weights @ scores
        self._strangeness = self._strangeness + np.tensordot(weights, strangeness, 1)
        return self

    @property
    def scores(self) -> Array:
        return self._scores / self.weight

    @property
    def strangeness(self) -> Array:
        return self._strangeness / self.weight


class Tally:
    """The verdict on any number of key frames of one track."""

    def __init__(self, head: Head, labels: tuple[str, ...]) -> None:
        """`labels` are the model's, of which a head may know only some."""
        self._head, self._labels = head, labels
        self._all, self._active, self._presence = Pool(), Pool(), 0.0
        self._is_action = np.array(head.labels) != UNKNOWN

    def add(self, evidence: Evidence) -> "Tally":
        self._presence = max(self._presence, float(evidence.presence.max(initial=0)))
        self._all.add(evidence.scores, evidence.strangeness, evidence.weights)
        if self._head.resting.any():
            self._active.add(evidence.scores, evidence.strangeness, self._active_weights(evidence))
        return self

    def shares(self, evidence: Evidence) -> Array:
        """What each added frame's scores are multiplied by, in the log odds of the verdict."""
        pool = self._deciding()
        weights = evidence.weights if pool is self._all else self._active_weights(evidence)
        return weights * self._factor(pool.scores) / pool.weight

    def verdict(self, *, allowance: float = 0) -> Verdict:
        """`allowance` widens the limits for 'unknown'; infinity always names the nearest action."""
        if not self._all.weight:
            return Verdict()
        head, pool = self._head, self._deciding()
        known = np.flatnonzero(self._is_action)
        order = known[np.argsort(-pool.scores[known], kind="stable")]
        best, label = order[0], head.labels[order[0]]
        if self._presence < SURE and head.needs_person[best]:
            return Verdict()
        probabilities = np.exp(log_softmax(self._factor(pool.scores) * pool.scores[order]))
        scores = {head.labels[i]: p for i, p in zip(order, probabilities.tolist(), strict=True)}
        scores |= {other: 0.0 for other in self._labels if other not in scores}
        cause = None
        if head.limits is not None and any(pool.strangeness[best] - allowance > head.limits):
            cause = (
                f"it is further from {label}, the nearest action, than new clips of {label} were in training"
            )
        elif allowance < np.inf and not self._is_action[pool.scores.argmax()]:
            cause = f"it is more like the other movements in training than like {label}, the nearest action"
        if cause:
            return Verdict(UNKNOWN, 0.0, scores, reason=f"{cause}; the scores only rank the known actions")
        return Verdict(label, scores[label], scores)

    def _active_weights(self, evidence: Evidence) -> Array:
        return evidence.weights * ~self._head.resting[evidence.scores.argmax(axis=1)]

    def _deciding(self) -> Pool:
        enough = self._active.weight >= max(ACTIVE_FRAMES, ACTIVE_SHARE * self._all.weight)
        return self._active if enough else self._all

    def _factor(self, scores: Array) -> float:
        """The sharpness, lessened so that the best action leads the next by no more than is vouched for."""
        *_, second, first = np.sort(scores[self._is_action])
        rival = max(second, scores[~self._is_action].max(initial=-np.inf))
        lead = capped(self._head.sharpness * abs(first - rival), self._head.ceiling)
        return (
            min(float(lead / (first - second)), self._head.sharpness)
            if first > second
            else self._head.sharpness
        )
