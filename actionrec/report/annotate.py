"""The original footage with each person's box, skeleton, label and timeline drawn on it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from actionrec import marks
from actionrec.arrays import Array
from actionrec.datasets.clip import UNKNOWN
from actionrec.files import atomic_write
from actionrec.media.writer import write_video
from actionrec.people.skeleton import BONES, NOSE, VISIBLE
from actionrec.recognizer.records import Prediction, Segment
from actionrec.recognizer.request import Request
from actionrec.report.drawing import font_for
from actionrec.report.trail import Trail
from actionrec.text import printable
from actionrec.vision.masks import Region

Colour = tuple[int, int, int]
# Light enough for black text.
_COLOURS: list[Colour] = [
    (255, 190, 60), (110, 200, 255), (90, 220, 150), (250, 240, 100), (240, 150, 200),
    (255, 130, 100), (180, 160, 255), (190, 230, 90), (100, 230, 225), (225, 190, 160),
]  # fmt: skip
_GRAY: Colour = (200, 200, 200)
STRIPS_SHARE = 0.2  # of the picture's height; past it, people who never meet share a strip


def as_verdicts(prediction: Prediction) -> list[Segment]:
    """The times when each person was there, under the one verdict that their record gives."""
    verdicts = {person.track: person for person in prediction.people} or {None: prediction}  # type: ignore[dict-item]
    return [
        replace(segment, label=verdict.label, confidence=verdict.confidence)
        for segment in prediction.segments
        if (verdict := verdicts.get(segment.track)) and verdict.label  # type: ignore[arg-type]
    ]


def write_annotated(
    path: Path,
    request: Request,
    trail: Trail,
    segments: Sequence[Segment],
    output: Path,
    *,
    force: bool = False,
) -> None:
    """As H.264 or, if the output is named as a picture, the first frame alone."""
    kind = marks.ANNOTATED.of(path)
    with request.open(path) as source:
        end = min(request.end, source.duration or max((segment.end for segment in segments), default=0))
        painter = Painter(request.model.labels, trail, segments, (request.start, end))
        drawn = ((time - request.start, painter.paint(rgb, time)) for time, rgb in source.pictures())
        if output.suffix.lower() == ".mp4":
            write_video(output, drawn, rate=source.rate, kind=kind, force=force)
            return
        picture, notes = Image.fromarray(next(drawn)[1]), PngInfo()
    notes.add_text("Software", kind.mark)
    with atomic_write(output, kind, force=force) as file:
        picture.save(
            file,
            Image.registered_extensions()[output.suffix.lower()],
            pnginfo=notes,
            comment=kind.mark,
            quality=92,
        )


class Painter:
    """One person is coloured by their action; several, each by their track."""

    def __init__(
        self, labels: Sequence[str], trail: Trail, segments: Sequence[Segment], span: tuple[float, float]
    ) -> None:
        self._colours = {label: _COLOURS[i % len(_COLOURS)] for i, label in enumerate(labels)}
        self._trail, self._span = trail, span
        self._tracks: dict[int | None, list[Segment]] = defaultdict(list)
        for segment in sorted(segments, key=lambda segment: segment.start):
            self._tracks[segment.track].append(segment)
        self._font = font_for([printable(label) for label in labels] + ["0123456789%: " + UNKNOWN])
        self._caption = lru_cache(64)(self._render_caption)
        self._strips = lru_cache(1)(self._render_strips)

    def paint(self, rgb: Array, time: float) -> Array:
        rgb = np.require(rgb, requirements=["C", "W"])
        height, width = rgb.shape[:2]
        line = max(1, min(height, width) // 200)
        captions = []
        for track, segments in self._tracks.items():
            segment = segments[bisect_right(segments, time, key=lambda segment: segment.start) - 1]
            if segment.start <= time <= segment.end and (place := self._trail.at(track, time)):
                captions.append((segment, _draw_person(rgb, *place, self._colour(segment), line)))
        taken: list[Region] = []
        for segment, (x, y) in captions:
            caption = self._caption(segment, max(11, min(height, width) // (36 if segment.track else 22)))[
                :height, :width
            ]
            rows, columns = caption.shape[:2]
            left = min(max(x, 0), width - columns)
            top = _free_top((left, min(max(y - rows, 0), height - rows), columns, rows), taken, height)
            taken.append((left, top, columns, rows))
            rgb[top : top + rows, left : left + columns] = caption
        if self._span[1] > self._span[0]:
            strips = self._strips(width, height)
            rgb[-len(strips) :] = strips
            now = min(self._column(time, width), width - 2 * line)
            rgb[-len(strips) :, now : now + 2 * line] = 255
        return rgb

    def _colour(self, segment: Segment) -> Colour:
        return (
            _COLOURS[(segment.track - 1) % len(_COLOURS)]
            if segment.track
            else self._colours.get(segment.label, _GRAY)
        )

    def _column(self, time: float, width: int) -> int:
        return round((time - self._span[0]) / (self._span[1] - self._span[0]) * width)

    def _render_strips(self, width: int, height: int) -> Array:
        """A strip shows its person's actions in their colours, over a line in the person's own."""
        thickness = max(4, height // (30 if len(self._tracks) < 3 else 60))
        count = max(1, min(len(self._tracks), int(STRIPS_SHARE * height / thickness)))
        strips, ends = np.full((count, thickness, width, 3), 30, np.uint8), np.full(count, -np.inf)
        for segments in self._tracks.values():
            row = ends.argmin()
            ends[row] = max(ends[row], segments[-1].end)
            for segment in segments:
                columns = slice(self._column(segment.start, width), self._column(segment.end, width))
                strips[row, :, columns] = self._colour(segment)
                strips[row, : thickness // 2, columns] = self._colours.get(segment.label, _GRAY)
        if len(self._tracks) > 1:
            strips[:, 0] = 30
        return strips.reshape(-1, width, 3)[:height]

    def _render_caption(self, segment: Segment, size: int) -> Array:
        text = (f"{segment.track}: " if segment.track else "") + printable(segment.label)[:60]
        text += "" if segment.label == UNKNOWN else f" {segment.confidence:.0%}"
        font, pad = ImageFont.truetype(self._font, size), size // 5
        extent = round(font.getlength(text)) + 2 * pad, sum(font.getmetrics())
        image = Image.new("RGB", extent, self._colour(segment))
        ImageDraw.Draw(image).text((pad, 0), text, "black", font)
        return np.asarray(image)


def _free_top(wanted: Region, taken: Sequence[Region], height: int) -> int:
    """The nearest height, above if there is room, at which a caption covers no other."""
    left, top, columns, rows = wanted
    beside = [y for x, y, across, _ in taken if left < x + across and x < left + columns]
    tops = sorted(
        [top, *(y + step for y in beside for step in (-rows, rows))], key=lambda y: (y > top, abs(y - top))
    )
    return next((t for t in tops if 0 <= t <= height - rows and all(abs(t - y) >= rows for y in beside)), top)


def _draw_person(rgb: Array, box: Array, joints: Array, colour: Colour, line: int) -> tuple[int, int]:
    """Returns the box's corner."""
    size = rgb.shape[1::-1]
    x, y, width, height = (box * (2 * size)).round().astype(int).tolist()
    cv2.rectangle(rgb, (x, y), (x + width, y + height), colour, line)
    points, seen = (joints[:, :2].clip(-1, 2) * size).round().astype(np.int32), joints[:, 2] > VISIBLE
    cv2.polylines(
        rgb, [points[[*bone]] for bone in BONES if seen[[*bone]].all()], False, colour, line, cv2.LINE_AA
    )
    for number in np.flatnonzero(seen):
        cv2.circle(
            rgb,
            points[number].tolist(),
            line + (number == NOSE).item(),
            (255, 255, 255),
            cv2.FILLED,
            cv2.LINE_AA,
        )
    return x, y
