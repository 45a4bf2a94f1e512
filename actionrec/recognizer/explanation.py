"""Why the winner beat the runner-up: the discriminant δ, split into terms that add up to it."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from actionrec.arrays import Array
from actionrec.bayes.base import chunks, log_softmax
from actionrec.cues.base import Cue, Influence, Phrases
from actionrec.errors import MediaError
from actionrec.features.rows import joined
from actionrec.people.keyframe import KeyFrame
from actionrec.recognizer.classifier import CueClassifier
from actionrec.recognizer.prediction import Reading
from actionrec.recognizer.request import Request
from actionrec.recognizer.verdict import Tally


@dataclass(frozen=True)
class Term:
    feature: str
    value: float  # above 0 speaks for the winner
    cue: str


@dataclass(frozen=True, eq=False)
class Explanation:
    """`delta` is ln(P(winner) / P(runner-up)), and equals `prior` plus all the `terms`."""

    path: str
    label: str  # the winner, or 'unknown'
    winner: str
    runner_up: str
    delta: float
    prior: float
    terms: list[Term]  # the strongest first
    cues: dict[str, float]  # the sum of each cue's terms
    influences: dict[Cue, Influence] = field(repr=False)  # the same terms before they are put into words
    time: float = 0  # of the most telling key frame
    track: int | None = None
    reason: str | None = None  # why it is 'unknown'
    warning: str | None = None
    assumed_fps: float | None = None


def explain_input(path: str, request: Request, track: int | None = None) -> Explanation:
    """Of the main person or, if the request is for everyone, of one `track`."""
    kept: list[Array] = []

    def keep(key: KeyFrame, row: Array) -> None:
        if len(row) and track in (None, key.track):
            kept.append(row)

    prediction = Reading(path, request, watch=keep).finish()
    if prediction.error or prediction.label is None:
        raise MediaError(prediction.error or "nobody was found, so there is nothing to explain")
    if track is not None and track not in (tracks := [person.track for person in prediction.people]):
        raise MediaError(f"it has no track {track}; its tracks are {', '.join(map(str, tracks))}")
    rows = joined(kept, kept[0].dtype)
    head = request.model.head_for(rows["moving"][0])
    evidence = head.evidence(rows)
    tally = Tally(head, request.model.labels).add(evidence)
    verdict, shares = tally.verdict(), tally.shares(evidence)
    winner, runner_up = list(verdict.scores)[:2]
    pair = [head.labels.index(winner), head.labels.index(runner_up)]
    leads = shares * (evidence.scores[:, pair] @ [1, -1])

    prior, terms, influences = 0.0, [], {}
    for part in head.classifiers:
        cue, totals = part.cue, np.zeros((3, len(part.cue.names)))
        seen = np.flatnonzero(cue.sees(rows) & (shares > 0))
        for some in chunks(len(seen), 100 * len(cue.names)):
            described, weights = cue.describe(rows, seen[some]), part.weight * shares[seen[some]]
            priors, *by_descriptor = _split(part, described, pair)
            prior += float(weights @ priors)
            totals += [weights @ cue.as_filmed(values, described) for values in by_descriptor]
        influences[cue] = Influence(totals[0], totals[2])
        terms += _in_words(cue, totals[0], totals[1])
    return Explanation(
        path,
        verdict.label or "",
        winner,
        runner_up,
        float(leads.sum()),
        prior,
        sorted(terms, key=lambda term: -abs(term.value)),
        {cue.title: float(influence.terms.sum()) for cue, influence in influences.items()},
        influences,
        float(rows["time"][np.where(shares > 0, leads, -np.inf).argmax()]),
        track,
        verdict.reason,
        prediction.warning,
        prediction.assumed_fps,
    )


def _split(part: CueClassifier, described: Array, pair: list[int]) -> tuple[Array, Array, Array, Array]:
    """For each row: the prior's part of its δ, and each descriptor's part, offset and slope."""
    position, _ = part.place(described)
    log_prior, terms = part.classifier.log_terms(part.inputs(position))
    log_prior = log_prior + part.log_odds
    # An action is a mixture of components: each has its share of the terms, and the entropy of those
    # shares joins the prior.
    priors, shares = np.zeros(len(described)), np.zeros((2, len(described), len(part.actions)))
    for own_shares, action, sign in zip(shares, pair, (1, -1), strict=True):
        own = part.actions == action
        log_shares = log_softmax(log_prior[own] + terms[:, :, own].sum(axis=1))
        own_shares[:, own] = np.exp(log_shares)
        priors += sign * (own_shares[:, own] * (log_prior[own] - log_shares)).sum(axis=1)
    by_input = np.einsum("rfc,rc->rf", terms, shares[0] - shares[1])
    projection = part.projection
    if projection is None:
        return priors, by_input, np.zeros_like(by_input), np.zeros_like(by_input)

    # An axis is a weighted sum of descriptors, so its term is traced back along those weights:
    # how far each descriptor pushed the row from midway between the two actions towards the winner.
    means, used = shares @ projection.means, by_input.shape[1]
    offsets = described - projection.descriptors_at(means.mean(axis=0))
    slopes = projection.loadings[:, :used] * (
        (means[0] - means[1])[:, None, :used] / (1 + part.cue.scatter**2)
    )
    pushes = offsets[:, :, None] * slopes
    # What the classifier made of the axis beyond that straight line goes to the strongest pushes.
    sizes = np.abs(pushes) + 1e-12
    rest = (by_input - pushes.sum(axis=1)) / sizes.sum(axis=1)
    return priors, (pushes + sizes * rest[:, None]).sum(axis=2), offsets, slopes.sum(axis=2)


def _in_words(cue: Cue, terms: Array, surplus: Array) -> list[Term]:
    totals: dict[Phrases, Array] = defaultdict(lambda: np.zeros(2))
    for words, term, above in zip(cue.phrases, terms, surplus, strict=True):
        totals[words] += term, above
    return [Term(words[int(above > 0)], float(term), cue.title) for words, (term, above) in totals.items()]
