"""Finding people with the pose network, or taking the whole picture where no one need be found."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame, View
from actionrec.media.source import Source
from actionrec.media.ticks import Ticks
from actionrec.people.camera import Camera
from actionrec.people.keyframe import CLIPPED_WEIGHT, KeyFrame
from actionrec.people.sampling import BLUR, sampling_period
from actionrec.people.sighting import Sighting, Tracker, gray_placement
from actionrec.people.skeleton import BONES, HIPS, SHOULDERS, VISIBLE
from actionrec.settings import FeatureSettings
from actionrec.streams import with_neighbours
from actionrec.vision import motion, silhouette
from actionrec.vision.camera import is_jump_cut
from actionrec.vision.masks import Region
from actionrec.vision.placement import Placement

# A standing body, in the radii of its circle: its height, and how far the feet are below the hips.
HEIGHT, LEGS = 1.85, 0.92
JUMP = 0.04  # in the same radii: more than a still person's circle jitters


@dataclass(eq=False)
class Look:
    """One frame that was looked at."""

    frame: Frame
    shot: int
    camera: complex  # how far the scene has shifted since the start, in the picture's pixels
    seen: dict[int, Sighting]
    shift: complex  # how far it has since the look before
    change: list[float]  # from the look before; see tile_changes

    @cached_property
    def blurred(self) -> Array:
        return silhouette.blur(self.frame.gray, BLUR)


@dataclass(eq=False, kw_only=True)
class PosedKey(KeyFrame):
    looks: tuple[Look, Look, Look]  # before, at and after; the middle one again where the person isn't in one

    @property
    def box(self) -> View:
        (x, y, across, down), (width, height) = self.looks[1].seen[self.track].box, self.frame.size
        return x / width, y / height, across / width, down / height

    @cached_property
    def flow(self) -> tuple[Placement, Array] | None:
        before, now, after = self.looks
        if not self.moving or self.joints is None:
            return None
        origin, scale = gray_placement(self.frame)
        start, middle, end = (look.seen[self.track].circle for look in self.looks)
        seconds = after.frame.time - before.frame.time
        travel = (end.hips - after.camera) - (start.hips - before.camera)
        hips, radius = (middle.hips - origin) / scale, middle.radius / scale
        velocity = travel.real / scale / seconds if seconds else 0
        placement = Placement(hips.real, hips.imag + LEGS * radius, HEIGHT * radius, velocity)
        mask = np.zeros_like(self.gray)
        points = ((self.joints[:, :2] - (origin.real, origin.imag)) / scale).clip(-999, 999).astype(np.int32)
        cv2.polylines(mask, list(points[np.array(BONES)]), False, (1,), max(2, round(0.2 * min(radius, 999))))
        moments = [
            (look.frame.time - now.frame.time, _shifted(look.blurred, (now.camera - look.camera) / scale))
            for look in self.looks
        ]
        return placement, motion.body_flow(placement, mask, moments)


def find_by_pose(source: Source, settings: FeatureSettings, tracker: Tracker) -> Iterator[KeyFrame]:
    """A key frame for each person who is followed in it, or one of nobody."""
    is_key = Ticks(settings.period, source.rate)
    for around in with_neighbours(_in_shots(_looks(source, settings, tracker))):
        now, moving = around[1], around[0] is not around[2]
        if not is_key(now.frame.index, now.frame.time):
            continue
        if not now.seen:
            yield KeyFrame(now.frame, settings, now.shot, presence=0, weight=CLIPPED_WEIGHT, moving=moving)
        for track, sighting in now.seen.items():
            before, _, after = (
                look if track in look.seen and look.shot == now.shot else now for look in around
            )
            whole = (sighting.joints[[*SHOULDERS, *HIPS], 0] // now.frame.size[0] == 0).all()
            posed = (sighting.joints[:, 2] > VISIBLE).any()
            yield PosedKey(
                now.frame,
                settings,
                now.shot,
                track,
                _region(now.frame, sighting),
                sighting.score,
                1 if whole and posed else CLIPPED_WEIGHT,
                moving,
                sighting.joints if posed else None,
                [other.box for other in now.seen.values() if other is not sighting],
                looks=(before, now, after),
            )


def find_nobody(source: Source, settings: FeatureSettings) -> Iterator[KeyFrame]:
    """The whole picture stands for the person."""
    for before, frame, after in with_neighbours(source.sampled(settings.period)):
        region = 0, 0, frame.gray.shape[1], len(frame.gray)
        yield KeyFrame(frame, settings, track=1, region=region, presence=0, moving=before is not after)


def _looks(source: Source, settings: FeatureSettings, tracker: Tracker) -> Iterator[Look]:
    camera, shifted = Camera(), 0j
    seen: list[Sighting] = []
    for frame in source.sampled(sampling_period(settings.period)):
        shift, cut = camera.step(frame, [sighting.box for sighting in seen])
        shifted += shift
        seen = tracker.see(frame, shift, cut)
        yield Look(
            frame, int(cut), shifted, {sighting.track: sighting for sighting in seen}, shift, camera.change
        )


def _in_shots(looks: Iterator[Look]) -> Iterator[Look]:
    """Counts the cuts, which `shot` only flags at first. A jump cut is known by the frame after it."""
    for before, now, after in with_neighbours(looks):
        if now is not before:
            now.shot = before.shot + (now.shot or (now is not after and _jumps(before, now, after)))
        yield now


def _jumps(before: Look, now: Look, after: Look) -> bool:
    """A false cut breaks a movement in two, so the camera must be at rest, and people must have shifted."""
    if before.shift or after.shift or not is_jump_cut(before.change, now.change, after.change):
        return False
    circles = [
        (before.seen[track].circle, seen.circle) for track, seen in now.seen.items() if track in before.seen
    ]
    return all(
        abs(old.hips - new.hips) + abs(old.crown - new.crown) > JUMP * new.radius for old, new in circles
    )


def _region(frame: Frame, sighting: Sighting) -> Region:
    (origin, scale), (rows, columns) = gray_placement(frame), frame.gray.shape
    x, y, width, height = (
        round(side / scale) for side in np.subtract(sighting.box, (origin.real, origin.imag, 0, 0))
    )
    x, y = min(max(x, 0), columns - 2), min(max(y, 0), rows - 2)
    return x, y, min(max(width, 2), columns - x), min(max(height, 2), rows - y)


def _shifted(gray: Array, shift: complex) -> Array:
    if not shift:
        return gray
    move = np.array([[1, 0, shift.real], [0, 1, shift.imag]])
    return cv2.warpAffine(gray, move, gray.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
