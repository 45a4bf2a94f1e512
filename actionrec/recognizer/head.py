"""One trained way of judging key frames: descriptors → axes → bins → a Bayes classifier."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from actionrec import bayes
from actionrec.arrays import Array
from actionrec.bayes.base import log_softmax, log_sum_exp
from actionrec.recognizer.projection import Projection

CLASSIFIER_TYPES: dict[str, type[bayes.Classifier]] = {
    "nb": bayes.NaiveBayes,
    "gaussian": bayes.GaussianNB,
    "kde": bayes.KernelNB,
    "spode": bayes.SPODE,
    "tan": bayes.TAN,
    "aode": bayes.AODE,
}
# With a projection, each action is two classes: as it was filmed, and its mirror image. The mirror
# is less likely, so two actions that are each other's mirror image are still told apart.
MIRROR_ODDS = 0.2
KERNEL_GRID = 0.25  # kernel densities are fed values rounded to this, which is far below their width


@dataclass(frozen=True, eq=False)
class Evidence:
    """For each key frame and action: ln P(action | frame), and how unlike the action the frame is."""

    scores: Array  # frames × actions
    strangeness: Array  # frames × actions × 2; see Projection.place

    def split(self, lengths: list[int]) -> list["Evidence"]:
        """One for each clip, where the key frames of several were judged together."""
        spans = pairwise(accumulate(lengths, initial=0))
        return [Evidence(self.scores[a:b], self.strangeness[a:b]) for a, b in spans]

    def pooled(self, weights: Array) -> tuple[Array, Array]:
        shares = weights / weights.sum()
        return shares @ self.scores, np.tensordot(shares, self.strangeness, 1)


@dataclass(eq=False)
class Head:
    view: str  # see descriptors.SIZES
    projection: Projection | None
    binner: bayes.QuantileBinner | None
    classifier: bayes.Classifier
    sharpness: float = 1.0  # multiplies pooled scores, so that confidence matches how often it is right
    strangest: list[float] | None = None  # beyond either, the verdict is 'unknown'

    @property
    def side_priors(self) -> Array:
        return np.log([1, MIRROR_ODDS] if self.projection else [1])

    def inputs(self, position: Array) -> Array:
        """What the classifier is given."""
        if self.binner:
            return self.binner.transform(position)
        if isinstance(self.classifier, bayes.KernelNB):
            return np.round(position / KERNEL_GRID) * KERNEL_GRID
        return position

    def evidence(self, described: Array) -> Evidence:
        return self.evidence_at(*place(self.projection, described))

    def evidence_at(self, position: Array, strangeness: Array | None) -> Evidence:
        sides = len(position), -1, len(self.side_priors)
        joint = (
            self.classifier.predict_joint_log_proba(self.inputs(position)).reshape(sides) + self.side_priors
        )
        scores = log_softmax(log_sum_exp(joint))
        if strangeness is None:
            return Evidence(scores, np.zeros((*scores.shape, 2)))
        return Evidence(scores, strangeness.reshape(*sides, 2).min(axis=2))

    def decide(self, scores: Array, strangeness: Array) -> tuple[Array, bool]:
        """From pooled evidence: each action's probability, and whether the best is too strange to name."""
        unknown = self.strangest is not None and any(strangeness[scores.argmax()] > self.strangest)
        return np.exp(log_softmax(self.sharpness * scores)), bool(unknown)


def place(projection: Projection | None, described: Array) -> tuple[Array, Array | None]:
    return projection.place(described) if projection else (described, None)
