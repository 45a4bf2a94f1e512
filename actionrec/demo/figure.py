"""A jointed figure that walks, runs, boxes, waves and claps.

Points are complex numbers, in body heights: to the front, and down from the ground.
"""

from cmath import exp
from dataclasses import dataclass
from math import cos, pi, sin

import numpy as np

ACTIONS = ("boxing", "handclapping", "handwaving", "running", "walking")
Limb = tuple[complex, complex, complex]  # its root, its middle joint and its end
# Speed, strides a second, swing and lean.
GAITS = {"walking": (0.72, 0.9, 0.38, 0.04), "running": (1.9, 1.45, 0.75, 0.25)}
HEAD_START = 0.42  # how far from the middle a traveller sets out, as a share of the width


@dataclass(frozen=True)
class Pose:
    hip: complex
    neck: complex
    head: complex
    legs: list[Limb]
    arms: list[Limb]
    in_profile: bool


class Figure:
    """One figure in a picture of `size`, with a build, a tempo and a place that follow from `seed`."""

    def __init__(self, seed: int, size: tuple[int, int]) -> None:
        self.size, self.random = size, np.random.default_rng(seed)
        self.height = self.random.uniform(0.55, 0.68) * size[1]
        self._tempo, self.build, self._reach = self.random.uniform(0.9, 1.1, 3).tolist()
        self._place, self._phase = self.random.uniform(0.42, 0.58), self.random.uniform(0, 2 * pi)
        self._facing = 1 if seed % 2 else -1

    def in_picture(self, point: complex, action: str, time: float) -> tuple[int, int]:
        """In sixteenths of a pixel, so that slow movements are smooth. Travellers cross the picture."""
        width, height = self.size
        x = self._place * width
        if action in GAITS:
            x = width / 2 + self._facing * (
                GAITS[action][0] * time * self._tempo * self.height - HEAD_START * width
            )
        x, y = x + self._facing * point.real * self.height, 0.92 * height + point.imag * self.height
        return round(16 * x), round(16 * y)

    @property
    def arrival(self) -> float:
        """The seconds after which a walker passes the place where the figure otherwise stands."""
        distance = (self._facing * (self._place - 0.5) + HEAD_START) * self.size[0]
        return distance / (GAITS["walking"][0] * self._tempo * self.height)

    def pose(self, action: str, time: float) -> Pose:
        """At `time` seconds. Angles are from straight down, towards the front."""
        _, strides, swing, lean = GAITS.get(action, (0, {"handwaving": 0.7}.get(action, 1.1), 0, 0))
        beat = 2 * pi * strides * time * self._tempo + self._phase
        hip = 0.008 * sin(beat / 2) - (0.5 + 0.04 * swing * cos(2 * beat)) * 1j
        neck = hip - 0.31 * _down(-lean)
        legs, arms = [], []
        for side in (1, -1):
            thigh, shoulder = side * swing * sin(beat) if swing else side * 0.1, neck + side * 0.07
            legs.append(_limb(hip, thigh, thigh - 2 * swing * max(0, side * cos(beat)), 0.25))
            if swing:
                upper = -0.9 * thigh
                arms.append(_limb(neck, upper, upper + 0.3 + 5 * lean, 0.16))
            elif action == "boxing":
                punch = max(0, side * sin(beat)) * self._reach
                arms.append(_limb(neck, 0.4 + 1.15 * punch, 2.5 - 0.9 * punch, 0.17))
            elif action == "handwaving":
                raised = 1.9 + 0.95 * self._reach * sin(beat)
                arms.append(_limb(shoulder, side * raised, side * (raised + 0.35), 0.17))
            else:
                apart = self._reach * (1 + sin(beat)) / 2
                elbow = shoulder + 0.15 * _down(side * (0.3 + 0.5 * apart))
                arms.append((shoulder, elbow, neck + 0.1j + side * 0.34 * apart))
        return Pose(hip, neck, neck - 0.11j + lean / 8, legs, arms, bool(swing) or action == "boxing")


def _down(angle: float) -> complex:
    return 1j * exp(-1j * angle)


def _limb(root: complex, upper: float, lower: float, length: float) -> Limb:
    joint = root + length * _down(upper)
    return root, joint, joint + length * _down(lower)
