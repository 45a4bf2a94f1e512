"""Evaluations, explanations and file summaries as text, JSON or CSV."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from actionrec.evaluation.metrics import Accuracy
from actionrec.evaluation.paper import Experiment
from actionrec.evaluation.results import Evaluation, Result
from actionrec.recognizer.explanation import Explanation
from actionrec.text import counted, csv_line, printable


def format_evaluation(evaluation: Evaluation | Experiment, style: str) -> str:
    if style == "json":
        return json.dumps(evaluation.as_dict())
    if style == "csv":
        records = [asdict(r) if not isinstance(r, Result) else _flat(r) for r in evaluation.results]
        return "\n".join(map(csv_line, [records[0], *(record.values() for record in records)]))
    body = _comparison(evaluation) if isinstance(evaluation, Evaluation) else _experiment(evaluation)
    return "\n".join([f"{evaluation.description}.", *map(printable, evaluation.notes), "", *body])


def _flat(result: Result) -> dict[str, Any]:
    record = result.as_dict()
    flat = {name: value for name, value in record.items() if not isinstance(value, dict | list)}
    for name, values in [
        *((unit, record[unit]) for unit in ("videos", "sequences", "frames")),
        *record["classes"].items(),
    ]:
        flat |= {f"{name}_{key}": value for key, value in values.items()}
    return flat


def _comparison(evaluation: Evaluation) -> Iterator[str]:
    header = ["model", "per video", "per sequence", "per frame", "ECE", "unknown", "train", "predict"]
    rows = [
        [
            result.model,
            *map(_accuracy, (result.videos, result.sequences, result.frames)),
            f"{result.calibration_error:.3f}",
            result.unknown,
            f"{result.train_seconds:.2f} s",
            f"{result.predict_seconds:.2f} s",
        ]
        for result in evaluation.results
    ]
    yield from _aligned([header, *rows])
    yield "Brackets hold 95% intervals. ECE is the expected calibration error. Times are for all splits."
    for result in evaluation.results:
        matrix = result.confusion
        columns = [*range(1, len(matrix) + 1), *(["nobody"] if any(row[-1] for row in matrix) else [])]
        lines: list[list[object]] = [["", *columns, "precision", "recall"]]
        for number, ((label, score), row) in enumerate(zip(result.classes.items(), matrix, strict=True), 1):
            shares = ["-" if share is None else f"{share:.0%}" for share in (score.precision, score.recall)]
            lines.append(
                [f"{number:>2} {label}", *(videos or "." for videos in row[: len(columns)]), *shares]
            )
        yield f"\nConfusion matrix of {result.model}, in videos (true down, predicted across):"
        yield from _aligned(lines)


def _experiment(experiment: Experiment) -> Iterator[str]:
    rows = [
        [
            trial.reading,
            trial.model,
            f"{trial.accuracy:.1%} [{trial.low:.1%}, {trial.high:.1%}]",
            f"{1000 * trial.train_seconds:.1f} ms",
            f"{1000 * trial.predict_seconds:.1f} ms",
        ]
        for trial in experiment.results
    ]
    yield from _aligned([["reading", "model", "per image", "train", "predict"], *rows])
    yield "Brackets hold 95% intervals of the mean over draws from these clips."


def _accuracy(found: Accuracy) -> str:
    return f"{found.right}/{found.total} {found.accuracy:.1%} [{100 * found.low:.0f}, {100 * found.high:.0f}]"


def _aligned(rows: Sequence[Sequence[object]]) -> Iterator[str]:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        yield "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])


def format_explanation(explanation: Explanation, style: str, shown: int, provenance: dict[str, Any]) -> str:
    if style == "json":
        names = ("path", "label", "winner", "runner_up", "delta", "prior", "cues")
        record = {name: getattr(explanation, name) for name in names} | provenance
        record |= {name: value for name in ("track", "reason") if (value := getattr(explanation, name))}
        return json.dumps(record | {"terms": [asdict(term) for term in explanation.terms]})
    winner, runner_up = printable(explanation.winner), printable(explanation.runner_up)
    lines = [f"{printable(explanation.path)}: {winner}, rather than {runner_up}"]
    if explanation.label != explanation.winner:
        lines.append(printable(f"The verdict is '{explanation.label}': {explanation.reason}."))
    lines.append(
        f"Terms above 0 speak for {winner}. Limbs are the person's left and right; places, the picture's.\n"
    )
    rest = explanation.terms[shown:]
    lines += [f"{term.value:+8.3f}  {term.feature}" for term in explanation.terms[:shown]]
    if rest:
        lines.append(f"{sum(term.value for term in rest):+8.3f}  {counted(len(rest), 'smaller term')}")
    lines.append(f"{explanation.prior:+8.3f}  prior")
    lines.append(f"{explanation.delta:+8.3f}  δ = ln(P({winner}) / P({runner_up}))")
    if len(explanation.cues) > 1:
        lines.append(
            "\nBy cue: " + ", ".join(f"{cue} {value:+.3f}" for cue, value in explanation.cues.items())
        )
    return "\n".join(lines)


def format_summary(summary: dict[str, Any], style: str = "text", indent: str = "") -> str:
    if style == "json":
        return json.dumps(summary)
    lines = []
    for name, value in summary.items():
        if isinstance(value, dict) and any(isinstance(inner, dict) for inner in value.values()):
            lines += [f"{indent}{printable(name)}:", format_summary(value, style, indent + "  ")]
        elif value != []:
            lines.append(indent + printable(f"{name}: {_inline(value)}"))
    return "\n".join(lines)


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name.replace('_', ' ')} {_inline(inner)}" for name, inner in value.items())
    if value is None:
        return "not measured"
    return ", ".join(value) if isinstance(value, list) else str(value)
