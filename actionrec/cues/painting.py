"""What the cues' pictures share."""

from typing import TYPE_CHECKING

import numpy as np

from actionrec.arrays import Array
from actionrec.people.keyframe import KeyFrame

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Area = tuple[float, float, float, float]  # x, y, width, height
FOR, AGAINST = "#1a9850", "#d73027"


def show_gray(axes: "Axes", key: KeyFrame) -> None:
    axes.imshow(key.gray, cmap="gray", vmin=0, vmax=255, interpolation="bicubic")


def show_colour(axes: "Axes", key: KeyFrame) -> None:
    """In the coordinates of the whole picture's pixels."""
    axes.imshow(key.picture, extent=(0, key.frame.size[0], key.frame.size[1], 0))


def tint(axes: "Axes", values: Array, area: Area, interpolation: str = "nearest") -> None:
    """A grid of values over an area: green above 0 and red below, the stronger the more opaque."""
    from matplotlib.colors import to_rgba

    x, y, width, height = area
    shares = values / (np.abs(values).max() or 1)
    colours = np.where(shares[..., None] > 0, to_rgba(FOR), to_rgba(AGAINST))
    colours[..., 3] = 0.65 * np.abs(shares)
    axes.imshow(
        colours, extent=(x - 0.5, x + width - 0.5, y + height - 0.5, y - 0.5), interpolation=interpolation
    )
    zoom(axes, area, 0.08 * height)


def zoom(axes: "Axes", area: Area, margin: float) -> None:
    x, y, width, height = area
    axes.set(xlim=(x - margin, x + width + margin), ylim=(y + height + margin, y - margin))


def level(height: float) -> str:
    """A height above the feet, in body heights, in words."""
    return next(words for lowest, words in _LEVELS if height >= lowest)


SIDES = ("on the left", "in the middle", "on the right")  # of the picture
_LEVELS = (
    (1.0, "above the head"),
    (0.78, "at the head and shoulders"),
    (0.6, "at the chest"),
    (0.42, "at the waist"),
    (0.2, "at the knees"),
    (-1.0, "at the feet"),
)
