"""How the camera moves from one frame to the next, and where the shot cuts."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.people.sighting import Box, gray_placement
from actionrec.vision.camera import TILES, sparse, tile_changes

STILL = 0.15  # gray pixels; less than this is the noise of measuring
FEWEST_POINTS = 5
# A cut changes the picture by this share of its own contrast, and by this many times the frames before it.
CUT_CHANGE, CUT_SURPRISE = 0.35, 3.0


class Camera:
    def __init__(self) -> None:
        self._gray: Array = np.empty(0)
        self._thumbnail: Array = np.empty(0)
        self._usual_change = 0.0
        self._sparse: Array = np.empty(0)
        self.change = [1.0] * TILES[0] * TILES[1]  # in the last step; see tile_changes

    def step(self, frame: Frame, people: Sequence[Box]) -> tuple[complex, bool]:
        """How far the scene has shifted, in the picture's pixels, and whether there was a cut instead.

        `people` are where they were in the last frame; what they cover is not the scene.
        """
        before, self._gray = self._gray, frame.gray
        earlier = self._thumbnail
        self._thumbnail = cv2.resize(frame.gray, (40, 30), interpolation=cv2.INTER_AREA).astype(np.float32)
        self._thumbnail -= self._thumbnail.mean()
        dots, self._sparse = self._sparse, sparse(cv2.blur(frame.gray, (3, 3)))
        if dots.shape == self._sparse.shape:
            self.change = tile_changes(dots, self._sparse, max(cv2.mean(dots)[0], 20))
        if not before.size:
            return 0, False
        change = float(np.abs(self._thumbnail - earlier).mean() / (np.abs(earlier).mean() + 8))
        usual, self._usual_change = self._usual_change, max(change, 0.8 * self._usual_change)
        shift, agreed = self._shift(frame, before, people) if before.shape == frame.gray.shape else (0, False)
        cut = not agreed and change > max(CUT_CHANGE, CUT_SURPRISE * usual)
        return 0 if cut else shift, cut

    def _shift(self, frame: Frame, before: Array, people: Sequence[Box]) -> tuple[complex, bool]:
        """The median shift of a grid of points, and whether most of them agree on it."""
        origin, scale = gray_placement(frame)
        grid = _grid(*before.shape)
        x, y = (grid * scale + (origin.real, origin.imag)).T
        free = np.ones(len(grid), bool)
        for left, top, width, height in people:
            free &= (abs(x - left - width / 2) > width / 2 + 6 * scale) | (y < top) | (y > top + height)
        grid = grid[free]
        if len(grid) < FEWEST_POINTS:
            return 0, False
        enough = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05
        moved, status, _ = cv2.calcOpticalFlowPyrLK(
            before, frame.gray, grid, grid.copy(), winSize=(16, 16), maxLevel=2, criteria=enough
        )
        steps = (moved - grid)[status.ravel() > 0]
        if len(steps) < FEWEST_POINTS:
            return 0, False
        middle = np.sort(steps, axis=0)[len(steps) // 2]
        shift = complex(*middle)
        agreed = (np.abs(steps - middle).sum(axis=1) < 1 + 0.2 * abs(shift)).mean() > 0.6
        return shift * scale if abs(shift) > STILL else 0, bool(agreed)


@cache
def _grid(height: int, width: int) -> Array:
    xs, ys = np.meshgrid(np.linspace(0.07, 0.93, 6) * width, np.linspace(0.1, 0.9, 4) * height)
    return np.stack([xs.ravel(), ys.ravel()], axis=1).astype(np.float32)
