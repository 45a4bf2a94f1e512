"""Undo camera shake and zoom, and notice cuts, so that later stages see a fixed camera."""

import cv2
import numpy as np

from actionrec.arrays import Array

TILES = (8, 6)
CHANGED_LEVEL = 5  # mean gray levels by which a tile must differ to count as changed
MAX_DRIFT = 0.2  # of the frame height; past it the old view is no use as a reference
IDENTITY = np.eye(2, 3)


class Steadier:
    """Warps each frame of a stream onto the view with which its shot began.

    After each call `shot` numbers the shot, and `to_frame` (2×3) maps steadied pixels back to
    those of the frame as given.
    """

    def __init__(self) -> None:
        self.shot = -1
        self.to_frame: Array = IDENTITY
        self._last: Array | None = None

    def __call__(self, frame: Array) -> Array:
        steadied = None
        if self._last is not None and self._last.shape == frame.shape:
            steadied = self._follow(self._last, frame)
        if steadied is None:
            self.shot, self.to_frame, steadied = self.shot + 1, IDENTITY, frame
        self._last = steadied
        return steadied

    def _follow(self, last: Array, frame: Array) -> Array | None:
        """The frame in the view of `last`, or None if it shows another scene."""
        steadied = _warp(frame, self.to_frame, last)
        change = _tile_change(last, steadied)
        # A person changes a few tiles; only then is the costly alignment needed.
        if np.count_nonzero(change > CHANGED_LEVEL) < change.size / 4:
            return steadied
        step = _camera_step(last, steadied)
        if step is not None:
            to_frame = self.to_frame @ np.vstack([step, (0, 0, 1)])
            moved = _warp(frame, to_frame, last)
            remaining = _tile_change(last, moved)
            if remaining.sum() < 0.8 * change.sum():
                self.to_frame, steadied, change = to_frame, moved, remaining
        height, width = frame.shape
        corners = np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])
        drift = np.abs((self.to_frame - IDENTITY) @ corners).max()
        is_cut = np.median(change) > 2 + 0.05 * cv2.mean(last)[0]
        return None if is_cut or drift > MAX_DRIFT * height else steadied


def _warp(frame: Array, to_frame: Array, last: Array) -> Array:
    """What has left the picture keeps its last value, so borders don't look like motion."""
    if to_frame is IDENTITY:
        return frame
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = frame.shape[::-1]
    return cv2.warpAffine(frame, to_frame, size, last.copy(), flags, cv2.BORDER_TRANSPARENT)


def _tile_change(last: Array, frame: Array) -> Array:
    change = cv2.absdiff(last, frame)
    rows, columns = (side - side % count for side, count in zip(change.shape, TILES[::-1], strict=True))
    return cv2.resize(change[:rows, :columns], TILES, interpolation=cv2.INTER_AREA)


def _camera_step(last: Array, frame: Array) -> Array | None:
    """The shift, turn and zoom that most of a grid of points agree on."""
    height, width = frame.shape
    xs, ys = np.meshgrid(np.linspace(0.08, 0.92, 7) * width, np.linspace(0.1, 0.9, 5) * height)
    grid = np.stack([xs.ravel(), ys.ravel()], axis=1).astype(np.float32)
    moved, status, _ = cv2.calcOpticalFlowPyrLK(last, frame, grid, grid.copy(), winSize=(16, 16), maxLevel=2)
    found = status.ravel() > 0
    if found.sum() < 10:
        return None
    step, agree = cv2.estimateAffinePartial2D(
        grid[found], moved[found], ransacReprojThreshold=0.5, maxIters=50
    )
    return step if step is not None and agree.sum() >= max(10, found.sum() / 2) else None
