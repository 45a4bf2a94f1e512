"""What is set from held-out clips: the cues' weights, confidence, and the limits for 'unknown'."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from actionrec.arrays import Array
from actionrec.bayes.base import log_softmax
from actionrec.recognizer.head import capped
from actionrec.recognizer.projection import squared_distances

_SHARPNESSES = np.geomspace(0.01, 10, 31)
WEIGHT_STEPS = 10  # weights are tenths
# In nats over all held-out clips: the cost of leaving the prior weights, and of measuring another cue.
STRAYING, ANOTHER_CUE = 4.0, 1.0
FEWEST_CLIPS = 6  # held out; fewer say too little about how far ordinary clips stray
POOLING = 10  # an action's usual strangeness is drawn towards that of all, as if by this many clips
# For the two measures of strangeness, how many deviations pass as ordinary. The second does most of the work.
DEVIATIONS = np.array([4.5, 1.8])
USUAL_DEVIATION, USUAL_CLIPS = (
    0.2,
    20,
)  # what the sets measured so far show, believed as if from this many clips
# Nothing is strange while it is within these shares of the way from an action to the nearest other one.
GAP_SHARES = np.array([0.9, 0.3])
ONE_PERSON = 0.8  # how much stranger a stranger is than more clips of the one person trained on
FOLD_EXCESS = 0.12  # by how much clips look stranger to an inner fold, which has seen fewer people


@dataclass(frozen=True, eq=False)
class HeldOut:
    """How each cue judged clips that it was not trained on."""

    truths: Array  # of each clip
    scores: Array  # cues × clips × actions; 0 where the cue saw nothing
    strangeness: Array  # cues × clips × actions × 2
    seen: Array  # cues × clips

    def of_cues(self, kept: list[int]) -> "HeldOut":
        return HeldOut(self.truths, self.scores[kept], self.strangeness[kept], self.seen[kept])

    def accuracy(self, cue: int) -> float | None:
        right = (self.scores[cue].argmax(axis=1) == self.truths) & self.seen[cue]
        return float(right.mean()) if len(right) else None

    @property
    def ceiling(self) -> float:
        """By Laplace's rule, n clips without an error make the odds for the next about n to 1 at best."""
        return math.log(len(self.truths) + 3)


def fit_weights(held: HeldOut, prior: Array, allowed: Array) -> Array:
    """The weights under which the truths are likeliest. Straying from the `prior` ones must earn its cost."""
    steps = np.array(
        [s for s in product(range(WEIGHT_STEPS + 1), repeat=len(prior)) if sum(s) == WEIGHT_STEPS]
    )
    candidates = steps[~steps[:, ~allowed].any(axis=1)] / WEIGHT_STEPS
    costs = STRAYING * np.abs(candidates - prior).sum(axis=1) / 2
    costs += ANOTHER_CUE * ((candidates > 0) & (prior == 0)).sum(axis=1)
    if len(candidates) > 1:
        costs += [_losses(held, weights, _SHARPNESSES[10::3], 1).min() for weights in candidates]
    return candidates[costs.argmin()]


def fit_sharpness(held: HeldOut, weights: Array, default: float) -> float:
    """Temperature scaling: the multiplier of pooled scores under which the truths are likeliest."""
    return float(_SHARPNESSES[_losses(held, weights, _SHARPNESSES, default).argmin()])


def _losses(held: HeldOut, weights: Array, sharpnesses: Array, default: float) -> Array:
    scores = np.tensordot(weights, held.scores, 1)
    ranked = np.sort(scores, axis=1)
    lead = ranked[:, -1] - ranked[:, -2] + 1e-9
    factors = capped(sharpnesses[:, None] * lead, held.ceiling) / lead
    likelihoods = np.exp(log_softmax(factors[..., None] * scores)[:, np.arange(len(scores)), held.truths])
    # One wildly wrong clip mustn't flatten all the others.
    losses = -np.log(likelihoods + 0.002).sum(axis=1)
    # A pull towards the default decides where clips are few, or all easily right.
    return losses + 0.5 * np.log(sharpnesses / default) ** 2


def fit_limits(
    held: HeldOut, weights: Array, wariness: Array, people: int
) -> tuple[Array, list[float] | None]:
    """Each cue's usual strangeness for each action, and by how much about 2% of new people's clips exceed it.

    One or two people show little of how people vary, so their limits are wider.
    """
    cues, clips, actions = held.scores.shape
    usual = np.zeros((cues, actions, 2))
    if clips < FEWEST_CLIPS or not held.seen.any(axis=1).all():
        return usual, None
    best = np.tensordot(weights, held.scores, 1).argmax(axis=1)
    excess = np.zeros((cues, clips, 2))
    for cue, seen in enumerate(held.seen):
        values = held.strangeness[cue, np.arange(clips), best]
        members = (best == np.arange(actions)[:, None]) * seen
        sums, counts = (
            members @ values + POOLING * values[seen].mean(axis=0),
            members.sum(axis=1)[:, None] + POOLING,
        )
        usual[cue] = sums / counts
        excess[cue] = values - (sums[best] - values) / (
            counts[best] - 1
        )  # each clip left out of its own mean
    say = (weights * wariness)[:, None] * held.seen
    judged = say.any(axis=0)
    fused = np.einsum("cn,cnm->nm", say[:, judged] / say[:, judged].sum(axis=0), excess[:, judged])
    deviation = np.sqrt(
        (fused.var(axis=0) * clips + USUAL_DEVIATION**2 * USUAL_CLIPS) / (clips + USUAL_CLIPS)
    )
    tail = (
        np.quantile(fused, 0.98, axis=0) - FOLD_EXCESS
    )  # longer than a normal one where joints are misplaced
    limits = np.maximum(DEVIATIONS * deviation, tail) + ONE_PERSON / people**4
    return usual, (limits / wariness.max() ** 0.5).tolist()  # wider still where no cue is a good judge of it


def within_gaps(usual: Array, limits: list[float], means: Array, actions: Array) -> Array:
    """The usual strangeness, raised for actions that lie far from all others.

    A model that knows only walking and waving means any kind of wave by that word.
    """
    squares = np.where(actions[:, None] == actions, np.inf, squared_distances(means, means)).min(axis=1)
    raised = usual.copy()
    for action in np.unique(actions):
        gap = math.sqrt(np.median(squares[actions == action]) + 1)
        raised[action] = np.maximum(usual[action], np.log(GAP_SHARES * gap) - limits)
    return raised
