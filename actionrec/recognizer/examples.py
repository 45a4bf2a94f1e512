"""Clips made ready for one cue to learn from: thinned, described and varied."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from actionrec.arrays import Array
from actionrec.cues.base import Cue
from actionrec.features.rows import joined
from actionrec.features.table import ClipFeatures

ROW_BUDGET = 4000  # neighbouring key frames share their context, so a spread of them says as much as all
STILL_BUDGET = 1000  # of a video's key frames that stand for photos
FEWEST_ROWS = 2  # of a clip
BATCH_ROWS = 4096
GAP_SECONDS = 60  # between clips that are described together; no cue looks that far


@dataclass(frozen=True, eq=False)
class Examples:
    """Nothing in them is fitted, so they can serve in any split."""

    described: Array  # (1 + variations) × rows × descriptors; the variations are never tested on
    clip: Array  # of each row, ascending
    weights: Array

    def of(self, chosen: Array) -> "Examples":
        """Those of the clips for which `chosen` is true."""
        kept = chosen[self.clip]
        return Examples(self.described[:, kept], self.clip[kept], self.weights[kept])


def as_examples(clips: Sequence[ClipFeatures], cue: Cue, *, budget: int | None = ROW_BUDGET) -> Examples:
    """With no `budget`, every row is taken."""
    wanted = []
    for entry in clips:
        seen = np.flatnonzero(cue.sees(entry.rows))
        count = len(seen) if budget is None else min(len(seen), max(FEWEST_ROWS, budget // len(clips)))
        wanted.append(seen[(2 * np.arange(count) + 1) * len(seen) // max(2 * count, 1)])
    clip = np.repeat(np.arange(len(clips)), [len(own) for own in wanted])
    described = np.empty((1 + cue.variations, len(clip), len(cue.names)), np.float32)
    weights, random, done = np.empty(len(clip)), np.random.default_rng(0), 0
    batches = np.cumsum([len(entry.rows) for entry in clips]) // BATCH_ROWS
    for batch in np.split(np.arange(len(clips)), np.flatnonzero(np.diff(batches)) + 1):
        rows, starts = in_sequence([clips[i].rows for i in batch])
        chosen = np.concatenate([wanted[i] + start for i, start in zip(batch, starts, strict=False)])
        if len(chosen):
            part = slice(done, done := done + len(chosen))
            weights[part] = rows["weight"][chosen]
            for variation, out in enumerate(described):
                out[part] = cue.describe(rows, chosen, random if variation else None)
    return Examples(described, clip, weights)


def in_sequence(clips: Sequence[Array]) -> tuple[Array, Array]:
    """Clips' rows as one long recording's, which is quicker to describe; and each one's start."""
    rows, lengths = joined(clips, clips[0].dtype), [len(own) for own in clips]
    ends = [own["time"][-1] + GAP_SECONDS if len(own) else 0 for own in clips]
    rows["time"] += np.repeat(np.cumsum([0, *ends[:-1]]), lengths)
    return rows, np.cumsum([0, *lengths])


def whole_groups(clips: Sequence[ClipFeatures]) -> list[str]:
    """Clips as one long recording, which is quicker to describe, and the row at which each starts."""
    by_person = len({entry.clip.person for entry in clips} - {""}) > 1
    return [(by_person and entry.clip.person) or entry.content for entry in clips]
