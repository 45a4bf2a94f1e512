"""From labelled clips to a feature table, doing only what an earlier run hasn't."""

import logging
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from actionrec import marks
from actionrec.datasets.clip import Clip
from actionrec.errors import DataError, FormatError, MediaError
from actionrec.features.choosing import chosen_rows, is_chosen
from actionrec.features.export import as_exported, videos_in_export
from actionrec.features.journal import Finished, Journal
from actionrec.features.keyframes import KeyFrames, prepare
from actionrec.features.memory import failing_alone
from actionrec.features.parallel import run_all
from actionrec.features.rows import as_rows, row_type
from actionrec.features.stamps import content_digest, stamp_of
from actionrec.features.table import ClipFeatures, FeatureTable
from actionrec.features.tablefile import (
    kind_of_table,
    load_features,
    save_features,
)
from actionrec.features.timing import assumed_rate
from actionrec.files import PathLike, check_output
from actionrec.media.frame import ASSUMED_FPS
from actionrec.media.source import Source
from actionrec.settings import NOMINAL_RATE, FeatureSettings
from actionrec.text import counted

log = logging.getLogger(__name__)
Progress = Callable[[Iterator[Any], int], Iterable[Any]]  # wraps results, given how many there will be


def unseen(results: Iterator[Any], total: int) -> Iterable[Any]:
    return results


def extract_clips(
    clips: Sequence[Clip],
    settings: FeatureSettings,
    output: PathLike | None = None,
    *,
    fps: float | None = None,
    force: bool = False,
    descriptors: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = unseen,
) -> FeatureTable:
    """Extract every clip. With an `output`, write it, and reuse what it and its journal already hold."""
    here = Path.cwd()  # a cluster's workers have their own
    stamps = [stamp_of(clip, settings, fps) for clip in clips]
    work = partial(_extract_one, settings=settings, fps=fps, here=here, threads=len(clips) == 1)
    journal, finished, errors = None, {}, {}
    with ExitStack() as cleanup:
        if output is not None:
            check_output(output, kind_of_table(output), (clip.path for clip in clips), force=force)
            journal = cleanup.enter_context(Journal(output))
            finished = _finished_in(output, clips) | journal.earlier
        to_do = [(clip, stamp) for clip, stamp in zip(clips, stamps, strict=True) if stamp not in finished]
        if len(to_do) < len(clips):
            log.info("reusing %s from an earlier run", counted(len(clips) - len(to_do), "unchanged clip"))
        if to_do:  # a cluster's workers fetch their own weights
            prepare(settings, everyone=any(is_chosen(clip) for clip, _ in to_do), fetch=not scheduler)
        results = run_all(
            work,
            [c for c, _ in to_do],
            lambda _, cause: cause,
            jobs=jobs,
            scheduler=scheduler,
            isolated=len(clips) > 1,  # the one clip left may be the one that killed its worker
        )
        cleanup.callback(results.close)
        for result, (clip, stamp) in zip(progress(results, len(to_do)), to_do, strict=True):
            if isinstance(result, str):
                errors[clip] = result
                log.error("%s: %s", clip.name, result)
                continue
            finished[stamp] = result
            if journal:
                journal.add(stamp, result)
            log.debug("%s: done", clip.name)
        if len(errors) == len(clips):
            raise DataError("no clip could be read, so nothing was written")
        entries = [
            _entry(clip, stamp, errors.get(clip) or finished[stamp], settings, fps)
            for clip, stamp in zip(clips, stamps, strict=True)
        ]
        _tell_warnings(entries)
        table = FeatureTable(settings, entries)
        if output is not None:
            save_features(table, output, force=force, descriptors=descriptors)
    return table


def _extract_one(
    clip: Clip, *, settings: FeatureSettings, fps: float | None, here: Path, threads: bool
) -> Finished | str:
    """The clip's rows, or why there are none."""
    path, end = here / clip.path, clip.end or math.inf
    try:
        with failing_alone():
            if is_chosen(clip):
                rows, source = chosen_rows(path, clip, settings, fps)
            else:
                with Source(path, start=clip.start, end=end, fps=fps, threads=threads) as source:
                    rows = as_rows(KeyFrames(source, settings), settings)
        content = content_digest(path)
    except MediaError as error:
        return str(error)
    except OSError as error:  # the file has gone since it was opened
        return error.strerror or str(error)
    if clip.ranges and source.end:
        if abs(source.rate - NOMINAL_RATE) > 0.5:
            return f"it has {source.rate:g} frames a second, but KTH's listed ranges are for {NOMINAL_RATE}"
        first, last = np.array(clip.ranges).T - 1
        inside = (first <= rows["frame"][:, None]) & (rows["frame"][:, None] <= last)
        rows["sequence"] = inside.argmax(axis=1)
        rows = rows[inside.any(axis=1)]
    warnings = source.damage, assumed_rate(source.assumed_fps)
    return rows.tobytes(), content, "; ".join(filter(None, warnings)) or None


def _entry(
    clip: Clip, stamp: str, result: Finished | str, settings: FeatureSettings, fps: float | None
) -> ClipFeatures:
    if isinstance(result, str):
        return ClipFeatures(clip, np.empty(0, row_type(settings)), error=result)
    data, content, warning = result
    entry = ClipFeatures(clip, np.frombuffer(data, row_type(settings)), content, stamp, None, warning, fps)
    if not entry.rows["track"].any():
        log.warning(
            "%s: nobody was found%s", clip.name, ", so it is known by its scene alone" if data else ""
        )
    return entry


def _tell_warnings(entries: Sequence[ClipFeatures]) -> None:
    """Every frame folder of a data set lacks timing, which is said once. Damage is said of each clip."""
    untimed = [entry for entry in entries if entry.warning == assumed_rate(ASSUMED_FPS)]
    for entry in entries:
        if entry.warning and entry.warning != assumed_rate(ASSUMED_FPS):
            log.warning("%s: %s", entry.clip.name, entry.warning)
    if untimed:
        more = f" (and {counted(len(untimed) - 1, 'more clip')})" if untimed[1:] else ""
        log.warning("%s%s: %s", untimed[0].clip.name, more, untimed[0].warning)


def _finished_in(output: PathLike, clips: Sequence[Clip]) -> dict[str, Finished]:
    """What the table at `output` holds, by stamp. Warns of its clips that are not among `clips`."""
    earlier: list[ClipFeatures] = []
    with suppress(FormatError):
        earlier = load_features(output).clips
    wanted = {_identity(clip) for clip in clips}
    dropped = [e.clip.name for e in earlier if not e.error and _identity(e.clip) not in wanted]
    if marks.EXPORT.matches(marks.read_ends(output)):  # which names files, but not their parts
        videos = {os.path.realpath(as_exported(clip.path)) for clip in clips}
        dropped = [v for v in sorted(videos_in_export(output)) if os.path.realpath(v) not in videos]
    if dropped:
        log.warning(
            "%s holds %s that the new table will lack, such as %s; to keep clips, name them all in one run",
            output,
            counted(len(dropped), "clip"),
            dropped[0],
        )
    return {e.stamp: (e.rows.tobytes(), e.content, e.warning) for e in earlier if e.stamp}


def _identity(clip: Clip) -> tuple[str, float, float | None]:
    return os.path.realpath(clip.path), clip.start, clip.end
