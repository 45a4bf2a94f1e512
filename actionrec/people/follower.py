"""Following the most prominent person."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.people import search
from actionrec.people.search import Window
from actionrec.people.sighting import SURE, Circle, Sighting, overlap, sight

KEPT = 0.5  # the pose network's least score for someone who is being followed
UNVOUCHED = 0.1  # the score of someone whom only motion has proposed
WALKING = 0.75  # and once their whole figure is what moves
RESIZING = 1.5  # nobody's circle grows or shrinks by this much from one frame to the next
PATIENCE_SECONDS = 0.7  # someone hidden is waited for this long before anyone else is taken
REVIEW_SECONDS = 1.0  # between looks for other people, or for anyone in a quiet picture
DOUBT_SECONDS = 0.3  # the same, while the detector hasn't vouched for the one who is followed
RIVAL_LEAD = 1.4  # how much more prominent another must be to take over; and they must stay where they are


class Follower:
    """A `Tracker` of one person. A sighting's score is the best that the detector has given its track."""

    def __init__(self) -> None:
        self.others = False
        self._last: Sighting | None = None  # kept for a while after they are lost
        self._expected = Circle(0, 0)
        self._seen_at = self._reviewed_at = -math.inf
        self._tracks = self._turn = 0
        self._rival: Circle | None = None
        self._gray: Array = np.empty(0)

    def see(self, frame: Frame, shift: complex, cut: bool) -> list[Sighting]:
        if cut or frame.time - self._seen_at > PATIENCE_SECONDS:
            self._last = None
        fresh = cut or not self._gray.size
        found = self._follow(frame) if self._last else None
        if found is None:
            found = self._find(frame, fresh)
        elif frame.time - self._reviewed_at >= (REVIEW_SECONDS if found.score >= SURE else DOUBT_SECONDS):
            found = self._review(frame, found)
        self._gray = frame.gray
        if found is None:
            return []
        last = self._last
        # Half of the last step: a whole one overshoots with every jitter.
        step = (found.circle.hips - last.circle.hips) / 2 if last and last.track == found.track else 0
        self._last, self._expected, self._seen_at = found, found.circle.moved(step), frame.time
        return [found]

    def _follow(self, frame: Frame) -> Sighting | None:
        assert self._last
        found = sight(frame, self._expected)
        if found.score < KEPT or not search.shows_trunk(found) or not _alike(found.circle, self._expected):
            return None
        score = self._last.score
        if score < SURE and search.walks(found, search.moving(frame, self._gray)):
            score = WALKING
        return replace(found, score=score, track=self._last.track)

    def _find(self, frame: Frame, fresh: bool) -> Sighting | None:
        best: Sighting | None = None
        for found in self._candidates(frame, fresh):
            if self._last and overlap(found.box, self._last.box) > 0.3:
                return replace(found, score=max(found.score, self._last.score), track=self._last.track)
            if best is None or found.score > best.score:
                best = found
            if best.score >= SURE:
                break
        # Where no one else has been about, someone sure is the same person, after a jump cut or a leap.
        return (
            self._numbered(best)
            if best and (not self._last or (best.score >= SURE and not self.others))
            else None
        )

    def _candidates(self, frame: Frame, fresh: bool) -> Iterator[Sighting]:
        """The likeliest first. The caller stops when it has enough, which saves the rest of the work."""
        if self._last:
            yield from self._within(frame, _about(self._expected), self._expected)
            if self.others:
                yield from self._within(frame, search.whole(frame), self._expected)
                return
        moved = search.moving(frame, self._gray)
        due = (
            fresh
            or self._last is not None
            or frame.time - self._reviewed_at >= (DOUBT_SECONDS if moved else REVIEW_SECONDS / 2)
        )
        if due:
            self._reviewed_at = frame.time
            yield from self._within(frame, search.whole(frame))
        if moved:
            yield from self._within(frame, _about(Circle.around(moved)))
            if moved[3] > moved[2] and (found := search.confirmed(frame, Circle.around(moved), UNVOUCHED)):
                yield found
        if due:
            for window in search.closer(frame) if fresh else [self._next_window(frame)]:
                yield from self._within(frame, window)

    def _within(self, frame: Frame, window: Window, near: Circle | None = None) -> Iterator[Sighting]:
        proposals = search.proposals(frame, window)
        self.others |= _several([circle for score, circle in proposals if score >= SURE])
        if near:
            proposals = [p for p in proposals if abs(p[1].hips - near.hips) < 1.5 * near.radius]
        proposals.sort(key=lambda p: (p[0] < SURE, -p[0] * _prominence(frame, p[1])))
        for score, circle in proposals[:2]:
            if found := search.confirmed(frame, circle, score):
                yield found

    def _review(self, frame: Frame, own: Sighting) -> Sighting:
        """Asks the detector to vouch for the one who is followed, and whether another should be."""
        self._reviewed_at = frame.time
        proposals = search.proposals(frame, search.whole(frame))
        if own.score < SURE:
            for window in (_about(own.circle), self._next_window(frame)):
                proposals += search.proposals(frame, window)
        own = replace(own, score=max([own.score, *(s for s, c in proposals if _same(c, own.circle))]))
        rivals = [(s, c) for s, c in proposals if s >= SURE and not _same(c, own.circle)]
        earlier, self._rival = self._rival, None
        if not rivals:
            return own
        score, circle = max(rivals, key=lambda rival: _prominence(frame, rival[1]))
        rival = search.confirmed(frame, circle, score)
        if rival is None:
            return own
        if _same(rival.circle, own.circle):  # the detector misplaced their hips
            return replace(own, score=max(own.score, score))
        self.others |= own.score >= SURE
        self._rival = rival.circle
        leads = _prominence(frame, rival.circle) > RIVAL_LEAD * _prominence(frame, own.circle)
        stays = earlier is not None and abs(earlier.hips - rival.circle.hips) < 0.3 * earlier.radius
        return self._numbered(rival) if own.score < SURE or (leads and stays) else own

    def _numbered(self, sighting: Sighting) -> Sighting:
        self._tracks += 1
        return replace(sighting, track=self._tracks)

    def _next_window(self, frame: Frame) -> Window:
        windows = search.closer(frame)
        self._turn += 1
        return windows[self._turn % len(windows)]


def _about(circle: Circle) -> Window:
    return (3 * circle.hips + circle.crown) / 4, 3 * circle.radius


def _prominence(frame: Frame, circle: Circle) -> float:
    """Size, counting half at the picture's side."""
    return circle.radius * max(1 - abs(circle.hips.real / frame.size[0] - 0.5), 0.5)


def _alike(a: Circle, b: Circle) -> bool:
    return a.radius < RESIZING * b.radius and b.radius < RESIZING * a.radius


def _same(a: Circle, b: Circle) -> bool:
    """Whether two circles frame one person: their chests lie close together."""
    return abs(a.hips + a.crown - b.hips - b.crown) / 2 < 0.35 * max(a.radius, b.radius)


def _several(circles: list[Circle]) -> bool:
    return any(not _same(circles[0], other) for other in circles[1:])
