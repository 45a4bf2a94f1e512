"""The original video with the box, the label and a timeline strip drawn on it."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from actionrec import marks
from actionrec.arrays import Array
from actionrec.files import PathLike
from actionrec.media.writer import write_video
from actionrec.recognizer.judging import Moment
from actionrec.recognizer.model import UNKNOWN
from actionrec.recognizer.prediction import Request
from actionrec.recognizer.timeline import Segment
from actionrec.report.drawing import font_for
from actionrec.text import printable

Colour = tuple[int, int, int]
# Light enough for black text.
_COLOURS: list[Colour] = [
    (255, 190, 60), (110, 200, 255), (90, 220, 150), (250, 240, 100), (240, 150, 200),
    (255, 130, 100), (180, 160, 255), (190, 230, 90), (100, 230, 225), (225, 190, 160),
]  # fmt: skip
_GRAY: Colour = (200, 200, 200)


def write_annotated(
    path: str,
    request: Request,
    moments: Sequence[Moment],
    segments: Sequence[Segment],
    output: PathLike,
    *,
    force: bool = False,
) -> None:
    painter = Painter(request.model.labels, moments, segments)
    with request.open(path) as source:
        drawn = ((time - moments[0].time, painter.paint(rgb, time)) for time, rgb in source.pictures())
        write_video(output, drawn, rate=source.rate, kind=marks.ANNOTATED.of(path), force=force)


class Painter:
    def __init__(self, labels: Sequence[str], moments: Sequence[Moment], segments: Sequence[Segment]) -> None:
        self._colours = {label: _COLOURS[i % len(_COLOURS)] for i, label in enumerate(labels)}
        self._segments, self._starts = segments, [segment.start for segment in segments]
        seen = [moment for moment in moments if len(moment.rows)]
        self._times = np.array([moment.time for moment in seen])
        self._boxes = np.array([moment.rows["box"][0] for moment in seen], float).T.copy()
        self._first = moments[0].time
        self._span = max(moments[-1].time, segments[-1].end if segments else 0) - self._first or 1
        self._font = font_for([printable(label) for label in labels] + ["0123456789% " + UNKNOWN])
        self._caption = lru_cache(4)(self._render_caption)
        self._strip = lru_cache(1)(self._render_strip)

    def paint(self, rgb: Array, time: float) -> Array:
        rgb = np.require(rgb, requirements="W")
        height, width = rgb.shape[:2]
        line = max(1, min(height, width) // 200)
        index = bisect_right(self._starts, time) - 1
        if index >= 0 and time <= self._segments[index].end:
            segment = self._segments[index]
            shares = [np.interp(time, self._times, side) for side in self._boxes]
            x, y, w, h = (
                round(share * size) for share, size in zip(shares, 2 * (width, height), strict=True)
            )
            cv2.rectangle(rgb, (x, y), (x + w, y + h), self._colours.get(segment.label, _GRAY), line)
            caption = self._caption(segment, max(11, min(height, width) // 22))[:height, :width]
            rows, columns = caption.shape[:2]
            top, left = min(max(y - rows, 0), height - rows), min(max(x, 0), width - columns)
            rgb[top : top + rows, left : left + columns] = caption
        strip = rgb[-max(4, height // 30) :]
        strip[:] = self._strip(width)
        now = min(self._column(time, width), width - 2 * line)
        strip[:, now : now + 2 * line] = 255
        return rgb

    def _column(self, time: float, width: int) -> int:
        return round((time - self._first) / self._span * width)

    def _render_strip(self, width: int) -> Array:
        strip = np.full((width, 3), 30, np.uint8)
        for segment in self._segments:
            columns = slice(self._column(segment.start, width), self._column(segment.end, width))
            strip[columns] = self._colours.get(segment.label, _GRAY)
        return strip

    def _render_caption(self, segment: Segment, size: int) -> Array:
        text = printable(segment.label)[:60] + (
            "" if segment.label == UNKNOWN else f" {segment.confidence:.0%}"
        )
        font, pad = ImageFont.truetype(self._font, size), size // 5
        extent = round(font.getlength(text)) + 2 * pad, sum(font.getmetrics())
        image = Image.new("RGB", extent, self._colours.get(segment.label, _GRAY))
        ImageDraw.Draw(image).text((pad, 0), text, "black", font)
        return np.asarray(image)
