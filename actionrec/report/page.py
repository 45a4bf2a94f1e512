"""An evaluation as one self-contained HTML page."""

import base64
from dataclasses import replace
from functools import cache
from pathlib import PureWindowsPath

import cv2
import jinja2
import numpy as np

from actionrec import __version__, marks
from actionrec.datasets.clip import Clip
from actionrec.errors import MediaError
from actionrec.evaluation.metrics import reliability
from actionrec.evaluation.results import Evaluation
from actionrec.features.table import ClipFeatures
from actionrec.files import PathLike, atomic_write
from actionrec.media.source import Source
from actionrec.text import printable

MOST_MISREAD = 48  # shown for each model


def write_report(evaluation: Evaluation, path: PathLike, *, force: bool = False) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("actionrec.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = lambda share: "–" if share is None else f"{share:.1%}"
    page = environment.get_template("page.html.jinja").render(
        evaluation=evaluation,
        reliability=reliability,
        thumbnail=cache(_thumbnail),
        short_name=_short_name,
        most_misread=MOST_MISREAD,
        version=__version__,
    )
    with atomic_write(path, marks.REPORT, force=force) as file:
        file.write(page.encode())


def _short_name(clip: Clip) -> str:
    """The file and its folder alone: reports get shared, and whole paths tell of the user's machine."""
    path = PureWindowsPath(clip.path)  # which knows both kinds of slash
    return replace(clip, path="/".join(filter(None, [path.parent.name, path.name]))).name


def _thumbnail(entry: ClipFeatures) -> str | None:
    """A middle key frame with its box, as a data URL; None if the file is no longer there."""
    whole = entry.found[entry.found["weight"] == entry.found["weight"].max(initial=0)]
    row = whole[len(whole) // 2] if len(whole) else None
    try:
        with Source(
            entry.clip.path, start=entry.clip.start if row is None else row["time"], fps=entry.fps
        ) as source:
            _, rgb = next(source.pictures())
    except (MediaError, StopIteration):
        return None
    size = np.maximum(np.array(rgb.shape[1::-1]) * 200 // max(rgb.shape[:2]), 1)
    small = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), size.tolist(), interpolation=cv2.INTER_AREA)
    if row is not None:
        cv2.rectangle(small, (row["box"].clip(-1, 2) * np.tile(size, 2)).astype(int).tolist(), (0, 255, 0))
    return "data:image/jpeg;base64," + base64.b64encode(cv2.imencode(".jpg", small)[1].tobytes()).decode()
