"""Takes become weighted descriptors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from actionrec.arrays import Array
from actionrec.cues.base import Cue
from actionrec.datasets.clip import UNKNOWN
from actionrec.people.skeleton import HIPS, KNEES, SHOULDERS
from actionrec.recognizer.examples import in_sequence
from everyday.filming import above
from everyday.takes import POSTURES, Take

MADE_ROWS, REAL_ROWS = 3, 6  # taken from each take, and from each copy of a real one
REAL_COPIES = 5
TEMPO = 0.12  # the deviation of the logarithm of a copy's speed
CROPPED = 0.25  # the share of copies that lose their legs, of actions that the upper body shows
UPPER_BODY = ("handwaving", "handclapping", "boxing", "jumping_jack", "walking", "standing", UNKNOWN)
REAL_WEIGHT = 1.5  # of a real take's row beside a made one's
OTHERS_WEIGHT = 0.5  # the same for 'unknown', whose real clips also hold some standing and walking
# Actions weigh the same, but for those that cover more ground or that together make up one.
PRIORS = {UNKNOWN: 2.4, "walking": 2, "handwaving": 2, "handclapping": 1.4, "jogging": 0.7, "running": 0.7}
# In a verdict a few stray frames of an action outweigh any amount of rest, so rest is favoured.
PRIORS |= {"sitting": 2.8, "standing": 2, "lying": 1.5}
PHOTO_PRIORS = {UNKNOWN: 4, "standing": 2, "sitting": 2, "lying": 1.3}
FROZEN = {"walking": "standing", "running": UNKNOWN}  # what a photo of a movement shows; a stride is no lunge
BATCH = 200  # takes that are described together


@dataclass(frozen=True, eq=False)
class Lessons:
    described: Array
    labels: Array
    takes: Array  # of each row, by index
    real: Array
    priors: dict[str, float]

    def of(self, chosen: Array) -> "Lessons":
        """Those of the takes for which `chosen` is true."""
        kept = chosen[self.takes]
        return Lessons(
            self.described[kept], self.labels[kept], self.takes[kept], self.real[kept], self.priors
        )

    @property
    def weights(self) -> Array:
        weights = np.where(self.real, np.where(self.labels == UNKNOWN, OTHERS_WEIGHT, REAL_WEIGHT), 1.0)
        for label in np.unique(self.labels):
            own = self.labels == label
            weights[own] *= self.priors.get(label, 1) / weights[own].sum()
        return weights / weights.sum()


def lessons(takes: Sequence[Take], cue: Cue, random: Generator) -> Lessons:
    """A cue without context is taught the poses that a photo could show."""
    parts = []
    for number, take in enumerate(takes):
        real, taught = take.footage is not None, take.shown if cue.context else take.held
        if not len(taught) or (cue.context and not take.filmed):
            continue
        label = take.label
        if not cue.context and not (label := in_a_photo(take)):
            continue
        for copy in range(REAL_COPIES if real else 1):
            count = min(len(taught), REAL_ROWS if real else MADE_ROWS)
            rows = _refilmed(take, random) if copy and cue.context else take.rows
            parts.append((rows, np.sort(random.choice(taught, count, replace=False)), (label, number, real)))
    described = []
    for first in range(0, len(parts), BATCH):
        clips, wanted, _ = zip(*parts[first : first + BATCH], strict=True)
        rows, starts = in_sequence(clips)
        wanted = np.concatenate([own + start for own, start in zip(wanted, starts, strict=False)])
        described.append(cue.describe(rows, wanted, random))
    counts = [len(wanted) for _, wanted, _ in parts]
    columns = zip(*(facts for *_, facts in parts), strict=True)
    priors = PRIORS if cue.context else PHOTO_PRIORS
    return Lessons(np.vstack(described), *(np.repeat(column, counts) for column in columns), priors)


def in_a_photo(take: Take) -> str | None:
    """Without legs, a photo can't tell standing from sitting."""
    label = take.label if take.label in (*POSTURES, UNKNOWN) else FROZEN.get(take.label)
    if label is None:
        return None
    has_legs = np.median(take.rows["joints"][take.held][:, KNEES, 2].max(axis=1)) > 0.2
    return label if has_legs or label == "lying" else UNKNOWN


def _refilmed(take: Take, random: Generator) -> Array:
    """At another speed, and perhaps from the waist up."""
    rows, tempo = take.rows.copy(), random.lognormal(0, TEMPO)
    rows["time"] *= tempo
    rows["delay"] *= tempo
    if take.label in UPPER_BODY and random.random() < CROPPED:
        trunks = random.uniform(0.7, 1.6)
        for column in ("joints", "earlier_joints"):
            heights = rows[column][..., 1]
            unit = np.abs(heights[:, HIPS] - heights[:, SHOULDERS]).mean(axis=1, keepdims=True) + 1e-3
            rows[column][..., 2] *= above(heights, unit, trunks)
    return rows
