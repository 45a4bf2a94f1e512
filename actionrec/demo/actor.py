"""The figure with skin, a face and clothes, which is what the pose networks take for a person."""

from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np

from actionrec.arrays import Array
from actionrec.demo.figure import GAITS, Figure, Limb, Pose

SIZE = (480, 360)
Colour = tuple[int, int, int]
SKINS = ((226, 176, 146), (196, 140, 105), (214, 160, 125), (165, 112, 80))
SHIRTS = ((170, 45, 45), (35, 115, 70), (200, 115, 25), (45, 90, 170), (120, 55, 140))
TROUSERS = ((40, 55, 100), (55, 55, 62), (80, 62, 45))
HAIR, SHOES, WHITE, LIPS = (45, 30, 22), (30, 28, 28), (240, 235, 230), (150, 70, 65)
FAR = 0.88  # the light on a limb that is behind the body


class Actor(Figure):
    def __init__(self, seed: int, size: tuple[int, int] = SIZE) -> None:
        super().__init__(seed, size)
        self._skin, self._shirt, self._trousers = (c[seed % len(c)] for c in (SKINS, SHIRTS, TROUSERS))
        depth = np.linspace(0, 1, size[1])[:, None, None]
        wall, floor = self.random.uniform(205, 225, 3), self.random.uniform(0.9, 1.1) * np.r_[185, 175, 160]
        grain = cv2.resize(self.random.normal(0, 2, (30, 20)), size, interpolation=cv2.INTER_CUBIC)
        self.scene: Array = (np.where(depth < 0.8, wall - 20 * depth, floor) + grain[..., None]).astype("u1")

    def frame(self, action: str, time: float) -> Array:
        """The RGB picture at `time` seconds."""
        pose = self.pose(action, time)
        brush = _Brush(self.scene.copy(), partial(self.in_picture, action=action, time=time), self.height)
        # From the spine to the middle of each half of the trunk, and to each arm. A boxer is half turned.
        across, out = (0.012, 0) if action in GAITS else (0.03, -0.05) if pose.in_profile else (0.045, 0.025)
        if pose.in_profile:
            self._arm(brush, pose.arms[1], -out, FAR)
        for side, leg in ((-1, pose.legs[1]), (1, pose.legs[0])):
            if pose.in_profile:
                self._leg(brush, leg, side * across * (action not in GAITS), 0.075, 1 if side > 0 else FAR)
            else:
                self._leg(brush, leg, side * across, side * 0.03 + 0.012j, 1)
        brush.stroke([pose.neck, pose.head], 0.045, _lit(self._skin, 0.85))
        for side in (-1, 1):
            ends = [pose.hip - 0.045j + 0.9 * side * across, pose.neck + 0.035j + side * across]
            brush.stroke(ends, 0.1 * self.build, self._shirt)
        self._head(brush, pose)
        if not pose.in_profile:
            self._arm(brush, pose.arms[1], -out, 1)
        self._arm(brush, pose.arms[0], out, 1)
        return brush.picture

    def _leg(self, brush: "_Brush", leg: Limb, shift: float, foot: complex, light: float) -> None:
        hip, knee, ankle = (point + shift for point in leg)
        toes = ankle + foot * (ankle - knee) / abs(ankle - knee) / 1j
        brush.stroke([ankle, toes], 0.04, SHOES)
        brush.stroke([knee, ankle + 0.15 * (knee - ankle)], 0.062 * self.build, _lit(self._trousers, light))
        brush.stroke([hip, knee], 0.085 * self.build, _lit(self._trousers, light))

    def _arm(self, brush: "_Brush", arm: Limb, shift: float, light: float) -> None:
        shoulder, elbow, hand = (point + shift + 0.015j for point in arm)
        brush.stroke([shoulder, elbow, hand], 0.046 * self.build, _lit(self._skin, 0.7 * light))
        brush.stroke([shoulder, elbow, hand], 0.036 * self.build, _lit(self._skin, light))
        brush.stroke([hand, hand + 0.12 * (hand - elbow)], 0.046, _lit(self._skin, light))
        brush.stroke([shoulder, (shoulder + elbow) / 2], 0.062 * self.build, _lit(self._shirt, 0.8 * light))

    def _head(self, brush: "_Brush", pose: Pose) -> None:
        """In profile it is turned halfway to the camera, as the detector keys on faces."""
        head, turn = pose.head + 0.01j, 0.018 * pose.in_profile
        face = head + turn
        brush.oval(head - 0.014j - turn / 3, 0.058, 0.066, HAIR)
        brush.oval(head + 0.008j + turn / 2, 0.049, 0.062, _lit(self._skin, 0.82))
        brush.oval(head + 0.006j + turn * 0.7, 0.041, 0.055, self._skin)
        brush.oval(head - 0.052j, 0.044, 0.019, HAIR)
        for side in (-1, 1):
            eye = face + side * (0.021 - turn / 6) - 0.003j
            brush.oval(eye, 0.014, 0.009, _lit(self._skin, 0.72))
            brush.oval(eye, 0.009, 0.0035, WHITE)
            brush.oval(eye, 0.0045, 0.0045, HAIR)
            brush.oval(eye - 0.014j, 0.013, 0.002, HAIR)
        brush.oval(face + turn / 4 + 0.022j, 0.009, 0.004, _lit(self._skin, 0.65))
        brush.oval(face + 0.04j, 0.016, 0.004, LIPS)


class _Brush:
    """Paints in body heights."""

    def __init__(self, picture: Array, place: Callable[[complex], tuple[int, int]], height: float) -> None:
        self.picture, self._place, self._height = picture, place, height

    def stroke(self, points: Sequence[complex], thickness: float, colour: Colour) -> None:
        line, width = np.array([self._place(point) for point in points]), round(thickness * self._height)
        cv2.polylines(self.picture, [line.astype(np.int32)], False, colour, max(1, width), cv2.LINE_AA, 4)

    def oval(self, centre: complex, across: float, down: float, colour: Colour) -> None:
        axes = round(16 * across * self._height), round(16 * down * self._height)
        cv2.ellipse(self.picture, self._place(centre), axes, 0, 0, 360, colour, cv2.FILLED, cv2.LINE_AA, 4)


def _lit(colour: Colour, light: float) -> Colour:
    red, green, blue = (round(light * part) for part in colour)
    return red, green, blue
