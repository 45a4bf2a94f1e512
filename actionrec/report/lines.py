"""Predictions, people, segments and totals as lines of text, JSON, CSV or WebVTT."""

import html
import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from actionrec.recognizer.records import Person, Prediction, Segment
from actionrec.recognizer.request import Request
from actionrec.recognizer.totals import Totals
from actionrec.text import counted, csv_line, printable

NOBODY = "(nobody)"
_TOTAL_COLUMNS = ("path", "label", "seconds", "share", "bouts", "error")
_BOX = ("x", "y", "width", "height")


class Lines:
    """Formats the output of one run. A method returns None where the format has nothing to say."""

    def __init__(self, style: str, request: Request, model: str = "") -> None:
        self._style, self._model, self._count = style, model, request.count
        timed = request.segments or request.everyone
        self._places = request.everyone * ["track"] + timed * ["start", "end"]
        self._columns = ["path", *self._places, "label", "confidence", "error"]
        self._columns += request.everyone * [*_BOX] + request.count * ["repetitions"]

    def header(self) -> str | None:
        return {"csv": csv_line(self._columns), "vtt": "WEBVTT"}.get(self._style)

    def record(
        self, path: str, found: Prediction | Person | Segment, assumed_fps: float | None = None
    ) -> str | None:
        """A prediction stands for an input without people or segments, where those were asked for."""
        record: dict[str, Any] = {"path": path} | {name: getattr(found, name, None) for name in self._places}
        record |= {name: round(record[name], 3) for name in ("start", "end") if record.get(name) is not None}
        if getattr(found, "ongoing", False):
            record["end"] = None
        is_blank = isinstance(found, Prediction) and bool(self._places)
        record |= {
            "label": None if is_blank else found.label,
            "confidence": 0 if is_blank else found.confidence,
        }
        if not isinstance(found, Segment) and not is_blank:
            record["scores"] = found.scores
        if found.box and not is_blank:
            record["box"] = [round(share, 4) for share in found.box]
        if self._count:
            record["repetitions"] = found.repetitions
        record |= {
            name: text
            for name in ("reason", "warning", "error", "others")
            if (text := getattr(found, name, None))
        }
        if self._style == "json":
            return json.dumps(record | provenance(self._model, assumed_fps))
        if self._style == "csv":
            record |= {"confidence": round(record["confidence"], 4)} | dict(
                zip(_BOX, record.get("box", ()), strict=False)
            )
            return csv_line(record.get(column) for column in self._columns)
        if "error" in record or is_blank:
            return None
        return self._cue(record) if self._style == "vtt" else self._text(record)

    def _text(self, record: dict[str, Any]) -> str:
        cells = [printable(record["path"])]
        for name in self._places:
            cells.append(
                "-"
                if record[name] is None
                else str(record[name])
                if name == "track"
                else f"{record[name]:.2f}"
            )
        cells += [
            NOBODY if record["label"] is None else printable(record["label"]),
            f"{record['confidence']:.2f}",
        ]
        return "\t".join(cells + self._count * [str(record.get("repetitions") or "-")])

    def _cue(self, record: dict[str, Any]) -> str | None:
        if record["end"] is None:
            return None
        who = f"{record['track']}: " if "track" in record else ""
        times = f" ×{record['repetitions']}" if record.get("repetitions") else ""
        sure = f" ({record['confidence']:.0%})" if record["confidence"] else ""
        label = html.escape(printable(record["label"]), quote=False)
        return f"\n{_clock(record['start'])} --> {_clock(record['end'])}\n{who}{label}{times}{sure}"


class TotalLines:
    """Formats each input's totals, and then those of all, which have no path."""

    def __init__(self, style: str, model: str) -> None:
        self._style, self._model = style, model

    def header(self) -> str | None:
        return csv_line(_TOTAL_COLUMNS) if self._style == "csv" else None

    def lines(self, path: str | None, totals: Totals, found: Prediction | None = None) -> Iterator[str]:
        error, assumed_fps = (found.error, found.assumed_fps) if found else (None, None)
        records = [] if error else [asdict(total) for total in totals.actions()]
        for total in records or [{"label": None, "seconds": 0, "share": 0, "bouts": 0}]:
            record = {"path": path} | total | {name: round(total[name], 4) for name in ("seconds", "share")}
            record |= {"error": error} if error else {}
            if self._style == "json":
                yield json.dumps(record | provenance(self._model, assumed_fps))
            elif self._style == "csv":
                yield csv_line(map(record.get, _TOTAL_COLUMNS))
            elif not error:
                names = printable("(total)" if path is None else path), printable(total["label"] or "(none)")
                yield "\t".join(
                    [
                        *names,
                        f"{total['seconds']:.1f} s",
                        f"{total['share']:.0%}",
                        counted(total["bouts"], "bout"),
                    ]
                )


def provenance(model: str, assumed_fps: float | None) -> dict[str, Any]:
    """What a JSON record says of how it was reached."""
    return {"model": model} | ({"assumed_fps": assumed_fps} if assumed_fps else {})


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
