"""Verdicts and timelines for files."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from actionrec.datasets.folders import is_folder
from actionrec.errors import MediaError
from actionrec.features.keyframes import key_frames
from actionrec.features.memory import failing_alone
from actionrec.features.parallel import run_all
from actionrec.features.timing import check_rate
from actionrec.files import PathLike
from actionrec.media.kinds import STDIN, numbered_frames
from actionrec.media.source import Source
from actionrec.recognizer.judging import Moment, Tally, judge
from actionrec.recognizer.model import Model, Verdict
from actionrec.recognizer.timeline import Segment, segment


@dataclass(frozen=True)
class Prediction(Verdict):
    path: str = ""  # as given
    segments: list[Segment] = field(default_factory=list)  # if they were asked for
    warning: str | None = None  # the file is damaged, and this is what could be read
    error: str | None = None  # the file couldn't be read
    assumed_fps: float | None = None  # the file has no timing, and was read at this rate


@dataclass(frozen=True)
class Request:
    """What is asked of each input."""

    model: Model
    start: float = 0
    end: float = math.inf
    segments: bool = False
    closed_set: bool = False
    fps: float | None = None  # replaces the input's own timing

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end:
            raise ValueError("start must be 0 or more, and end must be after it")
        check_rate(self.fps)

    def open(self, path: PathLike, *, threads: bool = True) -> Source:
        return Source(path, start=self.start, end=self.end, fps=self.fps, threads=threads)

    @property
    def allowance(self) -> float:
        return math.inf if self.closed_set else 0


class Reading:
    """One pass over an input. Iterate for its segments as they close, or `finish` it."""

    def __init__(
        self,
        path: str,
        request: Request,
        *,
        here: Path | None = None,
        threads: bool = True,
        keep_moments: bool = False,
    ) -> None:
        self._path, self._request, self._threads = path, request, threads
        self._file = path if path == STDIN or here is None else here / path
        self._tally = Tally(request.model)
        self._damage: str | None = None
        self._keep_moments = keep_moments
        self.moments: list[Moment] = []
        self.assumed_fps: float | None = None  # known before the first segment

    def __iter__(self) -> Iterator[Segment]:
        request = self._request
        if is_folder(self._file) and not numbered_frames(self._file):
            raise MediaError("a folder with no videos or images in it")
        with failing_alone(), request.open(self._file, threads=self._threads) as source:
            self.assumed_fps = source.assumed_fps
            keys = key_frames(source, request.model.settings)
            moments = self._tallied(judge(keys, request.model, batch=2 if self._path == STDIN else 128))
            if request.segments:
                yield from segment(moments, request.model, lambda: source.end, allowance=request.allowance)
            for _ in moments:
                pass
        self._damage = source.damage

    def _tallied(self, moments: Iterator[Moment]) -> Iterator[Moment]:
        for moment in moments:
            self._tally.add(moment)
            if self._keep_moments:
                self.moments.append(moment)
            yield moment

    def finish(self, on_segment: Callable[[Segment], None] | None = None) -> Prediction:
        """Read it all. Segments go to `on_segment` as they close, or else into the prediction."""
        segments: list[Segment] = []
        try:
            for closed in self:
                (on_segment or segments.append)(closed)
        except MediaError as error:
            return Prediction(path=self._path, error=str(error))
        verdict = self._tally.verdict(allowance=self._request.allowance)
        return Prediction(
            verdict.label,
            verdict.confidence,
            verdict.scores,
            self._path,
            segments,
            self._damage,
            assumed_fps=self.assumed_fps,
        )


def predict_all(
    paths: Sequence[str], request: Request, *, jobs: int | None = None, scheduler: str | None = None
) -> Generator[Prediction, None, None]:
    """A prediction for each file, in order."""
    work = partial(_predict_one, request=request, here=Path.cwd(), threads=len(paths) == 1)
    if STDIN in paths:  # only this process has it
        return (work(path) for path in paths)
    return run_all(
        work, paths, lambda path, cause: Prediction(path=path, error=cause), jobs=jobs, scheduler=scheduler
    )


def _predict_one(path: str, *, request: Request, here: Path, threads: bool) -> Prediction:
    return Reading(path, request, here=here, threads=threads).finish()
