"""Joints for people who stand close together: each one's own, and none of a neighbour's."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.people.edges import as_box, as_edges, in_front, iou, window, within
from actionrec.people.follower import KEPT
from actionrec.people.search import proposals
from actionrec.people.sighting import Circle, Sighting, sight
from actionrec.people.skeleton import BONES, HIPS, NOSE, SHOULDERS, VISIBLE

FITS = 0.4  # the least IoU of a skeleton's box with the person's
SLID = 0.1  # by how much more it must fit a neighbour's box to be theirs
UPRIGHT = 1.6  # the height, in widths, from which a box is likely to hold a whole standing person
FLESH = 0.09  # how far a body reaches from its bones, as a share of its circle's radius
_TRUNK = [(NOSE, SHOULDERS[0]), (NOSE, SHOULDERS[1]), *zip(SHOULDERS, HIPS[::-1], strict=True)]
_STARTS, _ENDS = np.array([*BONES, *_TRUNK]).T


def belongs(pose: Sighting, edges: Array, others: Array) -> bool:
    """Whether the pose is that of the person with those edges, and not nobody's or a neighbour's."""
    if pose.score < KEPT or pose.circle.radius < 1:
        return False
    own = _fit(pose, edges)
    return own >= FITS and all(_fit(pose, other) < own + SLID for other in others)


def found(frame: Frame, edges: Array, others: Array, *, thorough: bool) -> Sighting | None:
    """For someone who has no circle yet: from the likeliest guess at one or, if `thorough`, from any."""
    for guess in islice(_guesses(frame, edges), None if thorough else 1):
        rough = sight(frame, guess).circle
        if rough.radius >= 1 and belongs(pose := sight(frame, rough), edges, others):
            return pose
    return None


def uncovered(poses: list[Sighting | None], edges: Array) -> list[Sighting | None]:
    """A joint on a neighbour loses its visibility, if they are nearer or it has left its own box."""
    result: list[Sighting | None] = []
    for number, pose in enumerate(poses):
        if pose is not None:
            joints, nearer = pose.joints.copy(), in_front(edges[number], edges)
            astray = ~within(joints[:, :2], edges[[number]])
            for other in np.flatnonzero(iou(as_edges(pose.box), edges)):
                if other != number:
                    joints[(nearer[other] | astray) & _on_body(joints, poses[other], edges[other]), 2] = 0
            pose = replace(pose, joints=joints)
        result.append(pose)
    return result


def _fit(pose: Sighting, edges: Array) -> float:
    """Legs below the box don't count: the pose network guesses at those behind a table."""
    outline = as_edges(pose.box)
    outline[3] = min(outline[3], edges[3])
    return float(iou(outline, edges[None])[0])


def _guesses(frame: Frame, edges: Array) -> Iterator[Circle]:
    """Standing, as the head suggests, waist up, and lying either way; the likeliest first."""
    x, y, width, height = box = as_box(edges)
    centre, side = window(edges)
    if height > UPRIGHT * width:
        yield Circle.around(box)
    for _, circle in proposals(frame, (centre, side))[:2]:
        yield circle
    if width > height:
        yield from (Circle(centre, centre + way * 0.55 * width) for way in (-1, 1))
    if height <= UPRIGHT * width:
        yield Circle.around(box)
    yield Circle.around((x, y, width, 2 * height))


def _on_body(joints: Array, pose: Sighting | None, edges: Array) -> Array:
    """Which joints lie on a person: near their bones or, without a pose, anywhere in their box."""
    if pose is None:
        return within(joints[:, :2], edges[None])
    points, theirs = (part[:, 0] + 1j * part[:, 1] for part in (joints, pose.joints))
    bones, offsets = theirs[_ENDS] - theirs[_STARTS], points[:, None] - theirs[_STARTS]
    along = ((offsets * bones.conj()).real / (np.abs(bones) ** 2 + 1e-9)).clip(0, 1)
    seen = np.maximum(pose.joints[_STARTS, 2], pose.joints[_ENDS, 2]) > VISIBLE
    return ((np.abs(offsets - along * bones) < FLESH * pose.circle.radius) & seen).any(axis=1)
