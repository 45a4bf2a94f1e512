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
WALKING, STRIDES = (
    0.75,
    2,
)  # and once their whole figure is what moves, in this many frames; a car can pass in one
RESIZING = 1.5  # nobody's circle grows or shrinks by this much from one frame to the next
PATIENCE_SECONDS = 0.7  # someone hidden is waited for this long before anyone else is taken
RIVAL_LEAD = 1.4  # how much more prominent another must be to take over; and they must stay where they are
# The first and the longest wait, in seconds, between runs of the detector: in doubt of the person or with
# nobody there, once sure of them, and on something that moves.
DOUBT, SETTLED, MOTION = (0.3, 1.5), (1.0, 2.0), (0.05, 0.8)


class _Pace:
    """When to try again. Each try that changes nothing doubles the wait."""

    def __init__(self, waits: tuple[float, float], since: float = -math.inf) -> None:
        self._wait, self._longest = waits
        self._last, self._tried = since, False

    def is_due(self, time: float) -> bool:
        if time - self._last < self._wait - 0.02:
            return False
        self._wait = min(self._wait * (2 if self._tried else 1), self._longest)
        self._last, self._tried = time, True
        return True


class Follower:
    """A `Tracker` of one person. A sighting's score is the best that the detector has given its track."""

    def __init__(self) -> None:
        self.others = False
        self._last: Sighting | None = None  # kept for a while after they are lost
        self._expected = Circle(0, 0)
        self._seen_at = -math.inf
        self._tracks = self._turn = self._strides = 0
        self._rival: Circle | None = None
        self._gray: Array = np.empty(0)  # of the last frame
        self._posed: Array = np.empty(0)  # and of the last in which the joints were placed
        self._reviews, self._searches, self._chases = _Pace(DOUBT), _Pace(DOUBT), _Pace(MOTION)

    def see(self, frame: Frame, shift: complex, cut: bool) -> list[Sighting]:
        if cut or frame.time - self._seen_at > PATIENCE_SECONDS:
            self._last = None
        last = self._last
        found = self._follow(frame, last) if last else None
        if found is None:
            found = self._find(frame, fresh=cut or not self._gray.size)
        elif self._reviews.is_due(frame.time):
            found = self._review(frame, found)
        self._gray = frame.gray
        if found is None:
            return []
        same = last is not None and last.track == found.track
        if not last or not same or last.score < SURE <= found.score:
            self._reviews = _Pace(SETTLED if found.score >= SURE else DOUBT, frame.time)
        if found.score >= SURE:
            self._searches, self._chases = _Pace(DOUBT), _Pace(MOTION)
        if not last or found.joints is not last.joints:
            self._posed = frame.gray
        # Half of the last step: a whole one overshoots with every jitter.
        step = (found.circle.hips - last.circle.hips) / 2 if last and same else 0
        self._last, self._expected, self._seen_at = found, found.circle.moved(step), frame.time
        return [found]

    def _follow(self, frame: Frame, last: Sighting) -> Sighting | None:
        if search.is_still(frame, self._posed, last.box):
            return last
        found = sight(frame, self._expected)
        if found.score < KEPT or not search.shows_trunk(found) or not _alike(found.circle, self._expected):
            return None
        if last.score < SURE and search.walks(found, search.moving(frame, self._gray)):
            self._strides += 1
        score = max(last.score, WALKING if self._strides >= STRIDES else 0)
        return replace(found, score=score, track=last.track)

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
        if best and (not self._last or (best.score >= SURE and not self.others)):
            return self._numbered(best)
        return None

    def _candidates(self, frame: Frame, fresh: bool) -> Iterator[Sighting]:
        """The likeliest first. The caller stops when it has enough, which saves the rest of the work."""
        moved = search.moving(frame, self._gray)
        if moved is None:
            self._chases = _Pace(MOTION)
        if fresh or self._searches.is_due(frame.time):
            if self._last:
                yield from self._within(frame, search.about(self._expected), self._expected)
            yield from self._within(
                frame, search.whole(frame), self._expected if self._last and self.others else None
            )
            for window in search.closer(frame) if fresh else [] if self._last else [self._next_window(frame)]:
                yield from self._within(frame, window)
        if moved and not search.at_side(frame, moved) and self._chases.is_due(frame.time):
            yield from self._within(frame, search.about(Circle.around(moved)))
            if moved[3] > moved[2] and (found := search.confirmed(frame, Circle.around(moved), UNVOUCHED)):
                yield found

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
        rivals = []
        for window in (search.whole(frame), search.about(own.circle), self._next_window(frame)):
            for score, circle in search.proposals(frame, window):
                if search.same(circle, own.circle):
                    own = replace(own, score=max(own.score, score))
                elif score >= SURE:
                    rivals.append((score, circle))
            if own.score >= SURE:
                break
        earlier, self._rival = self._rival, None
        if not rivals:
            return own
        score, circle = max(rivals, key=lambda rival: _prominence(frame, rival[1]))
        leads = _prominence(frame, circle) > RIVAL_LEAD * _prominence(frame, own.circle)
        matters = leads or own.score < SURE or not self.others
        if not matters or not (rival := search.confirmed(frame, circle, score)):
            return own
        if search.same(rival.circle, own.circle):  # the detector misplaced their hips
            return replace(own, score=max(own.score, score))
        self.others |= own.score >= SURE
        stays = earlier is not None and abs(earlier.hips - rival.circle.hips) < 0.3 * earlier.radius
        if leads:
            self._rival, self._reviews = rival.circle, _Pace(SETTLED, frame.time)
        return self._numbered(rival) if own.score < SURE or (leads and stays) else own

    def _numbered(self, sighting: Sighting) -> Sighting:
        self._tracks, self._strides = self._tracks + 1, 0
        return replace(sighting, track=self._tracks)

    def _next_window(self, frame: Frame) -> Window:
        windows = search.closer(frame)
        self._turn += 1
        return windows[self._turn % len(windows)]


def _prominence(frame: Frame, circle: Circle) -> float:
    """Size, counting half at the picture's side."""
    return circle.radius * max(1 - abs(circle.hips.real / frame.size[0] - 0.5), 0.5)


def _alike(a: Circle, b: Circle) -> bool:
    return a.radius < RESIZING * b.radius and b.radius < RESIZING * a.radius


def _several(circles: list[Circle]) -> bool:
    return any(not search.same(circles[0], other) for other in circles[1:])
