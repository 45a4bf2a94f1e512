"""The cues' classifiers for one medium, video or photo, and the evidence that they give together."""

from dataclasses import dataclass

import numpy as np

from actionrec.arrays import Array
from actionrec.people.sighting import SURE
from actionrec.recognizer.classifier import CueClassifier


@dataclass(frozen=True, eq=False)
class Evidence:
    """Of each of some key frames."""

    scores: Array  # × actions: the cues' weighted sum of ln P(action | frame)
    strangeness: Array  # × actions × 2; see Projection.place
    presence: Array
    weights: Array  # 0 where there is nobody to judge

    def __getitem__(self, frames: slice | Array) -> "Evidence":
        return Evidence(
            self.scores[frames], self.strangeness[frames], self.presence[frames], self.weights[frames]
        )


@dataclass(eq=False)
class Head:
    labels: tuple[str, ...]  # 'unknown' among them stands for examples of other movements
    classifiers: list[CueClassifier]  # of the cues that have any weight
    accuracies: dict[str, float | None]  # of every cue alone, on the clips held out inside training
    needs_person: Array  # for each action, whether its clips showed people
    resting: Array  # and whether it is what people do before and after the action in a clip
    sharpness: float = 1.0  # multiplies pooled scores, so that confidence matches how often it is right
    ceiling: float | None = None  # the greatest lead in ln P that so few held-out clips can vouch for
    limits: list[float] | None = None  # of strangeness; beyond either, the verdict is 'unknown'

    @property
    def context(self) -> float:
        return max(part.cue.context for part in self.classifiers)

    def evidence(self, rows: Array, wanted: Array | None = None) -> Evidence:
        """Of one track's rows, or of the `wanted` ones (ascending indexes)."""
        wanted = np.arange(len(rows)) if wanted is None else wanted
        own = rows[wanted]
        scores = np.zeros((len(own), len(self.labels)))
        strangeness, (presence, mass) = np.zeros((*scores.shape, 2)), np.zeros((2, len(own)))
        for part in self.classifiers:
            presence = np.maximum(presence, part.cue.presence(own))
            if (seen := part.cue.sees(own)).any():
                score, strange = part.judge(part.cue.describe(rows, wanted[seen]))
                scores[seen] += part.weight * score
                strangeness[seen] += part.weight * part.cue.wariness * strange
                mass[seen] += part.weight * part.cue.wariness
        empty = (own["presence"] == 0) & (presence < SURE) & self.needs_person[scores.argmax(axis=1)]
        strangeness /= np.maximum(mass, 1e-9)[:, None, None]
        return Evidence(scores, strangeness, presence, own["weight"] * ((mass > 0) & ~empty))


def capped(lead: Array, ceiling: float | None) -> Array:
    """A lead in ln P, bent so that it never passes the ceiling."""
    return lead if ceiling is None else ceiling * np.tanh(lead / ceiling)
