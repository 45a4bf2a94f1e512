"""Undo camera shake and zoom, and notice cuts, so that later stages see a fixed camera."""

from functools import cache

import cv2
import numpy as np

from actionrec.arrays import Array
from actionrec.vision.masks import quantile

TILES = (8, 6)
HALF, MANY = 24, 33  # ranks among the tiles
STIRRED = 0.03  # of the brightness: the mean difference from which a tile has changed
NEW_SCENE = 0.08  # and from which, in half of the tiles, it shows something else
STILL = 0.2  # pixels; a camera that moves less between frames is left alone
MAX_DRIFT = 0.2  # of the frame height; past it the old view is no use as a reference
RESTING_DRIFT = 0.05  # the same, once the camera has come to rest
ALERT_FRAMES = 3
REFERENCE_FRAMES = 10
IDENTITY = np.eye(2, 3)


class Steadier:
    """Warps each blurred frame of a stream onto the view of an earlier one, for as long as that is of use.

    After each call `stretch` numbers the run of frames that share it, `to_frame` (2×3) maps steadied pixels
    back to those of the frame as given, and `change` tells how much still differs from the frame before.
    """

    def __init__(self) -> None:
        self.stretch = -1
        self.to_frame: Array = IDENTITY
        self._last: Array = np.empty(0)

    def __call__(self, frame: Array) -> Array:
        self.change = [1.0] * TILES[0] * TILES[1]
        steadied = self._follow(frame) if self._last.shape == frame.shape else None
        if steadied is None:
            self.stretch, self.to_frame, self._alert = self.stretch + 1, IDENTITY, 0
            steadied = self._scene = frame
            self._sparse = sparse(frame)
            self._set_reference()
        # A slow average, so that someone who was at the border as it left the picture isn't frozen there.
        self._last, self._scene = steadied, cv2.addWeighted(self._scene, 0.85, steadied, 0.15, 0)
        return steadied

    def _set_reference(self) -> None:
        """Against a frame of a second ago, even a slow zoom shows."""
        self._reference, self._age, self._brightness = self._sparse, 0, max(cv2.mean(self._sparse)[0], 20)

    def _follow(self, frame: Array) -> Array | None:
        """The frame in the view of the last one, or None if a new view should begin."""
        steadied = warp(frame, self.to_frame, self._scene)
        before, self._sparse = self._sparse, sparse(steadied)
        self.change = self._changes(before, self._sparse)
        self._age += 1
        # A person changes a few tiles; only when many change is the costly alignment needed.
        if self._alert or self.change[MANY] > STIRRED or self._has_crept():
            self._alert = max(self._alert - 1, 0)
            step = _camera_step(self._last, steadied)
            if step is not None and _reach(step, frame) > STILL:
                self.to_frame = self.to_frame[:, :2] @ step + self.to_frame * (0, 0, 1)
                steadied = warp(frame, self.to_frame, self._scene)
                self._sparse, self._alert = sparse(steadied), ALERT_FRAMES
                self.change = self._changes(before, self._sparse)
            if _reach(self.to_frame, frame) > (MAX_DRIFT if self._alert else RESTING_DRIFT) * len(frame):
                return None
            self._set_reference()
        elif self._age >= REFERENCE_FRAMES:
            self._set_reference()
        return None if self.change[HALF] > NEW_SCENE else steadied

    def _has_crept(self) -> bool:
        return self._age % 2 == 0 and self._changes(self._reference, self._sparse)[MANY] > STIRRED

    def _changes(self, old: Array, new: Array) -> list[float]:
        return tile_changes(old, new, self._brightness)


def tile_changes(old: Array, new: Array, brightness: float) -> list[float]:
    """Each tile's mean difference as a share of the brightness, in ascending order."""
    change = old - new
    change -= quantile(change[::4, ::4], 0.5)  # a change of exposure
    tiles = cv2.resize(np.abs(change), TILES, interpolation=cv2.INTER_AREA).ravel()
    tiles.sort()
    return (tiles / brightness).tolist()


def sparse(frame: Array) -> Array:
    """An even spread of pixels, equally many from each tile."""
    rows, columns = (
        side // 3 // tiles * tiles or side for side, tiles in zip(frame.shape, TILES[::-1], strict=True)
    )
    return frame[1::3, 1::3][:rows, :columns].astype(np.float32)


def is_cut(before: list[float], now: list[float], after: list[float]) -> bool:
    """Whether the middle one of three successive `Steadier.change` values is a cut."""
    return now[HALF] > NEW_SCENE or is_jump_cut(before, now, after)


def is_jump_cut(before: list[float], now: list[float], after: list[float]) -> bool:
    """Whether the middle one of three successive `tile_changes` joins two takes of one scene.

    Then both the quiet tiles and the person's change all at once.
    A codec's key frame or a flicker does only the first, and a sudden movement only the second.
    """
    quiet = now[HALF] / (max(before[HALF], after[HALF]) + 0.002)
    busy = sum(now[MANY:]) / (max(sum(before[MANY:]), sum(after[MANY:])) + 0.1)
    return quiet > 1.2 and busy > 1.3 and quiet * busy > 3


def warp(frame: Array, to_frame: Array, behind: Array) -> Array:
    """What has left the picture shows `behind`, so that borders don't look like motion."""
    if to_frame is IDENTITY:
        return frame
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(frame, to_frame, frame.shape[::-1], behind.copy(), flags, cv2.BORDER_TRANSPARENT)


def _reach(transform: Array, frame: Array) -> float:
    """How far the transform moves the corner that it moves most."""
    y, x = frame.shape[0] / 2, frame.shape[1] / 2
    moves = (transform - IDENTITY).tolist()
    return max(abs(a * x + b * y + c) + abs(a) * x + abs(b) * y for a, b, c in moves)


@cache
def _grid(height: int, width: int) -> Array:
    xs, ys = np.meshgrid(np.linspace(0.08, 0.92, 6) * width, np.linspace(0.12, 0.88, 4) * height)
    return np.stack([xs.ravel(), ys.ravel()], axis=1).astype(np.float32)


def _camera_step(last: Array, frame: Array) -> Array | None:
    """The shift, turn and zoom that most of a grid of points agree on."""
    grid = _grid(*frame.shape)
    enough = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.03
    moved, status, _ = cv2.calcOpticalFlowPyrLK(
        last, frame, grid, grid.copy(), winSize=(16, 16), maxLevel=2, criteria=enough
    )
    found = status.ravel() > 0
    if found.sum() < 8:
        return None
    step, agree = cv2.estimateAffinePartial2D(
        grid[found], moved[found], ransacReprojThreshold=0.5, maxIters=20, refineIters=2
    )
    return step if step is not None and agree.sum() >= max(8, found.sum() / 2) else None
