"""A trained recognizer, and its verdicts."""

from dataclasses import dataclass, field

from actionrec.arrays import Array
from actionrec.features.footage import Footage
from actionrec.recognizer.head import Head
from actionrec.settings import FeatureSettings, Recipe

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Verdict:
    label: str | None = None  # an action, 'unknown', or None when nobody is seen
    confidence: float = 0.0  # the probability of the action; 0 when none is named
    scores: dict[str, float] = field(default_factory=dict)  # every action's probability, the best first


@dataclass(frozen=True, eq=False)
class Model:
    settings: FeatureSettings
    recipe: Recipe
    labels: tuple[str, ...]
    heads: tuple[Head, ...] = field(repr=False)  # the best first; the last needs no motion
    trained_on: tuple[Footage, ...] = field(repr=False)
    clip_counts: tuple[int, ...]  # for each label

    def head_for(self, rows: Array) -> Head:
        return self.heads[0 if rows["moving"][0] else -1]

    def verdict(self, head: Head, scores: Array, strangeness: Array) -> Verdict:
        """From pooled evidence."""
        probabilities, unknown = head.decide(scores, strangeness)
        ranked = {self.labels[i]: float(probabilities[i]) for i in (-scores).argsort(kind="stable")}
        label, confidence = next(iter(ranked.items()))
        return Verdict(UNKNOWN, 0.0, ranked) if unknown else Verdict(label, confidence, ranked)
