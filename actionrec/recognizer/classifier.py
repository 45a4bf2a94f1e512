"""One cue's trained judgement of key frames: descriptors → axes → bins → a Bayes classifier."""

from dataclasses import dataclass, field

import numpy as np

from actionrec import bayes
from actionrec.arrays import Array
from actionrec.bayes.base import log_softmax
from actionrec.cues.base import Cue
from actionrec.recognizer.projection import Projection

CLASSIFIER_TYPES: dict[str, type[bayes.Classifier]] = {
    "nb": bayes.NaiveBayes,
    "gaussian": bayes.GaussianNB,
    "kde": bayes.KernelNB,
    "spode": bayes.SPODE,
    "tan": bayes.TAN,
    "aode": bayes.AODE,
}
KERNEL_GRID = 0.25  # kernel densities are fed values rounded to this, which is far below their width
UNTAUGHT = -100.0  # the score of an action of which the cue saw no example


@dataclass(eq=False)
class CueClassifier:
    """An action is a mixture of *components*, such as its mirror image. They are `classifier`'s classes."""

    cue: Cue
    actions: Array  # of each component, ascending
    log_odds: Array  # of each component, within its action
    projection: Projection | None
    binner: bayes.QuantileBinner | None
    classifier: bayes.Classifier
    usual: Array  # actions × 2: how strange the actions' own clips are, of people not trained on
    weight: float = 1  # among the cues
    kept: dict[str, Array] = field(default_factory=dict)  # without a projection: what extending it needs

    def inputs(self, position: Array) -> Array:
        """What the Bayes classifier is given."""
        return as_inputs(position[:, : self.classifier.n_features_in_], self.binner, self.classifier)

    def place(self, described: Array) -> tuple[Array, Array]:
        """The rows' positions, and their strangeness to each component."""
        if self.projection:
            return self.projection.place(described)
        return described, np.zeros((len(described), len(self.actions), 2))

    def judge(self, described: Array) -> tuple[Array, Array]:
        """For each row and action: ln P(action | row), and by how much the row is stranger than usual."""
        position, distances = self.place(described)
        joint = self.classifier.predict_joint_log_proba(self.inputs(position)) + self.log_odds
        taught, starts = np.unique(self.actions, return_index=True)
        scores = np.full((len(described), len(self.usual)), UNTAUGHT)
        scores[:, taught] = log_softmax(np.logaddexp.reduceat(joint, starts, axis=1))
        strangeness = np.zeros((*scores.shape, 2))
        strangeness[:, taught] = np.minimum.reduceat(distances, starts, axis=1) - self.usual[taught]
        return scores, strangeness


def as_inputs(position: Array, binner: bayes.QuantileBinner | None, classifier: bayes.Classifier) -> Array:
    if binner:
        return binner.transform(position)
    if isinstance(classifier, bayes.KernelNB):
        return np.round(position / KERNEL_GRID) * KERNEL_GRID
    return position
