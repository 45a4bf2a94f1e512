"""An explanation, drawn on the person."""

import numpy as np
from matplotlib import colormaps, font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from actionrec import marks
from actionrec.arrays import Array
from actionrec.features.keyframes import KeyFrame, key_frames
from actionrec.files import PathLike
from actionrec.recognizer.descriptors import PLACES
from actionrec.recognizer.explanation import Explanation
from actionrec.recognizer.prediction import Request
from actionrec.report.drawing import font_for, save_figure, title
from actionrec.text import printable
from actionrec.vision import motion
from actionrec.vision.silhouette import COLUMNS, ROWS

FOR, AGAINST = "#1a9850", "#d73027"
SHOWN = 12


def write_evidence(
    explanation: Explanation, request: Request, path: PathLike, *, force: bool = False
) -> None:
    """Draws on the most telling key frame, for which the input is read once more."""
    with request.open(explanation.path) as source:
        key = next(
            key for key in key_frames(source, request.model.settings) if key.frame.time >= explanation.time
        )
    winner, runner_up = printable(explanation.winner), printable(explanation.runner_up)
    figure = Figure((12, 5.5), layout="constrained")
    title(figure, f"Why {winner} and not {runner_up}: δ = {explanation.delta:.2f}")
    picture, bars = figure.subplots(1, 2, width_ratios=(1.1, 1))
    picture.imshow(key.gray, cmap="gray", vmin=0, vmax=255, interpolation="bicubic")
    if explanation.view == "motion":
        _draw_motion(picture, explanation.by_descriptor, key)
    else:
        _draw_counts(picture, explanation.by_descriptor, key)
    picture.set(xticks=[], yticks=[])
    legend = f"At {key.frame.time:.1f} s. Green speaks for {winner}, red for {runner_up}."
    figure.supxlabel(
        legend, fontproperties=font_manager.FontProperties(fname=font_for([legend])), parse_math=False
    )

    shown, rest = explanation.terms[:SHOWN], explanation.terms[SHOWN:]
    names = [term.feature for term in shown] + [f"{len(rest)} smaller terms", "prior"]
    values = [term.value for term in shown] + [sum(term.value for term in rest), explanation.prior]
    bars.barh(
        range(len(names)), values, color=[FOR if value > 0 else AGAINST for value in values], tick_label=names
    )
    bars.axvline(0, color="black", linewidth=0.8)
    bars.invert_yaxis()
    bars.set_xlabel("term of δ")
    save_figure(figure, path, marks.EXPLANATION, force=force)


def _draw_motion(axes: Axes, terms: Array, key: KeyFrame) -> None:
    """Each cell is tinted by its terms, with an arrow for each direction that matters there."""
    assert key.body
    by_direction = (terms[PLACES["flow"]] + terms[PLACES["order"]]).reshape(motion.FLOW_GRID)
    (scale, _, left), (_, _, top) = motion.window(key.body)
    width, height = scale * motion.PATCH_COLUMNS, scale * motion.PATCH_ROWS
    _tint(axes, by_direction.sum(axis=2), (left, top, width, height))
    rows, columns, _ = motion.FLOW_GRID
    strongest = np.abs(by_direction).max() or 1
    for (row, column, direction), term in np.ndenumerate(by_direction):
        if abs(term) > 0.3 * strongest:
            step = 1j**direction * abs(term) / strongest * 0.6 * width / columns
            x, y = left + (column + 0.5) * width / columns, top + (row + 0.5) * height / rows
            axes.arrow(
                x,
                y,
                step.real,
                step.imag,
                width=0.2 * scale,
                fc=FOR if term > 0 else AGAINST,
                ec="white",
                lw=0.5,
            )


def _draw_counts(axes: Axes, terms: Array, key: KeyFrame) -> None:
    """Each row's and column's term, spread over its cells of the box."""
    assert key.box
    _tint(axes, terms[:ROWS, None] / COLUMNS + terms[ROWS:] / ROWS, key.box)


def _tint(axes: Axes, values: Array, region: tuple[float, float, float, float]) -> None:
    x, y, width, height = region
    shares = values / (np.abs(values).max() or 1)
    colours = colormaps["RdYlGn"](0.5 + 0.4 * np.sign(shares))
    colours[..., 3] = 0.6 * np.abs(shares)
    axes.imshow(colours, extent=(x - 0.5, x + width - 0.5, y + height - 0.5, y - 0.5))
    margin = 0.08 * height
    axes.set(xlim=(x - margin, x + width + margin), ylim=(y + height + margin, y - margin))
