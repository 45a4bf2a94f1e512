"""Clips made ready to be learned from: thinned, described and varied."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from actionrec.arrays import Array
from actionrec.features.table import ClipFeatures
from actionrec.recognizer.descriptors import describe

ROW_BUDGET = 4000  # neighbouring key frames share their context, so a spread of them says as much as all
# Each a tempo, and a haze of false flow in body heights a second, as from a worse camera.
VARIATIONS = ((1.15, 0), (1 / 1.15, 0), (1, 0.004))


@dataclass(frozen=True, eq=False)
class Example:
    label: str
    person: str
    group: str  # what must stay whole in a split
    described: Array
    weights: Array
    varied: Array | None = None  # the same key frames as they might have been; never tested on

    def thinned(self, examples: int) -> "Example":
        kept = _spread(len(self.weights), examples)
        return replace(self, described=self.described[kept], weights=self.weights[kept], varied=None)


def suits(entry: ClipFeatures, view: str) -> bool:
    return len(entry.rows) > 0 and (view != "motion" or bool(entry.rows["moving"][0]))


def as_examples(clips: Sequence[ClipFeatures], view: str) -> dict[ClipFeatures, Example]:
    """One for each clip that suits the view. Nothing is fitted, so they can serve in any split."""
    clips = [entry for entry in clips if suits(entry, view)]
    examples = {}
    for entry, group in zip(clips, whole_groups(clips), strict=True):
        rows, clip = entry.rows, entry.clip
        kept = np.arange(len(rows)) if view == "counts" else _spread(len(rows), len(clips))
        varied = _varied(rows, kept) if view == "motion" else None
        examples[entry] = Example(
            clip.label, clip.person, group, describe(rows, view, kept), rows["weight"][kept], varied
        )
    return examples


def whole_groups(clips: Sequence[ClipFeatures]) -> list[str]:
    """For each clip its person, or its recording where fewer than two people are known."""
    by_person = len({entry.clip.person for entry in clips} - {""}) > 1
    return [(by_person and entry.clip.person) or entry.content for entry in clips]


def _varied(rows: Array, kept: Array) -> Array:
    """The kept rows take the variations in turn."""
    turns = [np.arange(first, len(kept), len(VARIATIONS)) for first in range(min(len(VARIATIONS), len(kept)))]
    parts = []
    for turn, (tempo, haze) in zip(turns, VARIATIONS, strict=False):
        parts.append(describe(rows, "motion", kept[turn], tempo=tempo, haze=haze))
    return np.vstack(parts)[np.concatenate(turns).argsort()]


def _spread(rows: int, clips: int) -> Array:
    """Evenly spread indexes: one clip's share of the budget."""
    count = min(rows, max(4, ROW_BUDGET // clips))
    return (2 * np.arange(count) + 1) * rows // (2 * count)
