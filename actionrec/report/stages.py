"""A sheet with every stage of the pipeline for chosen key frames."""

from collections.abc import Iterable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from actionrec import marks
from actionrec.cues import painting
from actionrec.cues.registry import feature_set
from actionrec.errors import MediaError
from actionrec.files import PathLike
from actionrec.people.keyframe import KeyFrame
from actionrec.report.drawing import save_figure, title
from actionrec.text import printable


def choose(
    keys: Iterable[KeyFrame], count: int, frames: Sequence[int] = (), track: int | None = None
) -> list[KeyFrame]:
    """The key frames nearest to `frames`, or else `count` spread over those of anyone, or of `track`."""
    keys = (key for key in keys if track in (None, key.track))
    chosen = _nearest(keys, frames) if frames else _spread(keys, count)
    if not chosen:
        raise MediaError(f"it has no track {track}; 'actionrec predict --everyone' lists its tracks")
    return chosen


def _nearest(keys: Iterable[KeyFrame], frames: Sequence[int]) -> list[KeyFrame]:
    nearest: dict[int, KeyFrame] = {}
    for key in keys:
        for frame in frames:
            if frame not in nearest or abs(key.frame.index - frame) < abs(nearest[frame].frame.index - frame):
                nearest[frame] = key
    return list(nearest.values())


def _spread(keys: Iterable[KeyFrame], count: int) -> list[KeyFrame]:
    kept: list[KeyFrame] = []
    anyone, stride, number = False, 1, 0
    for key in keys:
        if key.track and not anyone:
            kept, anyone, stride, number = [], True, 1, 0
        if key.track or not anyone:
            if number % stride == 0:
                kept.append(key)
            number += 1
            if len(kept) > 3 * count:  # thin out, so that a long video takes no more memory
                kept, stride = kept[::2], 2 * stride
    return (
        [kept[i] for i in sorted({int((k + 0.5) * len(kept) / count) for k in range(count)})] if kept else []
    )


def write_sheet(keys: Sequence[KeyFrame], name: str, path: PathLike, *, force: bool = False) -> None:
    """The steps to the silhouette, the box, and then what each cue measures."""
    settings, stages = keys[0].settings, [key.stages() for key in keys]
    cues = list({cue.title: cue for cue in reversed(feature_set(settings).cues)}.values())
    headings = ["frame", *stages[0], "box", *(cue.title for cue in cues)]
    height = 1.55 * len(keys) + 0.7
    figure = Figure((1.9 * len(headings), height))
    figure.subplots_adjust(0.025, 0.05 / height, 0.995, 1 - 0.65 / height, 0.04, 0.06)
    title(figure, f"{printable(name)} ({settings.features} features)")
    grid = figure.subplots(len(keys), len(headings), squeeze=False, subplot_kw={"xticks": [], "yticks": []})
    for key, pictures, row in zip(keys, stages, grid, strict=True):
        painting.show_gray(row[0], key)
        row[0].set_ylabel(f"frame {key.frame.index}\n{key.frame.time:.2f} s", fontsize=8)
        for axes, picture in zip(row[1:], pictures.values(), strict=False):
            axes.imshow(picture, cmap="gray", vmin=0, vmax=max(float(picture.max()), 1))
        _draw_box(row[-len(cues) - 1], key)
        for axes, cue in zip(row[-len(cues) :], cues, strict=True):
            axes.set_frame_on(False)
            cue.draw(axes, key)
    for axes, heading in zip(grid[0], headings, strict=True):
        axes.set_title(heading, fontsize=10)
    save_figure(figure, path, marks.SHEET, force=force)


def _draw_box(axes: Axes, key: KeyFrame) -> None:
    painting.show_gray(axes, key)
    if key.region is None:
        axes.text(0.5, 0.5, "nobody", color="orangered", ha="center", va="center", transform=axes.transAxes)
        return
    x, y, width, height = key.region
    axes.add_patch(Rectangle((x - 0.5, y - 0.5), width, height, fill=False, color="lime"))
