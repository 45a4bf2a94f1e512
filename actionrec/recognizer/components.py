"""Splitting each action's examples into components: as filmed and mirrored, under each framing."""

from dataclasses import dataclass, replace

import numpy as np

from actionrec.arrays import Array
from actionrec.cues.base import Cue
from actionrec.recognizer.examples import Examples
from actionrec.recognizer.projection import component_means

# A mirror image that was never filmed is less likely, so two actions that mirror each other stay apart.
MIRROR_ODDS = 0.2
FRAMING_SAY = 0.3  # in the covariance, of a framing that hides something; its prior is the same


@dataclass(frozen=True, eq=False)
class Components:
    values: Array  # rows × descriptors
    components: Array  # of each row
    weights: Array
    groups: Array
    actions: Array  # of each component, ascending
    log_odds: Array

    def with_values(self, values: Array) -> "Components":
        return replace(self, values=values)


def as_components(
    cue: Cue, examples: Examples, actions: Array, groups: Array, beside: Array | None = None
) -> Components:
    """`actions` and `groups` are by clip. What no example shows is taken from the rows `beside` them."""
    taught, action = np.unique(actions[examples.clip], return_inverse=True)
    if not cue.projected:  # as published: every key frame counts once
        return Components(
            examples.described[0],
            action,
            np.ones(len(action)),
            groups[examples.clip],
            taught,
            np.zeros(len(taught)),
        )
    # Every action weighs the same, and every clip the same within its action.
    weights = examples.weights / np.bincount(examples.clip, examples.weights)[examples.clip]
    weights /= np.bincount(action, weights)[action]
    copies = len(examples.described)
    clip, action, weights = np.tile(examples.clip, copies), np.tile(action, copies), np.tile(weights, copies)
    sides, odds = _sides(cue, examples.described.reshape(len(clip), -1), clip, action, weights)
    forms = []
    for side, described in enumerate(sides):
        extra = described[:0] if beside is None else beside
        framed = cue.framings(np.vstack([described, extra]), np.r_[action, np.full(len(extra), -1)])
        forms += [
            (values[: len(clip)], odds[:, side], FRAMING_SAY if i else 1) for i, values in enumerate(framed)
        ]
    return Components(
        np.vstack([values for values, _, _ in forms]),
        np.concatenate([action * len(forms) + i for i in range(len(forms))]),
        np.concatenate([weights * own[action] * say for _, own, say in forms]),
        np.tile(groups[clip], len(forms)),
        np.repeat(taught, len(forms)),
        np.log(np.stack([own for _, own, _ in forms], axis=1)).ravel(),
    )


def _sides(
    cue: Cue, described: Array, clip: Array, action: Array, weights: Array
) -> tuple[list[Array], Array]:
    """The rows facing as most of their action's clips do, then the other way; and the odds of each."""
    count, mirrored = action.max() + 1, cue.mirror(described)
    if mirrored is None:
        return [described], np.ones((count, 1))
    _, first, clip = np.unique(clip, return_index=True, return_inverse=True)
    leanings = component_means(described - mirrored, clip, weights)
    turned, odds = np.zeros(len(first), bool), np.full(count, MIRROR_ODDS)
    for number in range(count):
        own = np.flatnonzero(action[first] == number)
        positive = np.linalg.svd(leanings[own], full_matrices=False)[0][:, 0] > 0
        turned[own] = positive if positive.mean() <= 0.5 else ~positive
        odds[number] = max(MIRROR_ODDS, turned[own].sum() / (~turned[own]).sum())
    turn = turned[clip, None]
    shares = np.stack([np.ones(count), odds], axis=1) / (1 + odds[:, None])
    return [np.where(turn, mirrored, described), np.where(turn, described, mirrored)], shares
