"""A sheet with every stage of the pipeline for chosen key frames."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from actionrec import marks
from actionrec.arrays import Array
from actionrec.features.keyframes import KeyFrame
from actionrec.features.sampling import BLUR
from actionrec.files import PathLike
from actionrec.report.drawing import save_figure, title
from actionrec.settings import FeatureSettings
from actionrec.text import printable
from actionrec.vision import motion, silhouette
from actionrec.vision.masks import binary, close


def choose(keys: Iterable[KeyFrame], count: int, frames: Sequence[int] = ()) -> list[KeyFrame]:
    """The key frames nearest to `frames`, or else `count` spread over those that show someone."""
    if frames:
        nearest: dict[int, KeyFrame] = {}
        for key in keys:
            for frame in frames:
                if frame not in nearest or abs(key.frame.index - frame) < abs(
                    nearest[frame].frame.index - frame
                ):
                    nearest[frame] = key
        return list(nearest.values())
    kept: list[KeyFrame] = []
    anyone, stride, number = False, 1, 0
    for key in keys:
        if key.box and not anyone:
            kept, anyone, stride, number = [], True, 1, 0
        if key.box or not anyone:
            if number % stride == 0:
                kept.append(key)
            number += 1
            if len(kept) > 8 * count:  # thin out, so that a long video takes no more memory
                kept, stride = kept[::2], 2 * stride
    return [kept[i] for i in sorted({int((k + 0.5) * len(kept) / count) for k in range(count)})]


def write_sheet(
    keys: Sequence[KeyFrame], settings: FeatureSettings, name: str, path: PathLike, *, force: bool = False
) -> None:
    stages = [_stages(key, settings) for key in keys]
    columns = len(stages[0]) + (2 if settings.is_paper else 3)
    height = 1.55 * len(keys) + 0.7
    figure = Figure((1.9 * columns, height))
    figure.subplots_adjust(0.025, 0.05 / height, 0.995, 1 - 0.65 / height, 0.04, 0.06)
    title(figure, f"{printable(name)} ({settings.features} features)")
    grid = figure.subplots(len(keys), columns, squeeze=False, subplot_kw={"xticks": [], "yticks": []})
    for key, pictures, row in zip(keys, stages, grid, strict=True):
        for axes, (picture, top) in zip(row, pictures.values(), strict=False):
            axes.imshow(picture, cmap="gray", vmin=0, vmax=top)
        row[0].set_ylabel(f"frame {key.frame.index}\n{key.frame.time:.2f} s", fontsize=8)
        _draw_box(row[len(pictures)], key)
        _draw_counts(row[len(pictures) + 1], key)
        if not settings.is_paper:
            _draw_flow(row[-1], key)
    for axes, heading in zip(grid[0], [*stages[0], "box", "30×20 and counts", "motion"], strict=False):
        axes.set_title(heading, fontsize=10)
    save_figure(figure, path, marks.SHEET, force=force)


def _stages(key: KeyFrame, settings: FeatureSettings) -> dict[str, tuple[Array, float]]:
    """Each picture, and the value that it shows as white."""
    blurred = silhouette.blur(key.gray, settings.blur if settings.is_paper else BLUR)
    across, down = silhouette.sobel(blurred)
    edges = silhouette.edge_strength(across, down)
    stages = {
        "frame": (key.gray, 255.0),
        "blur": (blurred, 255.0),
        "edges": (edges, max(float(edges.max()), 1)),
    }
    if settings.is_paper:
        mask = binary(edges, silhouette.edge_level(across, settings))
        return stages | {"binary": (mask, 1), "closed": (close(mask, settings.closing, settings.closing), 1)}
    nothing = np.zeros_like(key.gray)
    return stages | {
        "binary (not background)": (key.sighting.changed if key.sighting else nothing, 1),
        "closed": (key.sighting.mask if key.sighting else nothing, 1),
    }


def _draw_box(axes: Axes, key: KeyFrame) -> None:
    axes.imshow(key.gray, cmap="gray", vmin=0, vmax=255)
    if key.box is None:
        axes.text(0.5, 0.5, "nobody", color="orangered", ha="center", va="center", transform=axes.transAxes)
        return
    x, y, width, height = key.box
    axes.add_patch(Rectangle((x - 0.5, y - 0.5), width, height, fill=False, color="lime"))
    if key.body:
        (scale, _, left), (_, _, top) = motion.window(key.body)
        size = scale * motion.PATCH_COLUMNS, scale * motion.PATCH_ROWS
        axes.add_patch(Rectangle((left, top), *size, fill=False, color="deepskyblue", linestyle=":"))


def _draw_counts(axes: Axes, key: KeyFrame) -> None:
    axes.set_frame_on(False)
    if key.crop is None or key.counts is None:
        return
    rows, columns = silhouette.ROWS, silhouette.COLUMNS
    axes.imshow(key.crop, cmap="gray", vmin=0, vmax=1)
    axes.barh(range(rows), key.counts[:rows] / 2, left=columns + 0.5, color="tab:blue")
    axes.bar(range(columns), key.counts[rows:] / 3, bottom=rows + 0.5, color="tab:orange")
    axes.set(xlim=(-0.5, columns + 11), ylim=(rows + 11, -0.5))


def _draw_flow(axes: Axes, key: KeyFrame) -> None:
    axes.set_frame_on(False)
    if key.flow is None or key.body is None:
        return
    across, down = key.flow.mean(axis=0)
    hue, strength = np.arctan2(down, across) / (2 * np.pi) % 1, np.sqrt(np.hypot(across, down)).clip(0, 1)
    axes.imshow(hsv_to_rgb(np.dstack([hue, np.ones_like(hue), strength])))
    grid = np.s_[2::4, 2::4]
    ys, xs = np.indices(across.shape)
    axes.quiver(
        xs[grid], ys[grid], across[grid], down[grid], color="white", angles="xy", scale=6, minlength=0
    )
    axes.text(
        1.03,
        0.5,
        f"{key.body.speed:+.2f} heights/s",
        rotation=90,
        va="center",
        size=8,
        transform=axes.transAxes,
    )
