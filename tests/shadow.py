"""The demo's figure, small and gray: quick to draw, and alike in every pixel format."""

import cv2
import numpy as np

from actionrec.demo.figure import Figure


class Shadow(Figure):
    def __init__(self, seed, size=(160, 120)):
        super().__init__(seed, size)
        self._shirt, self._trousers = self.random.integers(20, 75, 2).tolist()
        grain = cv2.resize(self.random.normal(0, 3, (30, 20)), size, interpolation=cv2.INTER_CUBIC)
        light = np.linspace(self.random.uniform(165, 200), self.random.uniform(135, 160), size[1])[:, None]
        self.scene = (light + grain).astype(np.uint8)

    def frame(self, action, time):
        pose, picture = self.pose(action, time), self.scene.copy()

        def draw(points, thicknesses, shade):
            ends = [self.in_picture(point, action, time) for point in points]
            for a, b, thickness in zip(ends, ends[1:], thicknesses, strict=False):
                width = max(1, round(thickness * self.build * self.height))
                cv2.line(picture, a, b, (shade,), width, cv2.LINE_AA, 4)

        for leg in pose.legs:
            draw(leg, (0.075, 0.85 * 0.075), self._trousers)
        draw((pose.hip, pose.neck + 0.03j), [0.12 if pose.in_profile else 0.16], self._shirt)
        draw((pose.head + 0.01j, pose.head - 0.01j), [0.11], self._shirt)
        for arm in pose.arms:
            draw(arm, (0.05, 0.05 * (1 if action == "handclapping" else 0.85)), self._shirt + 12)
        return picture
