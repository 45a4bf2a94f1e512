"""Predictions and segments as lines of text, JSON, CSV or WebVTT."""

import html
import json
from typing import Any

from actionrec.recognizer.prediction import Prediction
from actionrec.recognizer.timeline import Segment
from actionrec.text import csv_line, printable

NOBODY = "(nobody)"


class Lines:
    """Formats the output of one run. A method returns None where the format has nothing to say."""

    def __init__(self, style: str, *, segments: bool, model: str) -> None:
        self._style, self._model = style, model
        self._columns = ["path", *(["start", "end"] if segments else []), "label", "confidence", "error"]

    def header(self) -> str | None:
        return {"csv": csv_line(self._columns), "vtt": "WEBVTT"}.get(self._style)

    def prediction(self, prediction: Prediction) -> str | None:
        record: dict[str, Any] = {"path": prediction.path, "label": prediction.label}
        record |= {"confidence": prediction.confidence, "scores": prediction.scores}
        record |= {name: text for name in ("warning", "error") if (text := getattr(prediction, name))}
        return self._line(record, prediction.assumed_fps)

    def no_segments(self, prediction: Prediction) -> str | None:
        """Tells a script that the input was read, though nothing was found in it."""
        record = {"path": prediction.path, "start": None, "end": None, "label": None, "confidence": 0}
        return self._line(record, prediction.assumed_fps) if self._style in ("json", "csv") else None

    def segment(self, path: str, segment: Segment, assumed_fps: float | None) -> str | None:
        times = {"start": round(segment.start, 3), "end": round(segment.end, 3)}
        record = {"path": path, **times, "label": segment.label, "confidence": segment.confidence}
        return self._line(record, assumed_fps)

    def _line(self, record: dict[str, Any], assumed_fps: float | None) -> str | None:
        if self._style == "json":
            return json.dumps(record | provenance(self._model, assumed_fps))
        if self._style == "csv":
            return csv_line(
                (record | {"confidence": round(record["confidence"], 4)}).get(c) for c in self._columns
            )
        if "error" in record:
            return None
        label = NOBODY if record["label"] is None else printable(record["label"])
        if self._style == "vtt":
            sure = f" ({record['confidence']:.0%})" if record["confidence"] else ""
            span = f"{_clock(record['start'])} --> {_clock(record['end'])}"
            return f"\n{span}\n{html.escape(label, quote=False)}{sure}"
        times = [f"{record[name]:.2f}" for name in ("start", "end") if name in record]
        return "\t".join([printable(record["path"]), *times, label, f"{record['confidence']:.2f}"])


def provenance(model: str, assumed_fps: float | None) -> dict[str, Any]:
    """What a JSON record says of how it was reached."""
    return {"model": model} | ({"assumed_fps": assumed_fps} if assumed_fps else {})


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
