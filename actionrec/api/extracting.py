"""From clips to features."""

import math
import os
from collections.abc import Iterable, Sequence

from actionrec import marks
from actionrec.api.arguments import as_list
from actionrec.datasets.discovery import find_clips
from actionrec.features.extraction import Progress, extract_clips, unseen
from actionrec.features.keyframes import KeyFrames, prepare
from actionrec.features.table import FeatureTable
from actionrec.features.tablefile import is_csv, kind_of_table
from actionrec.features.timing import check_rate, warn_about
from actionrec.files import PathLike, check_output
from actionrec.media.source import Source
from actionrec.settings import FeatureSettings


def extract(
    paths: PathLike | Iterable[PathLike] = "data",
    output: PathLike | None = None,
    *,
    features: str = FeatureSettings.features,
    step: int = FeatureSettings.step,
    person: str | None = None,
    class_level: int | None = None,
    fps: float | None = None,
    descriptors: bool = False,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = unseen,
    **stages: int,
) -> FeatureTable:
    """Features of labelled folders, files or manifests. Files that fail are in the table's `failures`.

    `stages` are the published method's `blur`, `threshold`, `min_edge` and `closing`. `force` lets
    `output` replace a file that is not a table of ours. `progress` wraps the results, given their number.
    """
    check_rate(fps)
    if descriptors and not (output and is_csv(output)):
        raise ValueError("descriptors need an output whose name ends in .csv")
    given = as_list(paths)
    if output is not None:
        check_output(output, kind_of_table(output), given, force=force)
    return extract_clips(
        find_clips(given, person, class_level=class_level, fps=fps),
        FeatureSettings(features, step, **stages),
        output,
        fps=fps,
        force=force,
        descriptors=descriptors,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
    )


def inspect(
    path: PathLike,
    output: PathLike = "sheet.png",
    *,
    count: int = 6,
    frames: Sequence[int] = (),
    track: int | None = None,
    start: float = 0,
    end: float = math.inf,
    fps: float | None = None,
    force: bool = False,
    features: str = FeatureSettings.features,
    step: int = FeatureSettings.step,
    **stages: int,
) -> None:
    """Draw every stage for `count` key frames, or for those nearest the given `frames`."""
    from actionrec.report.stages import choose, write_sheet

    settings = FeatureSettings(features, step, **stages)
    check_output(output, marks.SHEET, [path], force=force)
    prepare(settings, everyone=track is not None)
    with Source(path, start=start, end=end, fps=fps) as source:
        keys = choose(KeyFrames(source, settings, everyone=track is not None), count, frames, track)
        write_sheet(keys, os.fspath(path), output, force=force)
    warn_about(os.fspath(path), source.damage, source.assumed_fps)
