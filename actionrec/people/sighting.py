"""One person in one frame, and placing their joints. Points are complex: x + iy, in the picture's pixels."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.networks import pose
from actionrec.people.skeleton import LANDMARKS

Box = tuple[float, float, float, float]  # x, y, width, height
MARGIN = 1.25  # of the crop around the body's circle, as the pose network was trained
LEAST_RANGE, MOST_GAIN = 150, 4  # of the grays that the networks are shown; more gain shows only noise
SURE = 0.7  # the score from which a sighting is surely a person; animals and cars seldom reach it


@dataclass(frozen=True)
class Circle:
    """What frames a person for the pose network: a circle about the hips, through a point above the head."""

    hips: complex
    crown: complex

    @classmethod
    def around(cls, box: Box) -> "Circle":
        """For someone upright who fills the box."""
        x, y, width, height = box
        return cls(complex(x + width / 2, y + 0.52 * height), complex(x + width / 2, y - 0.03 * height))

    @property
    def radius(self) -> float:
        return abs(self.crown - self.hips)

    def moved(self, shift: complex) -> "Circle":
        return Circle(self.hips + shift, self.crown + shift)


@dataclass(frozen=True, eq=False)
class Sighting:
    box: Box  # what is in the picture of them
    joints: Array  # skeleton.JOINTS × (x, y, visibility); the visibility is 0 outside the picture
    circle: Circle
    score: float  # how surely a person is there
    track: int = 1  # the same number for as long as it is the same person


class Tracker(Protocol):
    @property
    def others(self) -> bool:
        """Whether it has noticed people whom it doesn't follow."""

    def see(self, frame: Frame, shift: complex, cut: bool) -> list[Sighting]:
        """Who is in the next frame. The camera has moved the scene by `shift`, or there was a `cut`."""


def square(frame: Frame, centre: complex, across: complex, side: int) -> Array:
    """A crop of `side` pixels about `centre`, whose top edge runs along `across`."""
    step = across / side
    origin = centre - step * (1 + 1j) * (side - 1) / 2
    to_picture = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    return _stretched(frame.crop(to_picture, (side, side)), frame.gray)


def _stretched(rgb: Array, gray: Array) -> Array:
    """The networks lose people in haze and in the dark, so a narrow range of grays is widened."""
    levels = np.sort(gray[::3, ::3], axis=None, kind="stable")
    darkest, brightest = (int(levels[rank]) for rank in (len(levels) // 200, -1 - len(levels) // 200))
    gain = min(LEAST_RANGE / max(brightest - darkest, 1), MOST_GAIN)
    if gain <= 1:
        return rgb
    # The unused grays are given up in proportion at both ends, so that nothing jumps as the gain passes 1.
    black = darkest * (255 - gain * (brightest - darkest)) / (255 - brightest + darkest)
    return cv2.addWeighted(rgb, gain, rgb, 0, black - gain * darkest)


def in_picture(points: Array, centre: complex, across: complex, side: int) -> Array:
    """Points (n × 2) of such a crop, in the picture."""
    return centre + across * ((points[:, 0] + 1j * points[:, 1]) / side - (0.5 + 0.5j))


def sight(frame: Frame, circle: Circle) -> Sighting:
    """What the pose network makes of the circle. Its score tells whether that is anyone."""
    across = (circle.crown - circle.hips) * 2j * MARGIN
    score, found, visibility = pose.landmarks(square(frame, circle.hips, across, pose.POSE_SIDE))
    points = in_picture(found, circle.hips, across, pose.POSE_SIDE)
    width, height = frame.size
    x, y = points.real, points.imag
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    joints = np.stack([x, y, visibility * inside], axis=1)[LANDMARKS].astype(np.float32)
    circle = Circle(complex(points[pose.HIPS]), complex(points[pose.CROWN]))
    # Landmarks lie inside the flesh, and the highest are the eyes.
    head = abs(points[0] - points[11:13].mean()) * 0.75
    flesh = 0.05 * circle.radius
    left, right = (
        min(x[: pose.HIPS].min() - flesh, x[0] - head / 2),
        max(x[: pose.HIPS].max() + flesh, x[0] + head / 2),
    )
    top, bottom = min(y[: pose.HIPS].min() - flesh, y[0] - head), y[: pose.HIPS].max() + flesh / 2
    left, right, top, bottom = np.clip([left, right, top, bottom], 0, [width, width, height, height]).tolist()
    return Sighting((left, top, right - left, bottom - top), joints, circle, score)


def overlap(a: Box, b: Box) -> float:
    """The share of the smaller box that lies in the other."""
    across = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    down = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    return max(across, 0) * max(down, 0) / max(min(a[2] * a[3], b[2] * b[3]), 1e-9)


def lit_part(frame: Frame) -> Box:
    """The picture without its black bars."""
    (x, y, across, down), (width, height) = frame.view, frame.size
    return x * width, y * height, across * width, down * height


def gray_placement(frame: Frame) -> tuple[complex, float]:
    """Where the gray picture starts in the whole one, and the size there of one of its pixels."""
    x, y, _, height = lit_part(frame)
    return complex(x, y), height / len(frame.gray)
