"""From labelled clips to a feature table, doing only what an earlier run hasn't."""

import hashlib
import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from actionrec import __version__
from actionrec.datasets.clip import Clip
from actionrec.errors import DataError, FormatError, MediaError
from actionrec.features.journal import Finished, Journal
from actionrec.features.keyframes import key_frames
from actionrec.features.parallel import run_all
from actionrec.features.rows import as_rows, row_type
from actionrec.features.table import ClipFeatures, FeatureTable
from actionrec.features.tablefile import FORMAT_VERSION, load_features, save_features
from actionrec.files import PathLike, check_output
from actionrec.media.source import Source
from actionrec.settings import NOMINAL_RATE, FeatureSettings
from actionrec.text import counted

log = logging.getLogger(__name__)
Progress = Callable[[Iterator[Any], int], Iterable[Any]]  # wraps results, given how many there will be


def extract_clips(
    clips: Sequence[Clip],
    settings: FeatureSettings,
    output: PathLike | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda results, total: results,
) -> FeatureTable:
    """Extract every clip. With an `output`, write it, and reuse what it and its journal already hold."""
    here = Path.cwd()  # a cluster's workers have their own
    stamps = [_stamp(clip, settings) for clip in clips]
    journal, finished = None, {}
    if output is not None:
        check_output(output, (clip.path for clip in clips))
        journal = Journal(output)
        finished = _finished_in(output) | journal.read()
    to_do = [(clip, stamp) for clip, stamp in zip(clips, stamps, strict=True) if stamp not in finished]
    if len(to_do) < len(clips):
        log.info("reusing %s from an earlier run", counted(len(clips) - len(to_do), "unchanged clip"))
    work = partial(_extract_one, settings=settings, here=here, threads=len(clips) == 1)
    errors = {}
    try:
        with closing(run_all(work, [clip for clip, _ in to_do], jobs=jobs, scheduler=scheduler)) as results:
            for result, (clip, stamp) in zip(progress(results, len(to_do)), to_do, strict=True):
                if isinstance(result, str):
                    errors[clip] = result
                    log.error("%s: %s", clip.name, result)
                    continue
                log.debug("%s: done", clip.name)
                finished[stamp] = result
                if journal:
                    journal.add(stamp, result)
    finally:
        if journal:
            journal.close() if finished else journal.remove()
    if len(errors) == len(clips):
        raise DataError("no clip could be read, so nothing was written")
    entries = [
        _entry(clip, stamp, errors.get(clip) or finished[stamp], settings)
        for clip, stamp in zip(clips, stamps, strict=True)
    ]
    table = FeatureTable(settings, entries)
    if journal and output is not None:
        save_features(table, output)
        journal.remove()
    return table


def _extract_one(clip: Clip, *, settings: FeatureSettings, here: Path, threads: bool) -> Finished | str:
    """The clip's rows, or why there are none."""
    try:
        with Source(here / clip.path, start=clip.start, end=clip.end or math.inf, threads=threads) as source:
            rows = as_rows(key_frames(source, settings), settings)
    except MediaError as error:
        return str(error)
    if clip.ranges and source.end:
        if abs(source.rate - NOMINAL_RATE) > 0.5:
            return f"it has {source.rate:g} frames a second, but KTH's listed ranges are for {NOMINAL_RATE}"
        first, last = np.array(clip.ranges).T - 1
        inside = (first <= rows["frame"][:, None]) & (rows["frame"][:, None] <= last)
        rows["sequence"] = inside.argmax(axis=1)
        rows = rows[inside.any(axis=1)]
    return rows.tobytes(), _digest(here / clip.path), source.damage


def _digest(path: Path) -> str:
    """Of the whole of a small file, and of sixteen spread samples of a large one."""
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for offset in range(0, size, max(2**15, size // 16)):
            file.seek(offset)
            digest.update(file.read(2**15))
    return digest.hexdigest()[:32]


def _entry(clip: Clip, stamp: str, result: Finished | str, settings: FeatureSettings) -> ClipFeatures:
    if isinstance(result, str):
        return ClipFeatures(clip, np.empty(0, row_type(settings)), error=result)
    data, content, damage = result
    if damage:
        log.warning("%s: %s", clip.name, damage)
    if not data:
        log.warning("%s: nobody was found", clip.name)
    return ClipFeatures(clip, np.frombuffer(data, row_type(settings)), content, stamp, warning=damage)


def _finished_in(output: PathLike) -> dict[str, Finished]:
    with suppress(FormatError):
        return {
            e.stamp: (e.rows.tobytes(), e.content, e.warning) for e in load_features(output).clips if e.stamp
        }
    return {}


def _stamp(clip: Clip, settings: FeatureSettings) -> str:
    path = Path(clip.path).absolute()
    file: tuple[int, ...] = ()
    with suppress(OSError):
        status = path.stat()
        file = status.st_size, status.st_mtime_ns, status.st_ctime_ns  # ctime can't be set back
    facts = __version__, FORMAT_VERSION, settings, str(path), file, clip.start, clip.end, clip.ranges
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]
