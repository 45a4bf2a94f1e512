"""Key frames with a person in them, as compact records."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from actionrec.arrays import Array
from actionrec.features.keyframes import KeyFrame
from actionrec.settings import FeatureSettings
from actionrec.vision.motion import MOTION_SIZE
from actionrec.vision.silhouette import COUNTS


@cache
def row_type(settings: FeatureSettings) -> np.dtype[Any]:
    return np.dtype(
        [
            ("time", "<f8"),
            ("frame", "<i4"),
            ("shot", "<i4"),
            ("sequence", "<i4"),
            ("weight", "<f4"),
            ("box", "<f4", 4),
            ("counts", "u1", COUNTS),
            ("motion", "<f2", (0 if settings.is_paper else MOTION_SIZE,)),
            ("moving", "?"),  # False where no motion was measured: stills, and paper features
        ]
    )


def as_rows(keys: Iterable[KeyFrame], settings: FeatureSettings) -> Array:
    """One record for each key frame in which someone was found."""
    records = (
        (
            key.frame.time,
            key.frame.index,
            key.shot,
            0,
            key.weight,
            key.box_in_picture(),
            key.counts,
            0 if key.motion is None else key.motion,
            key.motion is not None,
        )
        for key in keys
        if key.counts is not None
    )
    return np.fromiter(records, row_type(settings))
