"""Motion inside a window that follows the body, in body heights and seconds."""

from collections.abc import Sequence

import cv2
import numpy as np

from actionrec.arrays import Array
from actionrec.vision.masks import kernel, quantile
from actionrec.vision.placement import Placement

PATCH_ROWS, PATCH_COLUMNS = 48, 40
SPAN = 1.4  # the window's height in body heights: room for raised arms
BELOW_FEET = 0.1
FASTEST = 1.5  # body heights a second; faster flow is unreliable

DIRECTIONS = ("right", "down", "left", "up")
FLOW_GRID = (8, 6, len(DIRECTIONS))
TURN_GRID = (6, 3, 2)  # how sharply the sideways and the vertical flow change: high for a quick cadence
FLOW = slice(0, int(np.prod(FLOW_GRID)))
TURN = slice(FLOW.stop, FLOW.stop + int(np.prod(TURN_GRID)))
SPEED = TURN.stop
MOTION_SIZE = SPEED + 1
MIRRORED_FLOW = np.arange(FLOW.stop).reshape(FLOW_GRID)[:, ::-1, [2, 1, 0, 3]].ravel()
MIRRORED_TURN = np.arange(TURN.stop - TURN.start).reshape(TURN_GRID)[:, ::-1].ravel()


def window(body: Placement, delay: float = 0) -> Array:
    """The 2×3 map from patch pixels to frame pixels, `delay` seconds after the key frame."""
    scale = body.height * SPAN / PATCH_ROWS
    centre = body.centre + (body.velocity * delay if body.travels else 0)
    top = body.feet - body.height * (SPAN - BELOW_FEET)
    return np.array([[scale, 0, centre - scale * (PATCH_COLUMNS - 1) / 2], [0, scale, top + scale / 2]])


def cut_patch(image: Array, to_frame: Array) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_frame, (PATCH_COLUMNS, PATCH_ROWS), None, flags, cv2.BORDER_REPLICATE)


def body_flow(body: Placement, mask: Array, moments: Sequence[tuple[float, Array]]) -> Array:
    """The flow into and out of a key frame: (before, after) × (across, down) × rows × columns.

    `moments` are the blurred frames before, at and after it, with their delays in seconds.
    One side may be the key frame itself, where the shot begins or ends.
    """
    before, after = -moments[0][0], moments[2][0]
    patches = np.array([cut_patch(image, window(body, delay)) for delay, image in moments])
    levels = patches * np.float32(200 / max(int(patches.max()) - int(patches.min()), 20))
    flow = _lucas_kanade(np.concatenate([cv2.GaussianBlur(patch, (7, 7), 1.4) for patch in levels]))
    for side, seconds in enumerate((before, after)):
        flow[side] *= SPAN / PATCH_ROWS / seconds if seconds else 0
    if not before or not after:
        flow[:] = flow[0] + flow[1]
    outline = cut_patch(mask, window(body))
    if body.travels:  # the scene streams past a moving window, so only the body counts
        flow *= cv2.dilate(outline, kernel(3, 3))
    else:  # a hand that the outline missed still counts for something
        flow *= cv2.dilate(outline, kernel(9, 9)) * np.float32(0.75) + np.float32(0.25)
    return flow


def _lucas_kanade(stack: Array) -> Array:
    """One least-squares step between each pair of three patches that are stacked in one image.

    It underestimates large steps but keeps their direction, which is what the grid needs, at a
    fraction of the cost of iterative flow.
    """
    early, late = stack[:-PATCH_ROWS], stack[PATCH_ROWS:]
    both = early + late
    dx = cv2.Sobel(both, cv2.CV_32F, 1, 0, ksize=1, scale=0.25)
    dy = cv2.Sobel(both, cv2.CV_32F, 0, 1, ksize=1, scale=0.25)
    dy[PATCH_ROWS - 1 : PATCH_ROWS + 1] = 0  # the seam is no edge
    dt = early - late
    for change in (dt[:PATCH_ROWS], dt[PATCH_ROWS:]):
        change -= quantile(change[::3, ::3], 0.5)  # a flicker of exposure is no motion
    products = np.concatenate([dx * dx, dy * dy, dx * dy, dx * dt, dy * dt])
    sums: Array = cv2.sepFilter2D(products, -1, _NEIGHBOURHOOD, _NEIGHBOURHOOD)
    xx, yy, xy, xt, yt = sums.reshape(5, 2, PATCH_ROWS, PATCH_COLUMNS)
    xx += _DAMPING
    yy += _DAMPING
    determinant = xx * yy - xy * xy
    flow = np.empty((2, 2, PATCH_ROWS, PATCH_COLUMNS), np.float32)
    np.divide(yy * xt - xy * yt, determinant, out=flow[:, 0])
    np.divide(xx * yt - xy * xt, determinant, out=flow[:, 1])
    return flow


def summarise(flow: Array, speed: float) -> Array:
    """The MOTION_SIZE numbers that are stored for a key frame."""
    capped = flow.clip(-FASTEST, FASTEST)
    size, signed = np.abs(capped), capped[0] + capped[1]
    size = size[0] + size[1]
    directed = np.concatenate([size + signed, size - signed]) / 4
    turning = np.minimum(np.abs(flow[0] - flow[1]), FASTEST)
    motion = np.empty(MOTION_SIZE, np.float16)
    motion[FLOW] = (_FLOW_ROWS @ directed @ _FLOW_COLUMNS.T).transpose(1, 2, 0).ravel()
    motion[TURN] = (_TURN_ROWS @ turning @ _TURN_COLUMNS.T).transpose(1, 2, 0).ravel()
    motion[SPEED] = min(max(speed, -20), 20)
    return motion


def _soft_cells(pixels: int, cells: int) -> Array:
    """cells × pixels weights. They overlap, so that a slightly different box gives similar values."""
    size = pixels / cells
    weights = np.exp(
        -0.5 * (((np.arange(pixels) + 0.5) / size - np.arange(cells)[:, None] - 0.5) / 0.45) ** 2
    )
    weights[weights < 1e-4] = 0  # denormal numbers are slow
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


_NEIGHBOURHOOD = np.full(5, 1 / 5, np.float32)
_DAMPING = 5.0  # squared gray levels a pixel; keeps flat areas from inventing flow
_FLOW_ROWS, _FLOW_COLUMNS = _soft_cells(PATCH_ROWS, FLOW_GRID[0]), _soft_cells(PATCH_COLUMNS, FLOW_GRID[1])
_TURN_ROWS, _TURN_COLUMNS = _soft_cells(PATCH_ROWS, TURN_GRID[0]), _soft_cells(PATCH_COLUMNS, TURN_GRID[1])
