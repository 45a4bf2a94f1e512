"""Setting confidence, and the limit for 'unknown', from clips that were held out of training."""

from collections.abc import Sequence

import numpy as np

from actionrec.arrays import Array
from actionrec.bayes.base import log_softmax

_CANDIDATES = np.geomspace(0.01, 10, 61)
FEWEST_CLIPS = 12  # held out; fewer say too little about how far ordinary clips stray
# For the two measures of strangeness: how many deviations pass as ordinary, and the tightest limits.
DEVIATIONS = np.array([3.5, 1.75])
LEAST_LIMITS = np.array([3.4, 0.15])


def fit_sharpness(scores: Sequence[Array], truths: Sequence[int], default: float) -> float:
    """Temperature scaling: the multiplier of pooled scores under which the truths are likeliest."""
    # A pull towards the default decides where clips are few, or all easily right.
    loss = 0.5 * np.log(_CANDIDATES / default) ** 2
    for score, truth in zip(scores, truths, strict=True):
        likelihood = np.exp(log_softmax(_CANDIDATES[:, None] * score)[:, truth])
        loss -= np.log(likelihood + 0.002)  # one wildly wrong clip mustn't flatten all the others
    return float(_CANDIDATES[loss.argmin()])


def fit_strangest(strangeness: Array, people: int) -> list[float] | None:
    """The limits that about 2% of new people's clips pass, from held-out clips of `people` people.

    The fewer the clips and people, the less they show of how people vary, and the wider the limits.
    """
    if len(strangeness) < FEWEST_CLIPS:
        return None
    usual = strangeness.mean(axis=0) + (DEVIATIONS + 8 / len(strangeness)) * strangeness.std(axis=0)
    return (np.maximum(usual, LEAST_LIMITS) + np.array([1.2, 0.6]) / max(people, 1) ** 2).tolist()
