"""A jointed figure that walks, runs, boxes, waves and claps."""

from cmath import exp
from math import cos, pi, sin

import cv2
import numpy as np

from actionrec.arrays import Array

ACTIONS = ("boxing", "handclapping", "handwaving", "running", "walking")
# Points are complex numbers, in body heights: to the right, and down from the ground.
Bone = tuple[complex, complex, float]  # its two ends and its thickness
_GAITS = {
    "walking": (0.72, 0.9, 0.38, 0.04),
    "running": (1.9, 1.45, 0.75, 0.25),
}  # speed, strides a second, swing, lean


class Performer:
    """One figure in one scene, with a build, a tempo and clothes that follow from `seed`."""

    def __init__(self, seed: int, size: tuple[int, int] = (160, 120)) -> None:
        random = np.random.default_rng(seed)
        self._size = size
        self._height = random.uniform(0.55, 0.68) * size[1]
        self._tempo, self._build, self._reach = random.uniform(0.9, 1.1, 3).tolist()
        self._place, self._phase = random.uniform(0.42, 0.58), random.uniform(0, 2 * pi)
        self._shirt, self._trousers = random.integers(20, 75, 2).tolist()
        self._facing = 1 if seed % 2 else -1
        grain = cv2.resize(random.normal(0, 3, (30, 20)), size, interpolation=cv2.INTER_CUBIC)
        light = np.linspace(random.uniform(165, 200), random.uniform(135, 160), size[1])[:, None]
        self.scene: Array = (light + grain).astype(np.uint8)

    def frame(self, action: str, time: float) -> Array:
        """The gray picture at `time` seconds. Travellers start at one side and leave at the other."""
        width, height = self._size
        time *= self._tempo
        x = self._place * width
        if action in _GAITS:
            x = width / 2 + self._facing * (_GAITS[action][0] * time * self._height - 0.42 * width)
        picture = self.scene.copy()
        for number, (*ends, thickness) in enumerate(self._bones(action, time)):
            # Coordinates in sixteenths of a pixel, so that slow movements are smooth.
            a, b = (
                (
                    round(16 * (x + self._facing * p.real * self._height)),
                    round(16 * (0.92 * height + p.imag * self._height)),
                )
                for p in ends
            )
            shade = self._trousers if number < 4 else self._shirt + 12 * (number > 5)
            cv2.line(
                picture, a, b, (shade,), max(1, round(thickness * self._build * self._height)), cv2.LINE_AA, 4
            )
        return picture

    def _bones(self, action: str, time: float) -> list[Bone]:
        """Legs, trunk, head, then arms. Angles are from straight down, towards the front."""
        _, strides, swing, lean = _GAITS.get(action, (0, {"handwaving": 0.7}.get(action, 1.1), 0, 0))
        beat = 2 * pi * strides * time + self._phase
        hip = 0.008 * sin(beat / 2) - (0.5 + 0.04 * swing * cos(2 * beat)) * 1j
        neck = hip - 0.31 * _down(-lean)
        legs: list[Bone] = []
        arms: list[Bone] = []
        for side in (1, -1):
            thigh = side * swing * sin(beat) if swing else side * 0.1
            legs += _limb(hip, thigh, thigh - 2 * swing * max(0, side * cos(beat)), 0.25, 0.075)
            if swing:
                upper = -0.9 * thigh
                arms += _limb(neck, upper, upper + 0.3 + 5 * lean, 0.16, 0.05)
            elif action == "boxing":
                punch = max(0, side * sin(beat)) * self._reach
                arms += _limb(neck, 0.4 + 1.15 * punch, 2.5 - 0.9 * punch, 0.17, 0.05)
            elif action == "handwaving":
                raised = 1.9 + 0.95 * self._reach * sin(beat)
                arms += _limb(neck + side * 0.07, side * raised, side * (raised + 0.35), 0.17, 0.05)
            else:
                apart = self._reach * (1 + sin(beat)) / 2
                shoulder = neck + side * 0.07
                elbow = shoulder + 0.15 * _down(side * (0.3 + 0.5 * apart))
                arms += [(shoulder, elbow, 0.05), (elbow, neck + 0.1j + side * 0.34 * apart, 0.05)]
        trunk = 0.12 if swing or action == "boxing" else 0.16
        return [
            *legs,
            (hip, neck + 0.03j, trunk),
            (neck - 0.1j + lean / 8, neck - 0.12j + lean / 8, 0.11),
            *arms,
        ]


def _down(angle: float) -> complex:
    return 1j * exp(-1j * angle)


def _limb(root: complex, upper: float, lower: float, length: float, thickness: float) -> list[Bone]:
    joint = root + length * _down(upper)
    return [(root, joint, thickness), (joint, joint + length * _down(lower), 0.85 * thickness)]
