"""Why the winner beat the runner-up: the discriminant δ, split into terms that add up to it."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from actionrec.arrays import Array
from actionrec.bayes.base import chunks, log_softmax
from actionrec.errors import MediaError
from actionrec.recognizer.descriptors import as_filmed
from actionrec.recognizer.head import Head, place
from actionrec.recognizer.prediction import Reading, Request
from actionrec.recognizer.projection import PERSON_SPREAD
from actionrec.recognizer.wording import Phrases, phrases


@dataclass(frozen=True)
class Term:
    feature: str
    value: float  # above 0 speaks for the winner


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
    view: str
    by_descriptor: Array = field(repr=False)  # the same terms before they are put into words
    time: float = 0  # of the most telling key frame
    warning: str | None = None


def explain_input(path: str, request: Request) -> Explanation:
    reading = Reading(path, request, keep_moments=True)
    prediction = reading.finish()
    seen = [moment for moment in reading.moments if len(moment.rows)]
    if prediction.label is None:
        raise MediaError(prediction.error or "nobody was found, so there is nothing to explain")
    winner, runner_up = list(prediction.scores)[:2]
    pair = [request.model.labels.index(winner), request.model.labels.index(runner_up)]
    head = request.model.head_for(seen[0].rows)
    described = np.array([moment.described for moment in seen])
    weights = np.array([moment.rows["weight"][0] for moment in seen], float)
    weights *= head.sharpness / weights.sum()
    leads = np.array([moment.scores for moment in seen])[:, pair] @ [1, -1]

    prior, terms, surplus = 0.0, np.zeros(described.shape[1]), np.zeros(described.shape[1])
    for part in chunks(len(seen), 100 * described.shape[1]):
        priors, shares, offsets = _split(head, described[part], pair)
        prior += float(weights[part] @ priors)
        terms += weights[part] @ as_filmed(shares, described[part])
        surplus += weights[part] @ as_filmed(offsets, described[part])
    words = _in_words(head.view, terms, surplus)
    delta, time = float(weights @ leads), seen[int((weights * leads).argmax())].time
    return Explanation(
        path,
        prediction.label,
        winner,
        runner_up,
        delta,
        prior,
        words,
        head.view,
        terms,
        time,
        prediction.warning,
    )


def _split(head: Head, described: Array, pair: list[int]) -> tuple[Array, Array, Array]:
    """For each row: the prior's part of its δ, each descriptor's part, and each descriptor's offset."""
    position, _ = place(head.projection, described)
    log_prior, terms = head.classifier.log_terms(head.inputs(position))
    sides = len(head.side_priors)
    log_prior = log_prior.reshape(-1, sides)[pair] + head.side_priors
    terms = terms.reshape(*position.shape, -1, sides)[:, :, pair]
    # An action is a mixture of two mirror images: each has its share of the terms, and the
    # entropy of those shares joins the prior.
    log_shares = log_softmax(log_prior + terms.sum(axis=1))
    shares, difference = np.exp(log_shares), np.array([1, -1])
    priors = (shares * (log_prior - log_shares)).sum(axis=2) @ difference
    by_input = (shares[:, None] * terms).sum(axis=3) @ difference
    if head.projection is None:
        return priors, by_input, np.zeros_like(by_input)

    # An axis is a weighted sum of descriptors, so its term is traced back along those weights:
    # how far each descriptor pushed the row from midway between the two actions towards the winner.
    projection = head.projection
    means = np.einsum("rps,psa->rpa", shares, projection.means.reshape(-1, sides, position.shape[1])[pair])
    unwhitening = np.linalg.solve(projection.whitening.T, projection.axes).T
    offsets = described - projection.centre - means.mean(axis=1) @ unwhitening
    pushes = (
        offsets[:, :, None]
        * projection.loadings
        * ((means[:, 0] - means[:, 1]) / (1 + PERSON_SPREAD**2))[:, None]
    )
    # What the classifier made of the axis beyond that straight line goes to the strongest pushes.
    sizes = np.abs(pushes) + 1e-12
    rest = (by_input - pushes.sum(axis=1)) / sizes.sum(axis=1)
    return priors, (pushes + sizes * rest[:, None]).sum(axis=2), offsets


def _in_words(view: str, terms: Array, surplus: Array) -> list[Term]:
    totals: dict[Phrases, Array] = defaultdict(lambda: np.zeros(2))
    for words, term, above in zip(phrases(view), terms, surplus, strict=True):
        totals[words] += term, above
    named = [Term(words[int(above > 0)], float(term)) for words, (term, above) in totals.items()]
    return sorted(named, key=lambda term: -abs(term.value))
