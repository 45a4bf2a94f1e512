"""Printing a batch's predictions as they come, with what must be said of each input."""

from contextlib import closing

from actionrec.api.predicting import Batch
from actionrec.cli.console import log, out, progress
from actionrec.features.timing import warn_about
from actionrec.recognizer.prediction import Reading
from actionrec.recognizer.records import Person, Prediction, Segment
from actionrec.recognizer.totals import Totals
from actionrec.report.lines import Lines, TotalLines


class Printer:
    def __init__(self, batch: Batch, style: str | None, model: str, *, summary: bool) -> None:
        """Without a `style`, only messages are printed."""
        self.failures = 0
        self._batch, self._request, self._style = batch, batch.request, style
        self._lines = Lines(style or "text", batch.request, model)
        self._total_lines = TotalLines(style or "text", model) if summary else None
        self._own, self._all, self._records = Totals(), Totals(), 0

    def run(self, *, in_workers: bool) -> None:
        request, paths = self._request, self._batch.paths
        self._print((self._total_lines or self._lines).header())
        # WebVTT's cues must be in order of their starts, which several people's segments don't close in.
        if (
            len(paths) == 1
            and request.segments
            and not in_workers
            and not (request.everyone and self._style == "vtt")
        ):

            def show(record: Segment | Person, reading: Reading) -> None:
                self._record(paths[0], record, reading.assumed_fps)

            self._finish(self._batch.follow(show))
        else:
            with closing(iter(self._batch)) as predictions:
                for prediction in progress(predictions, len(paths)):
                    self._finish(prediction)
        for line in self._total_lines.lines(None, self._all) if self._total_lines else ():
            self._print(line)

    def tell_written(self, outputs: list[str | None]) -> None:
        if self.failures < len(self._batch.paths):
            for output in filter(None, outputs):
                log.info("wrote %s", output)

    def _record(self, path: str, record: Segment | Person, assumed_fps: float | None) -> None:
        if isinstance(record, Segment) != self._request.segments:
            return
        self._records += 1
        if self._total_lines and isinstance(record, Segment):
            self._own.add(record)
        else:
            self._print(self._lines.record(path, record, assumed_fps))

    def _finish(self, prediction: Prediction) -> None:
        request, path = self._request, prediction.path
        segments = (
            sorted(prediction.segments, key=lambda s: s.start)
            if self._style == "vtt"
            else prediction.segments
        )
        records: list[Segment | Person] = [*segments, *prediction.people]
        for record in records:
            self._record(path, record, prediction.assumed_fps)
        self._tell(prediction)
        if self._total_lines:
            self._own.scanned = prediction.seconds
            if not prediction.error:  # what was read before a failure has no scanned time to be a share of
                self._all.include(self._own)
            for line in self._total_lines.lines(path, self._own, prediction):
                self._print(line)
        elif prediction.error or (
            request.keeps(prediction) and not self._records and not request.filters_parts
        ):
            self._print(self._lines.record(path, prediction, prediction.assumed_fps))
        self._own, self._records = Totals(), 0

    def _tell(self, prediction: Prediction) -> None:
        request, path = self._request, prediction.path
        warn_about(path, prediction.warning, prediction.assumed_fps)
        if prediction.error:
            self.failures += 1
            log.error("%s: %s", path, prediction.error)
        elif request.in_parts and prediction.label is None and not self._records:
            log.info("%s: nobody was found", path)
        elif prediction.reason and not request.in_parts and len(self._batch.paths) == 1:
            log.info("%s: unknown, as %s", path, prediction.reason)
        if prediction.others and request.everyone:
            from actionrec.people.crowd import MOST_PEOPLE

            log.warning("%s: it shows more than %d people at once; the largest were kept", path, MOST_PEOPLE)
        elif prediction.others:
            log.info("%s: there are other people too; --everyone answers for each", path)

    def _print(self, line: str | None) -> None:
        if self._style:
            out(line)
