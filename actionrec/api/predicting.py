"""From a model and footage to answers."""

import math
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from actionrec import marks
from actionrec.api.arguments import as_list, as_model
from actionrec.datasets.folders import expand
from actionrec.features.parallel import run_all
from actionrec.files import PathLike, check_output
from actionrec.media.kinds import STDIN
from actionrec.recognizer.model import Model
from actionrec.recognizer.prediction import Reading
from actionrec.recognizer.records import Person, Prediction, Segment
from actionrec.recognizer.request import Request
from actionrec.report.outputs import Outputs

if TYPE_CHECKING:
    from actionrec.recognizer.explanation import Explanation


class Batch:
    """What `predict` is asked, checked before any work starts. Iterate for the predictions, in order."""

    def __init__(
        self,
        inputs: PathLike | Iterable[PathLike],
        model: Model | PathLike | None = None,
        *,
        start: float = 0,
        end: float = math.inf,
        fps: float | None = None,
        segments: bool = False,
        closed_set: bool = False,
        everyone: bool = False,
        count: bool = False,
        live: bool = False,
        only: Sequence[str] = (),
        min_confidence: float = 0,
        annotate: PathLike | None = None,
        subtitles: PathLike | None = None,
        tracks: PathLike | None = None,
        cut: PathLike | None = None,
        force: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.paths = expand(as_list(inputs))
        self.request = Request(
            as_model(model),
            start,
            end,
            segments or live or subtitles is not None or cut is not None,
            closed_set,
            fps,
            everyone or tracks is not None,
            count,
            live,
            (only,) if isinstance(only, str) else tuple(only),
            min_confidence,
        )
        self._outputs = Outputs(
            self.paths, annotate=annotate, subtitles=subtitles, tracks=tracks, cut=cut, force=force
        )
        self._jobs, self._scheduler = jobs, scheduler
        if live and len(self.paths) > 1:
            raise ValueError("live answers take one input")
        self.request.prepare(self.paths, fetch=False)
        self._outputs.prepare()
        if not scheduler:  # a cluster's workers fetch their own weights
            self.request.prepare(self.paths)

    def __iter__(self) -> Generator[Prediction, None, None]:
        work = partial(
            self._outputs.predict, request=self.request, here=Path.cwd(), threads=len(self.paths) == 1
        )
        if STDIN in self.paths:  # only this process has it
            return (work(path) for path in self.paths)
        return run_all(work, self.paths, _lost, jobs=self._jobs, scheduler=self._scheduler)

    def follow(self, on_closed: Callable[[Segment | Person, Reading], None]) -> Prediction:
        """Read the first input here, handing over its segments and people as they close."""
        return self._outputs.predict(
            self.paths[0], request=self.request, here=Path.cwd(), on_closed=on_closed
        )


def predict(
    inputs: PathLike | Iterable[PathLike], model: Model | PathLike | None = None, **options: Any
) -> list[Prediction]:
    """A prediction for each video or image, folders included. A file that fails has an `error`.

    The options are those of `Batch`. `only` and `min_confidence` leave out the segments or people that
    they don't admit, or where neither is asked for, the predictions.
    """
    batch = Batch(inputs, model, **options)
    return [prediction for prediction in batch if batch.request.keeps(prediction)]


def segments(path: PathLike, model: Model | PathLike | None = None, **options: Any) -> Iterator[Segment]:
    """Each stretch of one action in a video, or in standard input ('-'), as soon as it closes.

    The options are those of `Batch` that write nothing.
    """
    request = Batch([path], model, segments=True, **options).request
    return (record for record in Reading(os.fspath(path), request) if isinstance(record, Segment))


def explain(
    path: PathLike,
    model: Model | PathLike | None = None,
    *,
    start: float = 0,
    end: float = math.inf,
    fps: float | None = None,
    track: int | None = None,
    output: PathLike | None = None,
    force: bool = False,
) -> "Explanation":
    """Why the best action beat the next best, for the main person or for a `track`. `output` is a picture."""
    from actionrec.recognizer.explanation import explain_input

    request = replace(Request(as_model(model), start, end, fps=fps), everyone=track is not None)
    if output is not None:
        if path == STDIN:
            raise ValueError("a picture needs a file, not standard input")
        check_output(output, marks.EXPLANATION, [path], force=force)
    request.prepare([os.fspath(path)])
    explanation = explain_input(os.fspath(path), request, track)
    if output is not None:
        from actionrec.report.evidence import write_evidence

        write_evidence(explanation, request, output, force=force)
    return explanation


def _lost(path: str, cause: str) -> Prediction:
    return Prediction(path=path, error=cause)
