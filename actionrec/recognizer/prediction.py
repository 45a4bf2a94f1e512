"""Verdicts and timelines for files and streams."""

from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from actionrec.arrays import Array
from actionrec.cues.registry import CUES
from actionrec.datasets.folders import is_folder
from actionrec.errors import MediaError
from actionrec.features.keyframes import KeyFrames
from actionrec.features.memory import failing_alone
from actionrec.features.rows import Measurer, row_type
from actionrec.media.kinds import STDIN, numbered_frames
from actionrec.people.keyframe import NOBODY, KeyFrame
from actionrec.recognizer.judging import Judge
from actionrec.recognizer.records import Person, Prediction, Segment
from actionrec.recognizer.request import Request
from actionrec.recognizer.verdict import Verdict

FILE_BATCH, CROWD_BATCH, STREAM_BATCH = 128, 32, 1  # key frames that are judged at once
GONE_SECONDS = 4.0  # no tracker waits this long for someone, so their record can be closed
Watcher = Callable[[KeyFrame, Array], None]  # sees each key frame with its row, which may be empty


class Reading:
    """One pass over an input. Iterate for its segments and people as they close, or `finish` it."""

    def __init__(
        self,
        path: str,
        request: Request,
        *,
        here: Path | None = None,
        threads: bool = True,
        watch: Watcher | None = None,
    ) -> None:
        self._path, self._request, self._threads, self._watch = path, request, threads, watch
        self._file = path if path == STDIN or here is None else here / path
        self._judges: dict[int, Judge] = {}
        self._seen_at: dict[int, float] = {}
        self._closed: deque[Segment | Person] = deque()
        self._main: tuple[float, Person] = (-1, Person())  # with their prominence
        self._damage: str | None = None
        self._others, self._seconds = False, 0.0
        self.assumed_fps: float | None = None  # known before the first segment
        self.rate, self.last_frame = 0.0, 0  # the number of the latest key frame

    def __iter__(self) -> Iterator[Segment | Person]:
        request, model = self._request, self._request.model
        if is_folder(self._file) and not numbered_frames(self._file):
            raise MediaError("a folder with no videos or images in it")
        with failing_alone(), request.open(self._file, threads=self._threads) as source:
            self.assumed_fps, self.rate = source.assumed_fps, source.rate
            keys, measure = KeyFrames(source, model.settings, everyone=request.everyone, watchful=True), None
            for key in keys:
                if measure is None:  # a cue of no weight is skipped, unless its joints are wanted
                    joints = [CUES["body"]] if request.count else []
                    measure = Measurer(model.settings, model.cues(key.moving) + joints)
                self._add(key, measure(key))
                yield from self._drained()
        self._damage, self._others, self._seconds = (
            source.damage,
            keys.others,
            max(source.end - request.start, 0),
        )
        for track in list(self._judges):
            self._close(track, source.end)
        yield from self._drained()

    def finish(self, on_closed: Callable[[Segment | Person], None] | None = None) -> Prediction:
        """Read it all. Segments and people go to `on_closed` as they close, or else into the prediction."""
        closed: list[Segment | Person] = []
        try:
            for record in self:
                (on_closed or closed.append)(record)
        except MediaError as error:
            return Prediction(path=self._path, error=str(error))
        closed.sort(key=lambda record: (record.track or 0, record.start))
        main = self._main[1]
        return Prediction(
            main.label,
            main.confidence,
            main.scores,
            self._path,
            [record for record in closed if isinstance(record, Segment)],
            self._damage,
            assumed_fps=self.assumed_fps,
            box=main.box,
            repetitions=main.repetitions,
            people=[record for record in closed if isinstance(record, Person)],
            others=self._others,
            seconds=self._seconds,
            reason=main.reason,
        )

    def _add(self, key: KeyFrame, row: Array) -> None:
        request, time = self._request, key.frame.time
        self.last_frame = key.frame.index
        if self._watch:
            self._watch(key, row)
        # Without `everyone`, whoever is followed at each moment counts as one person.
        track = key.track if request.everyone else 1
        if track != NOBODY:
            if track not in self._judges:
                batch = (
                    STREAM_BATCH
                    if self._path == STDIN or request.live
                    else CROWD_BATCH
                    if request.everyone
                    else FILE_BATCH
                )
                head, named = request.model.head_for(key.moving), track if request.everyone else None
                self._judges[track] = Judge(head, request, self._closed.append, track=named, batch=batch)
            self._judges[track].add(time, row)
            self._seen_at[track] = time
        period = request.model.settings.period
        for other, seen_at in list(self._seen_at.items()):
            if time - seen_at > max(GONE_SECONDS, 2 * period):
                self._close(other, time)
            elif time - seen_at > 1.5 * period:
                self._judges[other].add(time - period, np.empty(0, row_type(request.model.settings)))

    def _close(self, track: int, end: float) -> None:
        judge, seen_at = self._judges.pop(track), self._seen_at.pop(track)
        period = self._request.model.settings.period
        end = min(end, seen_at + period) if self._request.everyone else end
        judge.close(end)
        verdict: Verdict = judge.whole.tally.verdict(allowance=self._request.allowance)
        if verdict.label is None or judge.first is None:
            return
        span = judge.first, max(min(end, judge.last + period), judge.first)
        found = Person(
            verdict.label,
            verdict.confidence,
            verdict.scores,
            track,
            *span,
            judge.whole.box,
            judge.whole.repetitions,
            reason=verdict.reason,
        )
        if judge.whole.prominence > self._main[0]:
            self._main = judge.whole.prominence, found
        if self._request.everyone:
            self._closed.append(found)

    def _drained(self) -> Iterator[Segment | Person]:
        while self._closed:
            if self._request.admits(record := self._closed.popleft()):
                yield record
