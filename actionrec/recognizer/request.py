"""What is asked of each input."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from actionrec.datasets.clip import UNKNOWN
from actionrec.errors import DataError
from actionrec.features.keyframes import prepare
from actionrec.features.rows import row_type
from actionrec.features.timing import check_rate
from actionrec.files import PathLike
from actionrec.media.kinds import IMAGE_SUFFIXES
from actionrec.media.source import Source
from actionrec.recognizer.model import Model
from actionrec.recognizer.records import Prediction, Segment
from actionrec.recognizer.verdict import Verdict


@dataclass(frozen=True)
class Request:
    model: Model
    start: float = 0
    end: float = math.inf
    segments: bool = False
    closed_set: bool = False
    fps: float | None = None  # replaces the input's own timing
    everyone: bool = False
    count: bool = False  # repetitions
    live: bool = False  # answer as soon as an action begins, on less evidence
    only: tuple[str, ...] = ()  # the labels of the records that are wanted, if not all
    min_confidence: float = 0

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end:
            raise ValueError("start must be 0 or more, and end must be after it")
        check_rate(self.fps)
        if not 0 <= self.min_confidence <= 1:
            raise ValueError("the least confidence must be from 0 to 1")
        if foreign := [label for label in self.only if label not in (*self.model.labels, UNKNOWN)]:
            raise ValueError(
                f"the model has no action {foreign[0]!r}; it knows {', '.join(self.model.labels)}"
            )

    @property
    def in_parts(self) -> bool:
        """Whether an input's records are its segments or people, and not its one verdict."""
        return self.segments or self.everyone

    @property
    def filters_parts(self) -> bool:
        return self.in_parts and bool(self.only or self.min_confidence)

    def admits(self, record: Verdict | Segment) -> bool:
        return (not self.only or record.label in self.only) and record.confidence >= self.min_confidence

    def keeps(self, prediction: Prediction) -> bool:
        return bool(prediction.error) or self.in_parts or self.admits(prediction)

    @property
    def allowance(self) -> float:
        return math.inf if self.closed_set else 0

    def prepare(self, paths: Sequence[str], *, fetch: bool = True) -> None:
        """Check that the model can do what is asked, and `fetch` the weights for such inputs."""
        model = self.model
        if self.count and "joints" not in (row_type(model.settings).names or ()):
            raise DataError(
                f"counting needs joints, which a model of {model.settings.features} features doesn't see; "
                "extract and train with --features full or body"
            )
        kinds = {PurePath(path).suffix.lower() not in IMAGE_SUFFIXES for path in paths}
        prepare(
            model.settings,
            [cue for moving in kinds for cue in model.cues(moving)],
            everyone=self.everyone,
            fetch=fetch,
        )

    def open(self, path: PathLike, *, threads: bool = True) -> Source:
        return Source(path, start=self.start, end=self.end, fps=self.fps, threads=threads)
