"""Accuracy with honest intervals, confusion, precision and recall, and calibration."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from actionrec.features.table import ClipFeatures

_Z = 1.96
_STUDENT = (
    12.71,
    4.30,
    3.18,
    2.78,
    2.57,
    2.45,
    2.36,
    2.31,
    2.26,
    2.23,
)  # the 97.5% points of t, from 1 degree


@dataclass(frozen=True)
class Outcome:
    """How one test clip fared."""

    entry: ClipFeatures
    group: str  # its person, or its recording
    predicted: str | None  # the best action; None if nobody was found
    confidence: float = 0
    unknown: bool = False  # whether `predict` would have withheld it
    sequences: tuple[int, int] = (0, 1)  # right, of all
    frames: tuple[int, int] = (0, 0)

    @property
    def right(self) -> bool:
        return self.predicted == self.entry.clip.label


@dataclass(frozen=True)
class Accuracy:
    right: int
    total: int
    accuracy: float
    low: float  # a 95% interval
    high: float


@dataclass(frozen=True)
class ClassScore:
    precision: float | None  # None if the class was never predicted
    recall: float | None  # None if it was never tested
    videos: int


@dataclass(frozen=True)
class Bin:
    confidence: float
    accuracy: float
    videos: int


def accuracy(clips: Iterable[tuple[str, int, int]]) -> Accuracy:
    """From each clip's group, number right and total.

    One person's clips succeed and fail together, so Wilson's interval is given the number of
    independent trials that the spread between groups implies (after Korn and Graubard), and never
    more trials than there are clips.
    """
    tallies = list(clips)
    right, total = sum(r for _, r, _ in tallies), sum(n for _, _, n in tallies)
    share = right / max(total, 1)
    surplus: dict[str, float] = defaultdict(float)
    for group, r, n in tallies:
        surplus[group] += r - share * n
    groups = len(surplus)
    if groups < 2 or not total:  # one person says nothing of how people differ
        return Accuracy(right, total, share, 0, 1)
    variance = groups / (groups - 1) * sum(s * s for s in surplus.values()) / total**2
    trials = min(share * (1 - share) / variance if variance > 1e-15 else math.inf, len(tallies))
    trials *= (_Z / student(groups - 1)) ** 2
    middle = share + _Z**2 / (2 * trials)
    margin = _Z * math.sqrt(share * (1 - share) / trials + _Z**2 / (4 * trials**2))
    low, high = ((middle + side) / (1 + _Z**2 / trials) for side in (-margin, margin))
    return Accuracy(right, total, share, min(max(low, 0), share), max(min(high, 1), share))


def student(degrees: int) -> float:
    return _STUDENT[degrees - 1] if degrees <= len(_STUDENT) else _Z + 2.6 / degrees


def confusion(outcomes: Sequence[Outcome], labels: Sequence[str]) -> list[list[int]]:
    """True classes down, predicted across, and a last column for clips in which nobody was found."""
    pairs = Counter((outcome.entry.clip.label, outcome.predicted) for outcome in outcomes)
    return [[pairs[truth, predicted] for predicted in (*labels, None)] for truth in labels]


def class_scores(matrix: list[list[int]]) -> list[ClassScore]:
    scores = []
    for i, row in enumerate(matrix):
        called = sum(other[i] for other in matrix)
        scores.append(
            ClassScore(row[i] / called if called else None, row[i] / sum(row) if any(row) else None, sum(row))
        )
    return scores


def reliability(outcomes: Iterable[Outcome], bins: int = 10) -> list[Bin]:
    """Mean confidence beside accuracy, in equal ranges of confidence."""
    binned = defaultdict(list)
    for outcome in outcomes:
        if outcome.predicted is not None:
            binned[min(int(outcome.confidence * bins), bins - 1)].append(outcome)
    return [
        Bin(sum(o.confidence for o in own) / len(own), sum(o.right for o in own) / len(own), len(own))
        for _, own in sorted(binned.items())
    ]


def calibration_error(outcomes: Iterable[Outcome]) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy."""
    bins = reliability(outcomes)
    return sum(b.videos * abs(b.confidence - b.accuracy) for b in bins) / max(sum(b.videos for b in bins), 1)
