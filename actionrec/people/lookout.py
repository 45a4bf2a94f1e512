"""Noticing people besides the one who is followed, whom a look at the whole picture misses."""

import math

import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.people import search
from actionrec.people.follower import Follower
from actionrec.people.sighting import SURE, Circle, Sighting, overlap

SECONDS = 0.4  # between looks at whatever else moves
APART = 0.5  # the most of someone's box that may lie in the followed person's


class Lookout:
    """A `Follower` that tries harder to notice others. Whom it follows is the same."""

    def __init__(self) -> None:
        self._follower, self._noticed = Follower(), False
        self._gray: Array = np.empty(0)
        self._looked_at = -math.inf

    @property
    def others(self) -> bool:
        return self._noticed or self._follower.others

    def see(self, frame: Frame, shift: complex, cut: bool) -> list[Sighting]:
        seen = self._follower.see(frame, shift, cut)
        if seen and seen[0].score >= SURE and not self.others and frame.time - self._looked_at >= SECONDS:
            self._noticed = self._finds_another(frame, seen[0], everywhere=self._looked_at < 0)
            self._looked_at = frame.time
        self._gray = frame.gray
        return seen

    def _finds_another(self, frame: Frame, own: Sighting, *, everywhere: bool) -> bool:
        if everywhere:
            windows = search.closer(frame)
        else:
            moved = search.moving(frame, self._gray, beside=own.box)
            windows = [search.about(Circle.around(moved))] if moved and moved[3] > moved[2] else []
        proposals = (proposal for window in windows for proposal in search.proposals(frame, window))
        elsewhere = (p for p in proposals if p[0] >= SURE and not search.same(p[1], own.circle))
        found = (search.confirmed(frame, circle, score) for score, circle in elsewhere)
        return any(other and overlap(other.box, own.box) < APART for other in found)
