"""Finding people who aren't being followed: proposals from the detector or from motion, then confirmed."""

import math
from dataclasses import replace

import cv2
import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.networks import pose
from actionrec.people.sighting import (
    Box,
    Circle,
    Sighting,
    gray_placement,
    in_picture,
    lit_part,
    overlap,
    sight,
    square,
)
from actionrec.people.skeleton import ANKLES, HIPS, SHOULDERS, VISIBLE

Window = tuple[complex, float]  # a square's centre and side
PROPOSED = 0.4  # the detector's least score for a closer look
CONFIRMED = 0.8  # the pose network's least score for someone new
CLEAR = 0.99  # and for someone whom the detector has missed
MOVED = 12  # gray levels; smaller changes are noise
LEAST_MOVING_HEIGHT = 0.12  # of the picture
SLIVER = 0.25  # its width, in heights
STILL = 0.06  # of a person's contrast; a limb that moves by a tenth of a gray pixel changes more


def whole(frame: Frame) -> Window:
    """The picture without its black bars."""
    x, y, width, height = lit_part(frame)
    return complex(x + width / 2, y + height / 2), max(width, height)


def closer(frame: Frame) -> list[Window]:
    """Overlapping parts of the picture, the middle first, in which the detector sees smaller heads."""
    x, y, width, height = lit_part(frame)
    side = min(0.55 * max(width, height), width, height)
    across, down = (
        np.linspace(side / 2, length - side / 2, min(math.ceil((length - side) / (0.7 * side)) + 1, 5))
        for length in (width, height)
    )
    middle = complex(x + width / 2, y + height / 2)
    centres = {middle, *(complex(x + a, y + b) for a in across for b in down)}
    return [(centre, side) for centre in sorted(centres, key=lambda c: (abs(c - middle), c.imag, c.real))]


def about(circle: Circle) -> Window:
    return (3 * circle.hips + circle.crown) / 4, 3 * circle.radius


def same(a: Circle, b: Circle) -> bool:
    """Whether two circles frame one person: their chests lie close together."""
    return abs(a.hips + a.crown - b.hips - b.crown) / 2 < 0.35 * max(a.radius, b.radius)


def proposals(frame: Frame, window: Window) -> list[tuple[float, Circle]]:
    """The detector's scores and circles in a window."""
    scores, *ends = pose.detect(square(frame, *window, pose.DETECTOR_SIDE), PROPOSED)
    hips, crowns = (in_picture(points, *window, pose.DETECTOR_SIDE).tolist() for points in ends)
    return list(zip(scores.tolist(), map(Circle, hips, crowns), strict=True))


def confirmed(frame: Frame, circle: Circle, score: float) -> Sighting | None:
    """The person behind a proposal of that score. A second look, from the first's circle, must agree."""
    for least in (0.2, CONFIRMED):
        sighting = sight(frame, circle)
        if sighting.score < least:
            return None
        circle = sighting.circle
    return replace(sighting, score=score) if shows_trunk(sighting) else None


def shows_trunk(sighting: Sighting) -> bool:
    """The pose network goes on guessing at someone who has left the picture."""
    return bool((sighting.joints[[*SHOULDERS, *HIPS], 2] > VISIBLE).sum() >= 2 and sighting.circle.radius > 4)


def walks(sighting: Sighting, moved: Box | None) -> bool:
    """Whether a clear, upright figure is what has moved, from head to foot.

    The detector keys on faces, so it misses people who are small, blurred or turned away.
    """
    if moved is None or sighting.score < CLEAR or sighting.joints[ANKLES, 2].max() < VISIBLE:
        return False
    _, top, width, height = sighting.box
    fits = abs(moved[1] - top) + abs(moved[1] + moved[3] - top - height) < 0.25 * height
    return fits and width < height and moved[2] < 1.3 * height and overlap(moved, sighting.box) > 0.7


def moving(frame: Frame, before: Array, beside: Box | None = None) -> Box | None:
    """The largest thing, `beside` a box, that has moved since the gray picture `before`; unless all has."""
    if before.shape != frame.gray.shape:
        return None
    change = cv2.blur(cv2.absdiff(frame.gray, before), (3, 3))
    if beside:
        change[_in_gray(frame, beside)] = 0
    level = max(MOVED * frame.gray.mean() / 128, 0.25 * float(change.max()), 3)
    mask = cv2.morphologyEx((change > level).view(np.uint8), cv2.MORPH_CLOSE, np.ones((17, 9), np.uint8))
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if contours and mask.mean() < 0.4:
        x, y, width, height = cv2.boundingRect(max(contours, key=cv2.contourArea))
        origin, scale = gray_placement(frame)
        if height > LEAST_MOVING_HEIGHT * len(mask):
            return origin.real + x * scale, origin.imag + y * scale, width * scale, height * scale
    return None


def at_side(frame: Frame, box: Box) -> bool:
    """Whether it is a sliver at the picture's left or right: too little of anyone to find."""
    left, _, width, _ = lit_part(frame)
    margin = min(box[0] - left, left + width - box[0] - box[2])
    return margin < 0.01 * width and box[2] < SLIVER * box[3]


def is_still(frame: Frame, before: Array, box: Box) -> bool:
    """Whether nothing in or about the box has moved since the gray picture `before`."""
    if before.shape != frame.gray.shape:
        return False
    area = _in_gray(frame, box)
    now = frame.gray[area]
    if not now.size:
        return False
    return cv2.blur(cv2.absdiff(now, before[area]), (2, 2)).max() <= STILL * (int(now.max()) - int(now.min()))


def _in_gray(frame: Frame, box: Box) -> tuple[slice, slice]:
    """With a margin."""
    origin, scale = gray_placement(frame)
    left, top = (max(int(side / scale) - 3, 0) for side in (box[0] - origin.real, box[1] - origin.imag))
    return np.s_[top : top + int(box[3] / scale) + 7, left : left + int(box[2] / scale) + 7]
