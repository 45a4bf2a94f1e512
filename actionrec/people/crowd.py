"""Following everyone in the picture, each under a number of their own, without looking ahead."""

import math
from dataclasses import replace

import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.people import matching, posing
from actionrec.people.census import CERTAIN
from actionrec.people.course import POSED, Course
from actionrec.people.edges import area, as_box, as_edges, common, is_apart, stacked
from actionrec.people.member import Member
from actionrec.people.search import CONFIRMED, shows_trunk
from actionrec.people.sighting import Circle, Sighting, sight
from actionrec.people.skeleton import JOINTS

MOST_PEOPLE = 20  # at once; each costs a run of the pose network in every frame
TENURE = 1.5  # how much larger a newcomer must be to take someone's place, so that equals don't take turns
# The detector runs once this long has passed since its last run: every 0.2 or 0.5 s at ten frames a second.
BUSY_SECONDS, CALM_SECONDS = 0.15, 0.45
HIDDEN_SECONDS = 2.5  # someone unseen for longer is a new person
SIGNS = 3  # needed for a number: each detection in a row is one, as are a certain score and a pose
LEFT = 0.5  # the share of their box still in the picture at which someone unseen has left
PART = 0.7  # the share of a box within another's from which it may be a piece of that person


class Crowd:
    """A `Tracker` of everyone. Someone who is hidden has no sighting, and returns under the same number."""

    def __init__(self) -> None:
        self.others = False  # whether there have been more than MOST_PEOPLE at once
        self._members: list[Member] = []
        self._tracks = 0
        self._time = self._counted_at = -math.inf
        self._size = (0, 0)
        self._calm = False

    def see(self, frame: Frame, shift: complex, cut: bool) -> list[Sighting]:
        opening = cut or frame.size != self._size
        if opening:
            self._retire(self._members)
        for member in self._members:
            member.course.advance(max(frame.time - self._time, 0), shift)
            member.seen_in = member.seen_in + [shift.real, shift.imag] * 2
        self._time, self._size = frame.time, frame.size
        self._follow(frame, shift)
        self._retire([member for member in self._members if self._is_gone(member)])
        due = opening or abs(frame.time - self._counted_at) >= (CALM_SECONDS if self._calm else BUSY_SECONDS)
        if due:
            self._count(frame)
        self._settle(frame, counted=due)
        return self._report(opening)

    def _follow(self, frame: Frame, shift: complex) -> None:
        """Place the joints of those who had some, and let them carry the boxes of those who stand apart."""
        for member, own, others in self._in_view():
            if (before := member.pose) is None:
                continue
            apart, pose = is_apart(own, others), sight(frame, before.circle.moved(shift + member.step))
            # With nobody to slide onto, joints may leave the course: people stop, and fall.
            places = [own, as_edges(before.box)] if apart else [own]
            if not any(posing.belongs(pose, place, others) for place in places):
                member.pose, self._calm = None, False
                continue
            # Half of the last step: a whole one overshoots with every jitter.
            member.pose, member.step = pose, (pose.circle.hips - before.circle.hips - shift) / 2
            if apart:
                member.course.correct(as_edges(pose.box) + member.margins, POSED, trusted=True)
                if pose.score >= CONFIRMED and shows_trunk(pose):  # the detector often misses those who lie
                    member.seen_at, member.seen_in = frame.time, member.course.visible

    def _count(self, frame: Frame) -> None:
        """Run the detector, and give its boxes to those they belong to, or to newcomers."""
        self._counted_at = frame.time
        found = matching.detections(frame)
        owners = matching.owners(self._members, found)
        for member in self._members:
            member.missed = member not in owners
        self._retire([member for member in self._members if not (member.in_view or member.track)])
        for new, owner in zip(found, owners, strict=True):
            if owner:
                owner.course.correct(new.edges, new.doubt, trusted=new.likely and new.apart)
                owner.score, owner.seen_at, owner.seen_in = new.score, frame.time, new.edges
                owner.detections += 1
                if new.likely:
                    owner.clothes.learn(new.clothes)
            elif new.score >= CERTAIN or (new.likely and not self._is_part(new.edges)):
                course = Course(new.edges, frame.size)
                self._members.append(Member(course, new.clothes, new.score, frame.time, new.edges))
        # Keep the largest of those in view, and as many of the hidden.
        ranked = sorted(
            self._members, key=lambda m: -float(area(m.course.visible)) * (TENURE if m.track else 1)
        )
        shown, hidden = ([m for m in ranked if m.in_view == in_view] for in_view in (True, False))
        self.others |= len(shown) > MOST_PEOPLE
        self._retire(shown[MOST_PEOPLE:] + hidden[MOST_PEOPLE:])

    def _settle(self, frame: Frame, *, counted: bool) -> None:
        """Hold the joints against the detector's new boxes, and look for those of people who have none."""
        self._calm = all(member.in_view for member in self._members)
        for member, own, others in self._in_view():
            apart, before = is_apart(own, others), member.pose
            if member.missed:
                member.pose = before if before and apart and shows_trunk(before) else None
            else:
                if not before or (counted and not posing.belongs(before, own, others)):
                    thorough = counted and (apart or member.detections == 1)
                    member.pose, member.step = posing.found(frame, own, others, thorough=thorough), 0
                if member.pose and (counted or not before):
                    member.margins = own - as_edges(member.pose.box)
            self._calm &= bool(apart and member.pose and member.detections >= SIGNS)

    def _report(self, opening: bool) -> list[Sighting]:
        """The `opening` frame of a shot, which may be a photo, needs one sign fewer."""
        shown = sorted(self._in_view(), key=lambda each: each[1][0])  # newcomers are numbered from the left
        poses = posing.uncovered([member.pose for member, *_ in shown], stacked(own for _, own, _ in shown))
        sightings = []
        for (member, own, others), pose in zip(shown, poses, strict=True):
            box, proofs = as_box(own), (member.score >= CERTAIN) + (pose is not None)
            # In plain view a person gives some proof. A post that fools the detector gives none.
            credible = proofs or not is_apart(own, others)
            if not member.track and credible and member.detections + proofs + opening >= SIGNS:
                member.track = self._tracks = self._tracks + 1
            if member.track:
                known = pose or Sighting(box, np.zeros((len(JOINTS), 3), np.float32), Circle.around(box), 0)
                sightings.append(replace(known, box=box, score=member.score, track=member.track))
        return sorted(sightings, key=lambda sighting: sighting.track)

    def _in_view(self) -> list[tuple[Member, Array, Array]]:
        """Those who aren't hidden, with their own edges and the others'."""
        members = [member for member in self._members if member.in_view]
        edges = stacked(member.course.visible for member in members)
        return [(member, edges[n], np.delete(edges, n, axis=0)) for n, member in enumerate(members)]

    def _is_part(self, edges: Array) -> bool:
        taken = stacked(member.course.visible for member in self._members if not member.missed)
        return bool((common(edges, taken) > PART * area(edges)).any())

    def _is_gone(self, member: Member) -> bool:
        inside = area(member.course.visible) / area(member.course.edges)
        return bool(self._time - member.seen_at > HIDDEN_SECONDS or inside <= (0 if member.in_view else LEFT))

    def _retire(self, members: list[Member]) -> None:
        self._members = [member for member in self._members if member not in members]
