"""Judging real takes with heads that never saw their source, and calibrating on the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from actionrec.arrays import Array
from actionrec.cues.base import Cue
from actionrec.datasets.clip import UNKNOWN
from actionrec.recognizer.head import Evidence, Head
from actionrec.recognizer.verdict import Tally, Verdict
from everyday import mixture
from everyday.lessons import Lessons, in_a_photo, lessons
from everyday.takes import RESTING, Take

CONFIDENT, PROMISED = 0.9, 0.97  # of the answers that are this confident, this share is to be right
SHARPNESSES = np.geomspace(2, 0.05, 33)
ORDINARY = 0.99  # the share of right answers that each limit of strangeness lets pass
LEEWAY = 0.1  # added to the limits, as users' footage varies more than these few sets


@dataclass(frozen=True, eq=False)
class Case:
    take: Take
    truth: str
    evidence: Evidence

    def tally(self, head: Head) -> Tally:
        return Tally(head, head.labels).add(self.evidence)

    def is_right(self, verdict: Verdict) -> bool:
        return verdict.label in (self.truth, self.take.also_right)


@dataclass(frozen=True, eq=False)
class Trial:
    head: Head  # of all the takes
    without: dict[str, Head]  # of all but one source's, with the same calibration
    cases: list[Case]


def trained(takes: Sequence[Take], cue: Cue) -> Trial:
    taught = lessons(takes, cue, np.random.default_rng(0))
    sources, without, cases = np.array([take.source for take in takes]), {}, []
    for take in takes:
        if asked := _question(take, cue):
            if take.source not in without:
                without[take.source] = uncalibrated(cue, taught.of(sources != take.source))
            cases.append(Case(take, asked[0], without[take.source].evidence(asked[1])))
    head = _calibrated(uncalibrated(cue, taught), [case for case in cases if not case.take.aside])
    without = {source: replace(head, classifiers=own.classifiers) for source, own in without.items()}
    return Trial(head, without, cases)


def uncalibrated(cue: Cue, taught: Lessons) -> Head:
    labels, part = mixture.fit(cue, taught, np.random.default_rng(0))
    for action, label in enumerate(labels):
        some = taught.described[taught.labels == label][::10]
        part.usual[action] = part.judge(some)[1][:, action].mean(axis=0)
    resting = np.isin(labels, RESTING) & bool(cue.context)
    return Head(labels, [part], {cue.name: None}, np.ones(len(labels), bool), resting)


def _question(take: Take, cue: Cue) -> tuple[str, Array] | None:
    """The right answer and the rows to judge: a whole video, or a photo, or a frame that stands for one."""
    if take.footage is None:
        return None
    if cue.context:
        return (take.label, take.rows) if take.filmed else None
    truth = in_a_photo(take) if len(take.held) else None
    return (truth, take.rows[take.held[[len(take.held) // 2]]]) if truth else None


def _calibrated(head: Head, cases: list[Case]) -> Head:
    right = [case for case in cases if case.truth != UNKNOWN and case.is_right(case.tally(head).verdict())]
    excess = [
        np.average(
            case.evidence.strangeness[:, head.labels.index(case.truth)],
            axis=0,
            weights=case.tally(head).shares(case.evidence),
        )
        for case in right
    ]
    head = replace(
        head,
        limits=(np.quantile(excess, ORDINARY, axis=0) + LEEWAY).tolist(),
        ceiling=float(np.log(len(cases))),
    )
    for sharpness in SHARPNESSES.tolist():
        head = replace(head, sharpness=sharpness)
        if (sure := confident(head, cases)).sum() >= PROMISED * len(sure):
            break
    share = np.mean([case.is_right(case.tally(head).verdict()) for case in cases])
    return replace(head, accuracies=dict.fromkeys(head.accuracies, float(share)))


def confident(head: Head, cases: Sequence[Case]) -> Array:
    """Whether each confident answer is right."""
    verdicts = [(case, case.tally(head).verdict()) for case in cases]
    return np.array([case.is_right(verdict) for case, verdict in verdicts if verdict.confidence >= CONFIDENT])
