"""One person's rows out of a busy recording, by the track or box that a manifest gives."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np

from actionrec.arrays import Array
from actionrec.datasets.clip import Box, Clip
from actionrec.errors import MediaError
from actionrec.features.keyframes import KeyFrames
from actionrec.features.rows import as_rows
from actionrec.media.source import Source
from actionrec.people import edges
from actionrec.people.keyframe import NOBODY
from actionrec.settings import FeatureSettings

FITS = 0.3  # the least IoU of the given box with the person's at some moment


def is_chosen(clip: Clip) -> bool:
    return clip.track is not None or clip.box is not None


def chosen_rows(path: Path, clip: Clip, settings: FeatureSettings, fps: float | None) -> tuple[Array, Source]:
    """Tracks are numbered from the start of the recording, as `predict --everyone` numbers them."""
    rows, source = _everyone(path, path.stat().st_mtime_ns, settings, fps)
    rows = rows[
        (rows["track"] != NOBODY) & (rows["time"] >= clip.start) & (rows["time"] < (clip.end or math.inf))
    ]
    track = clip.track if clip.box is None else _track_at(rows, clip.box, clip.track)
    if track not in rows["track"]:
        present = ", ".join(map(str, np.unique(rows["track"]))) or "none"
        raise MediaError(
            f"it has no track {track}; those that 'predict --everyone' finds there are: {present}"
        )
    return rows[rows["track"] == track], source


@lru_cache(1)
def _everyone(path: Path, changed: int, settings: FeatureSettings, fps: float | None) -> tuple[Array, Source]:
    """Kept, as a manifest's next row is likely to name the same recording."""
    with Source(path, fps=fps, threads=False) as source:
        return as_rows(KeyFrames(source, settings, everyone=True), settings), source


def _track_at(rows: Array, box: Box, named: int | None) -> int:
    """The track that stays best in the box. The one that is `named` wins if it is there at all."""
    iou = edges.iou(edges.as_edges(box), edges.stacked(map(edges.as_edges, rows["box"])))
    fitting = iou > FITS
    if not fitting.any():
        raise MediaError("nobody was found in its box")
    if named is not None and named in rows["track"][fitting]:
        return named
    return int(np.bincount(rows["track"][fitting], iou[fitting] ** 2).argmax())
