"""Pictures of the flow, and of the terms that it gave."""

from typing import TYPE_CHECKING

import numpy as np

from actionrec.arrays import Array
from actionrec.cues import painting
from actionrec.cues.motion.descriptors import PLACES
from actionrec.people.keyframe import KeyFrame
from actionrec.vision import motion
from actionrec.vision.placement import Placement

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_flow(axes: "Axes", placement: Placement, flow: Array) -> None:
    """Hue and arrows show the direction."""
    from matplotlib.colors import hsv_to_rgb

    across, down = flow.mean(axis=0)
    hue, strength = np.arctan2(down, across) / (2 * np.pi) % 1, np.sqrt(np.hypot(across, down)).clip(0, 1)
    axes.imshow(hsv_to_rgb(np.dstack([hue, np.ones_like(hue), strength])))
    grid = np.s_[2::4, 2::4]
    ys, xs = np.indices(across.shape)
    axes.quiver(
        xs[grid], ys[grid], across[grid], down[grid], color="white", angles="xy", scale=6, minlength=0
    )
    axes.set_ylabel(f"{placement.speed:+.2f} heights/s", size=8)


def draw_terms(axes: "Axes", key: KeyFrame, placement: Placement, terms: Array) -> None:
    """Each cell is tinted by its terms, with an arrow for each direction that matters there."""
    by_direction = (terms[PLACES["flow"]] + terms[PLACES["order"]]).reshape(motion.FLOW_GRID)
    (scale, _, left), (_, _, top) = motion.window(placement)
    width, height = scale * motion.PATCH_COLUMNS, scale * motion.PATCH_ROWS
    painting.show_gray(axes, key)
    painting.tint(axes, by_direction.sum(axis=2), (left, top, width, height))
    rows, columns, _ = motion.FLOW_GRID
    strongest = np.abs(by_direction).max() or 1
    for (row, column, direction), term in np.ndenumerate(by_direction):
        if abs(term) > 0.3 * strongest:
            step = 1j**direction * abs(term) / strongest * 0.6 * width / columns
            x, y = left + (column + 0.5) * width / columns, top + (row + 0.5) * height / rows
            colour = painting.FOR if term > 0 else painting.AGAINST
            axes.arrow(x, y, step.real, step.imag, width=0.2 * scale, fc=colour, ec="white", lw=0.5)
