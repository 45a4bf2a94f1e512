"""Key frames as compact records. docs/formats.md describes the columns."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from actionrec.arrays import Array
from actionrec.cues.base import Column, Cue
from actionrec.cues.registry import feature_set
from actionrec.people.keyframe import KeyFrame
from actionrec.settings import FeatureSettings

_COMMON: list[Column] = [
    ("time", "<f8", ()),
    ("frame", "<i4", ()),
    ("shot", "<i4", ()),
    ("sequence", "<i4", ()),
    ("track", "<i4", ()),
    ("weight", "<f4", ()),
    ("presence", "<f4", ()),
    ("box", "<f4", (4,)),
    ("moving", "?", ()),
    ("motion", "<f2", (0,)),  # every table has it, if only empty
]


@cache
def row_type(settings: FeatureSettings) -> np.dtype[Any]:
    columns = [*_COMMON, *(column for cue in feature_set(settings).cues for column in cue.columns)]
    return np.dtype(list({column[0]: column for column in columns}.values()))


class Measurer:
    """Turns the key frames of one input into rows, by the given cues or else by all."""

    def __init__(self, settings: FeatureSettings, cues: list[Cue] | None = None) -> None:
        self._type = row_type(settings)
        # A cue whose columns another fills need not measure.
        cues = sorted(cues or feature_set(settings).cues, key=lambda cue: -len(cue.columns))
        self._measures = [
            cue.measurer()
            for i, cue in enumerate(cues)
            if not any(set(cue.columns) <= set(earlier.columns) for earlier in cues[:i])
        ]

    def __call__(self, key: KeyFrame) -> Array:
        """One row, or none if there is nothing to measure."""
        values = {name: value for measure in self._measures for name, value in measure(key).items()}
        if not values and not key.track:
            return np.empty(0, self._type)
        values |= {"time": key.frame.time, "frame": key.frame.index, "box": key.box}
        values |= {name: getattr(key, name) for name in ("shot", "track", "weight", "presence", "moving")}
        row = np.zeros(1, self._type)
        for name, value in values.items():
            row[name] = value
        return row


def as_rows(keys: Iterable[KeyFrame], settings: FeatureSettings) -> Array:
    return joined(list(map(Measurer(settings), keys)), row_type(settings))


def joined(parts: Iterable[Array], kind: np.dtype[Any]) -> Array:
    """Many times faster than np.concatenate, which compares the records' types field by field."""
    return np.frombuffer(
        bytearray().join(np.ascontiguousarray(part).view(np.uint8).data for part in parts), kind
    )
