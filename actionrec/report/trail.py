"""Where each person was throughout an input, kept compactly for drawing."""

from collections import defaultdict
from functools import cache

import numpy as np

from actionrec.arrays import Array
from actionrec.people.keyframe import KeyFrame
from actionrec.people.skeleton import JOINTS
from actionrec.people.tracking import PosedKey


class Trail:
    def __init__(self) -> None:
        self._samples: dict[int | None, dict[float, Array]] = defaultdict(dict)
        self._tables = cache(self._table)

    def add(self, key: KeyFrame, everyone: bool) -> None:
        if not key.track:
            return
        samples = self._samples[key.track if everyone else None]
        if not isinstance(key, PosedKey):
            samples[key.frame.time] = np.r_[key.box, np.zeros(3 * len(JOINTS))].astype(np.float32)
            return
        for look in key.looks:
            seen, size = look.seen[key.track], look.frame.size
            shares = np.divide(seen.box, 2 * size), (seen.joints / (*size, 1)).ravel()
            samples[look.frame.time] = np.concatenate(shares, dtype=np.float32)

    def at(self, track: int | None, time: float) -> tuple[Array, Array] | None:
        """The box and the joints, as shares of the picture."""
        if track not in self._samples:
            return None
        times, values = self._tables(track)
        after = min(int(np.searchsorted(times, time)), len(times) - 1)
        before = max(after - 1, 0)
        part = np.clip((time - times[before]) / (times[after] - times[before] or 1), 0, 1)
        mixed = (1 - part) * values[before] + part * values[after]
        return mixed[:4], mixed[4:].reshape(-1, 3)

    def _table(self, track: int | None) -> tuple[Array, Array]:
        return np.array(list(self._samples[track])), np.array(list(self._samples[track].values()))
