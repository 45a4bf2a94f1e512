"""The files that a prediction can write beside its records: where each goes, and writing it."""

import json
import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path, PurePath
from typing import IO

from actionrec import marks
from actionrec.arrays import Array
from actionrec.errors import MediaError, OutputError
from actionrec.files import PathLike, atomic_write, check_output, make_folder
from actionrec.media.kinds import HEAD_BYTES, STDIN, is_image, open_input
from actionrec.people.keyframe import KeyFrame
from actionrec.recognizer.prediction import Reading
from actionrec.recognizer.records import Person, Prediction, Segment
from actionrec.recognizer.request import Request
from actionrec.report import mot
from actionrec.report.lines import Lines
from actionrec.report.trail import Trail


class Outputs:
    """Each is one file for one input, or a folder that gets a file for each."""

    def __init__(
        self,
        paths: Sequence[str],
        *,
        annotate: PathLike | None,
        subtitles: PathLike | None,
        tracks: PathLike | None,
        cut: PathLike | None,
        force: bool,
    ) -> None:
        if STDIN in paths and (annotate is not None or cut is not None):
            raise ValueError("annotating and cutting need a file, not standard input")
        self._force, self._cut = force, cut
        self._folders: list[PathLike] = [] if cut is None else [cut]
        self._stems: dict[str, str] = {}
        if any(output is not None for output in (annotate, subtitles, tracks, cut)):
            from actionrec.datasets.naming import distinct_stems

            self._stems = distinct_stems(paths)
        self._annotated = self._place(annotate, (".mp4", ".jpg", ".jpeg", ".png"))
        self._subtitles = self._place(subtitles, (".vtt",))
        self._tracks = self._place(tracks, (".txt", ".csv"))

    def prepare(self) -> None:
        """Make the folders, and check that every file may be written."""
        for folder in self._folders:
            make_folder(folder)
        if self._cut is not None:
            check_output(Path(self._cut, ".probe"))
        inputs = {os.path.realpath(path) for path in self._stems}
        kinds = {
            marks.ANNOTATED: self._annotated,
            marks.SUBTITLES: self._subtitles,
            marks.TRACKS: self._tracks,
        }
        for kind, places in kinds.items():
            for path, place in places.items():
                clashing = inputs & {os.path.realpath(place)} | {path}
                check_output(place, kind.of(path), clashing, force=self._force)

    def _place(self, output: PathLike | None, suffixes: tuple[str, ...]) -> dict[str, Path]:
        """The first suffix is that of a video's output in a folder."""
        if output is None:
            return {}
        name, places = os.fspath(output), {}
        if name.endswith(("/", os.sep)) or Path(name).is_dir() or not PurePath(name).suffix:
            self._folders.append(name)
            for path, stem in self._stems.items():
                places[path] = Path(
                    name, stem + (".jpg" if ".jpg" in suffixes and _is_still(path) else suffixes[0])
                )
        elif len(self._stems) > 1:
            raise ValueError(f"{name} is one file, but there are {len(self._stems)} inputs; give a folder")
        elif name.lower().endswith(suffixes):
            places = dict.fromkeys(self._stems, Path(name))
        else:
            raise ValueError(f"the name {name} must end in {' or '.join(suffixes)}, or be a folder's")
        return places

    def predict(
        self,
        path: str,
        *,
        request: Request,
        here: Path,
        threads: bool = True,
        on_closed: Callable[[Segment | Person, Reading], None] | None = None,
    ) -> Prediction:
        """Read one input and write its outputs. `here` is the caller's folder; a worker's may differ."""
        drawn = path in self._annotated
        needs_records = drawn or path in self._subtitles or self._cut is not None
        # A drawing shows when each person was there, whatever the records are to say.
        asked = (
            replace(request, segments=True, only=(), min_confidence=0)
            if drawn and not request.segments
            else request
        )
        trail, segments = Trail(), []
        with ExitStack() as stack:
            spool = stack.enter_context(tempfile.TemporaryFile("w+")) if path in self._tracks else None

            def watch(key: KeyFrame, row: Array) -> None:
                if drawn:
                    trail.add(key, request.everyone)
                if spool and key.track:
                    print(
                        json.dumps([key.frame.index, key.track, key.box_in_pixels, key.presence]), file=spool
                    )

            def pass_on(record: Segment | Person) -> None:
                assert on_closed
                if isinstance(record, Segment) and needs_records and not record.ongoing:
                    segments.append(record)
                on_closed(record, reading)

            reading = Reading(path, asked, here=here, threads=threads, watch=watch)
            prediction = reading.finish(pass_on if on_closed and asked is request else None)
            if prediction.error:
                return prediction
            segments += [segment for segment in prediction.segments if not segment.ongoing]
            home = Path() if here == Path.cwd() else here  # so that messages name outputs as they were given
            try:
                if spool:
                    self._write_tracks(home / self._tracks[path], spool, reading, request, prediction)
                if drawn:
                    from actionrec.report.annotate import as_verdicts, write_annotated

                    verdicts = filter(request.admits, as_verdicts(prediction))
                    shown = segments if asked is request else list(verdicts)
                    write_annotated(
                        here / path, request, trail, shown, home / self._annotated[path], force=self._force
                    )
                self._write_segments(path, here / path, home, request, segments)
            except (MediaError, OutputError) as error:
                return Prediction(path=path, error=str(error))
        if asked is request:
            return prediction
        return replace(prediction, segments=[], people=[p for p in prediction.people if request.admits(p)])

    def _write_tracks(
        self, place: Path, spool: IO[str], reading: Reading, request: Request, prediction: Prediction
    ) -> None:
        spool.seek(0)
        samples = (mot.Sample(*json.loads(line)) for line in spool)
        step = request.model.settings.period * reading.rate
        frames = max(round((request.start + prediction.seconds) * reading.rate), reading.last_frame + 1)
        with atomic_write(place, marks.TRACKS, force=self._force) as file:
            file.writelines(f"{line}\n".encode() for line in mot.lines(samples, step, reading.rate, frames))

    def _write_segments(
        self, path: str, file: Path, home: Path, request: Request, segments: list[Segment]
    ) -> None:
        if path in self._subtitles:
            lines, kind = Lines("vtt", request), marks.SUBTITLES.of(path)
            cues = [lines.record(path, segment) for segment in sorted(segments, key=lambda s: s.start)]
            with atomic_write(home / self._subtitles[path], kind, force=self._force) as vtt:
                vtt.write(
                    "\n".join([f"{lines.header()}\n\nNOTE {kind.mark}", *filter(None, cues), ""]).encode()
                )
        if self._cut is not None and not _is_still(file):
            from actionrec.datasets.naming import cut_path
            from actionrec.media.cutting import Cut, cut_video

            cuts = [
                Cut(
                    cut_path(home / self._cut, s.label, self._stems[path], s.start, s.track),
                    s.start,
                    s.end,
                    s.extent if s.track else None,
                )
                for s in segments
                if s.end > s.start
            ]
            cut_video(file, cuts, fps=request.fps, force=self._force)


def _is_still(path: PathLike) -> bool:
    """By content, as a PNG or WebP may be animated."""
    try:
        with open_input(path) as file:
            return is_image(file, file.read(HEAD_BYTES), path)
    except MediaError:  # a folder of frames, or a failure that reading will report
        return False
