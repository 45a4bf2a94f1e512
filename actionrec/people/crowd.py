"""Following everyone in the picture, each under a number of their own, without looking ahead."""

import math
from dataclasses import dataclass, replace

import lap
import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.people import posing
from actionrec.people.census import area, as_box, as_edges, census, common, in_front, iou
from actionrec.people.clothes import UNKNOWN, Clothes
from actionrec.people.course import Course
from actionrec.people.sighting import Circle, Sighting
from actionrec.people.skeleton import JOINTS

MOST_PEOPLE = 20  # at once; each costs a run of the pose network in every frame
# Seconds between the detector's runs, less some slack for uneven frame times.
BUSY, CALM = 0.15, 0.45
LONGEST_HIDDEN = 2.5  # seconds; after that someone is a new person
LIKELY = 0.9  # the detector's least score for someone new
CERTAIN = 0.98  # and for someone who is reported without being seen again
SIGHTINGS = 3  # how often the detector must find anyone else in a row
MOST_SURPRISE = 13.0  # nats; past it a box is someone else's
CLOTHES = 25.0  # nats for wholly different colours
HIDDEN_EDGE = 3.0  # how much less sure an edge is where it meets someone nearer
POSED_EDGE = 1.5  # and one that is taken from the joints
OVERLAPS = 0.5  # the IoU from which a doubtful box is taken for someone just seen there
APART = 0.1  # the share of a box that others may cover while joints alone are trusted to move it
BORDER = 0.02  # how near the picture's border a box is cut off by it, in the person's size
LEFT = 0.5  # the share of their box still in the picture at which someone who is missed has left
PART = 0.7  # the share of a box within another's from which it may be a piece of that person


@dataclass(eq=False)
class _Person:
    course: Course
    clothes: Clothes
    score: float
    detected: float  # when last
    sightings: int = 1
    track: int = 0  # until first reported
    missed: bool = False  # in the detector's last run
    pose: Sighting | None = None
    margins: Array | None = None  # from the joints' box to the detector's


class Crowd:
    """A Tracker of everyone. Someone who is hidden has no sighting, and returns under the same number."""

    def __init__(self) -> None:
        self.others = False  # whether there have been more than MOST_PEOPLE at once
        self.ended: list[int] = []  # the tracks that the last `see` retired for good
        self._people: list[_Person] = []
        self._tracks = 0
        self._time = self._counted = -math.inf
        self._size = (0, 0)
        self._calm = False

    def see(self, frame: Frame, shift: complex, cut: bool) -> list[Sighting]:
        self.ended = []
        opening = cut or frame.size != self._size
        if opening:
            self._retire(self._people)
        for person in self._people:
            person.course.advance(max(frame.time - self._time, 0), shift)
        self._time, self._size = frame.time, frame.size
        self._retire([person for person in self._people if self._is_gone(person)])
        counting = opening or abs(frame.time - self._counted) >= (CALM if self._calm else BUSY)
        if counting:
            self._count(frame)
        self._pose(frame, shift, counting)
        return self._report(opening)

    def _count(self, frame: Frame) -> None:
        """Run the detector, and give its boxes to those they belong to."""
        self._counted = frame.time
        scores, boxes = census(frame)
        likely = scores >= LIKELY
        nearer = [boxes[likely & in_front(box, boxes)] for box in boxes]
        clothes = [Clothes.of(frame, *pair) for pair in zip(boxes, nearer, strict=True)]
        doubts = np.reshape([_doubt(*pair) for pair in zip(boxes, nearer, strict=True)], (-1, 4))
        people, shape = self._people, (len(self._people), len(boxes))
        colours = np.reshape([[p.clothes.difference(c) - UNKNOWN for c in clothes] for p in people], shape)
        costs = np.reshape([p.course.surprise(self._whole(p, boxes), doubts) for p in people], shape)
        costs += CLOTHES * colours
        overlaps = iou(self._edges(people), boxes)
        known = np.array([p.track > 0 for p in people], bool)[:, None]
        fresh = np.array([not p.missed or p.pose is not None for p in people], bool)[:, None]
        owners = np.full(len(boxes), -1)
        _assign(owners, costs, known & likely, MOST_SURPRISE)
        _assign(owners, costs, ~known & likely, MOST_SURPRISE)
        steady = owners >= 0
        # A fall changes a box more than any course foresees.
        _assign(owners, -overlaps, fresh & likely & (colours < UNKNOWN), -posing.FITS)
        _assign(owners, costs, known & (overlaps > OVERLAPS), MOST_SURPRISE / 2)
        for number, person in enumerate(people):
            person.missed = number not in owners
        for number in np.flatnonzero(owners >= 0):
            person = people[owners[number]]
            if likely[number]:
                person.clothes.learn(clothes[number])
                if not steady[number]:
                    person.course.loosen()
            self._correct(person, boxes[number], doubts[number] if likely[number] else HIDDEN_EDGE)
            person.score, person.detected = float(scores[number]), frame.time
            person.sightings += 1
        self._retire([person for person in people if person.missed and not person.track])
        for number in np.flatnonzero(likely & (owners < 0)):
            taken = self._edges([person for person in self._people if not person.missed])
            if (
                not (common(boxes[number], taken) > PART * area(boxes[number])).any()
                or scores[number] >= CERTAIN
            ):
                newcomer = _Person(Course(boxes[number]), clothes[number], float(scores[number]), frame.time)
                self._people.append(newcomer)
        self._limit()

    def _limit(self) -> None:
        """Keep the largest of those in view, and as many who are hidden."""
        ranked = sorted(self._people, key=lambda person: -float(area(person.course.edges)))
        shown, hidden = ([p for p in ranked if p.missed == missed] for missed in (False, True))
        self.others |= len(shown) > MOST_PEOPLE
        self._retire(shown[MOST_PEOPLE:] + hidden[MOST_PEOPLE:])

    def _pose(self, frame: Frame, shift: complex, counted: bool) -> None:
        """Place everyone's joints, and let them carry the boxes between the detector's runs."""
        people = [person for person in self._people if person.pose or not person.missed]
        edges = self._edges(people)
        self._calm = not any(person.missed for person in self._people)
        for number, person in enumerate(people):
            own, others = edges[number], np.delete(edges, number, axis=0)
            alone = common(own, others).sum() <= APART * area(own)
            before, person.pose = person.pose, None
            if before and (alone or not person.missed):
                person.pose = posing.followed(frame, before.circle.moved(shift), own, others)
            if not person.pose and not person.missed:
                person.margins = None
                person.pose = posing.found(
                    frame, own, others, 5 if counted and (alone or person.sightings == 1) else 1
                )
            if person.pose and counted and not person.missed:
                person.margins = own - as_edges(person.pose.box)
            elif person.pose and alone and person.margins is not None:
                self._correct(person, as_edges(person.pose.box) + person.margins, POSED_EDGE)
            self._calm &= bool(alone and person.pose and person.sightings >= SIGHTINGS)

    def _report(self, opening: bool) -> list[Sighting]:
        """In the `opening` frame of a shot, which may be a photo, nobody can wait to be seen again."""
        people = [person for person in self._people if person.pose or not person.missed]
        edges = self._edges(people)
        poses = posing.uncovered([person.pose for person in people], edges)
        sightings = []
        for person, own, pose in sorted(zip(people, edges, poses, strict=True), key=lambda each: each[1][0]):
            signs = (person.score >= CERTAIN) + (pose is not None)
            if not person.track and person.sightings + signs + opening >= SIGHTINGS:
                person.track = self._tracks = self._tracks + 1
            if person.track:
                box = as_box(own)
                pose = pose or Sighting(box, np.zeros((len(JOINTS), 3), np.float32), Circle.around(box), 0)
                sightings.append(replace(pose, box=box, score=person.score, track=person.track))
        return sorted(sightings, key=lambda sighting: sighting.track)

    def _edges(self, people: list[_Person]) -> Array:
        """What is in the picture of each."""
        return np.reshape([person.course.edges for person in people], (-1, 4)).clip(0, self._size * 2)

    def _whole(self, person: _Person, boxes: Array) -> Array:
        """A box that the picture's border cuts off may go on as far as the person is expected to."""
        outward, expected = np.array([-1, -1, 1, 1]), person.course.edges
        cut_off = (boxes - np.array([0, 0, *self._size])) * outward > -BORDER * person.course.size
        return np.where(cut_off & ((expected - boxes) * outward > 0), expected, boxes)

    def _correct(self, person: _Person, edges: Array, doubt: Array | float) -> None:
        whole = self._whole(person, edges)
        person.course.correct(whole, np.where(whole == edges, doubt, HIDDEN_EDGE**2))

    def _is_gone(self, person: _Person) -> bool:
        inside = area(self._edges([person])[0]) / area(person.course.edges)
        return bool(self._time - person.detected > LONGEST_HIDDEN or inside <= LEFT * person.missed)

    def _retire(self, people: list[_Person]) -> None:
        self.ended += [person.track for person in people if person.track]
        self._people = [person for person in self._people if person not in people]


def _doubt(edges: Array, nearer: Array) -> Array:
    """For each edge, how much less it says about the person than if nobody were in front."""
    left, top, right, bottom = edges
    x, y = (left + right) / 2, (top + bottom) / 2
    middles = np.array([[left, y], [x, top], [right, y], [x, bottom]])[:, None]
    hidden = ((middles >= nearer[:, :2]) & (middles <= nearer[:, 2:])).all(axis=2).any(axis=1)
    return np.where(hidden, HIDDEN_EDGE, 1)


def _assign(owners: Array, costs: Array, allowed: Array, limit: float) -> None:
    """Give boxes that have no owner (-1) to people who have no box. `costs` is people × boxes."""
    allowed = allowed & (owners < 0) & ~np.isin(np.arange(len(costs)), owners)[:, None]
    if allowed.any():
        lowest = min(costs.min(), limit) - 1  # the solver wants positive costs
        costs = np.where(allowed, costs, limit + 1) - lowest
        chosen = lap.lapjv(costs, extend_cost=True, cost_limit=limit - lowest)[2]
        owners[chosen >= 0] = chosen[chosen >= 0]
