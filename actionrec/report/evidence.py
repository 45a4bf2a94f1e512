"""An explanation, drawn on the person."""

from matplotlib import font_manager
from matplotlib.figure import Figure

from actionrec import marks
from actionrec.cues.painting import AGAINST, FOR
from actionrec.features.keyframes import KeyFrames
from actionrec.files import PathLike
from actionrec.recognizer.explanation import Explanation
from actionrec.recognizer.request import Request
from actionrec.report.drawing import font_for, save_figure, title
from actionrec.text import counted, printable

SHOWN = 12


def write_evidence(
    explanation: Explanation, request: Request, path: PathLike, *, force: bool = False
) -> None:
    """Draws on the most telling key frame, for which the input is read once more."""
    winner, runner_up = printable(explanation.winner), printable(explanation.runner_up)
    count = len(explanation.influences)
    figure = Figure((7 + 4.5 * count, 5.5), layout="constrained")
    verdict = "" if explanation.label == explanation.winner else f" (the verdict is {explanation.label})"
    title(figure, f"Why {winner} and not {runner_up}: δ = {explanation.delta:.2f}{verdict}")
    *pictures, bars = figure.subplots(1, count + 1)
    with request.open(explanation.path) as source:
        keys = KeyFrames(source, request.model.settings, everyone=request.everyone)
        key = next(
            k for k in keys if k.frame.time >= explanation.time and explanation.track in (None, k.track)
        )
        for axes, (cue, influence) in zip(pictures, explanation.influences.items(), strict=True):
            cue.draw(axes, key, influence)
            axes.set(xticks=[], yticks=[], title=f"{cue.title}: {influence.terms.sum():+.2f}")
    legend = f"At {key.frame.time:.1f} s. Green speaks for {winner}, red for {runner_up}."
    figure.supxlabel(
        legend, fontproperties=font_manager.FontProperties(fname=font_for([legend])), parse_math=False
    )

    shown, rest = explanation.terms[:SHOWN], explanation.terms[SHOWN:]
    terms = [(term.feature, term.value) for term in shown]
    terms += [(counted(len(rest), "smaller term"), sum(term.value for term in rest))] if rest else []
    names, values = zip(*terms, ("prior", explanation.prior), strict=True)
    bars.barh(
        range(len(names)), values, color=[FOR if value > 0 else AGAINST for value in values], tick_label=names
    )
    bars.axvline(0, color="black", linewidth=0.8)
    bars.invert_yaxis()
    bars.set_xlabel("term of δ")
    save_figure(figure, path, marks.EXPLANATION, force=force)
