"""The real data sets that the scripts measure on, and what the scripts share."""

import logging
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np

import actionrec
from actionrec.features.table import ClipFeatures, FeatureTable
from actionrec.media.source import Source
from actionrec.media.writer import write_video
from actionrec.recognizer.model import Model

SHARED = Path(os.environ.get("ACTIONREC_SHARED", Path(__file__).resolve().parents[2] / "shared"))
# Tables are reused by their clips' stamps, so delete this folder after changing what is measured.
BUILD = Path(__file__).resolve().parents[1] / "build"
PERSON_PATTERNS = {
    "kth": None,
    "weizmann": "^[a-z]+",
    "utd": r"_s\d",
    "ucf": r"_g\d+",
    "hmdb": r"^g\d+",
    "stanford": None,
    "yoga": None,
}
SMALL_SETS = ("kth", "utd")  # too few people to set any aside
logging.getLogger("actionrec").setLevel(logging.ERROR)


def folder(name: str) -> Path:
    if not (SHARED / "data" / name).is_dir():
        raise SystemExit(f"{SHARED / 'data' / name} is missing; see data/README.md")
    return SHARED / "data" / name


@cache
def table(name: str, features: str = "full") -> FeatureTable:
    """With ACTIONREC_TUNING set, without the third that is set aside."""
    BUILD.mkdir(exist_ok=True)
    output = BUILD / f"{name}-{features}.npz"
    whole = actionrec.extract(folder(name), output, features=features, person=PERSON_PATTERNS[name])
    aside = set_aside(name, whole) if os.environ.get("ACTIONREC_TUNING") else ()
    return subset(whole, lambda clip: clip not in aside)


def set_aside(name: str, whole: FeatureTable) -> set:
    """The clips of every third person or source video, or every third photo. No setting was tuned on them."""
    groups = sorted({entry.clip.person or entry.clip.path for entry in whole.clips})
    chosen = set() if name in SMALL_SETS else set(groups[2::3])
    return {entry.clip for entry in whole.clips if (entry.clip.person or entry.clip.path) in chosen}


def subset(whole: FeatureTable, keep) -> FeatureTable:
    """The clips for which `keep(clip)` holds."""
    return replace(whole, clips=[entry for entry in whole.clips if keep(entry.clip)])


def without(whole: FeatureTable, person: str) -> FeatureTable:
    return subset(whole, lambda clip: clip.person != person)


@cache
def strangers(name: str, features: str = "full") -> list[tuple[Model, list[ClipFeatures]]]:
    """For each person: a default model of the others, and that person's clips."""
    whole = table(name, features)
    return [
        (actionrec.train(without(whole, person)), [e for e in whole.clips if e.clip.person == person])
        for person in whole.people
    ]


def outcomes(model: Model, tested: FeatureTable) -> list:
    return actionrec.evaluate(tested, model).results[0].outcomes


def named(found) -> str:
    """Clips right, with 'unknown' counted as wrong."""
    found = list(found)
    return f"{sum(o.right and not o.unknown for o in found)}/{len(found)}"


def share(hits) -> str:
    hits = list(hits)
    return f"{sum(hits)}/{len(hits)} ({np.mean(hits):.1%})"


def pictures(path, size=None, rows: int = 480) -> tuple[list[np.ndarray], float]:
    """Every frame, of that size or else of no more than those rows; and their rate."""
    with Source(path) as source:
        frames = [rgb.copy() for _, rgb in source.pictures()]
    height, width = frames[0].shape[:2]
    size = size or (width * min(height, rows) // height, min(height, rows))
    return [cv2.resize(rgb, size, interpolation=cv2.INTER_AREA) for rgb in frames], source.rate


def save(path: Path, frames, rate: float) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_video(path, ((i / rate, rgb) for i, rgb in enumerate(frames)), rate=rate)
    return path


def print_table(heading: str, header: list[str], rows: Iterator | list) -> None:
    print(f"\n{heading}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
