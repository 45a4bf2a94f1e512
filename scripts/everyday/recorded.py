"""The real clips, under the model's labels."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from real_sets import folder

from actionrec.arrays import Array
from actionrec.cues.body import Body
from actionrec.cues.body.windows import points_of
from actionrec.datasets.clip import UNKNOWN, Clip
from actionrec.datasets.kth import ACTIONS
from actionrec.features.extraction import extract_clips
from actionrec.features.table import ClipFeatures
from actionrec.people.sighting import SURE
from actionrec.people.skeleton import ANKLES, HIPS, SHOULDERS
from everyday import closeups
from everyday.takes import POSTURES, RESTING, SETTINGS, Take

CACHE = Path(__file__).resolve().parents[2] / "build" / "everyday"
SPANS = Path(__file__).with_name("spans.csv")  # model-labelled, from contact sheets
# How a file's name tells its person or source video.
PEOPLE = {
    "kth": r"person\d+",
    "weizmann": "^[a-z]+",
    "utd": r"_s\d",
    "ucf": r"_g\d+",
    "hmdb": r"^g\d+",
    "home": r"^s\d",
}
# The sets' own classes that are one of ours. Their other classes teach 'unknown', unless they are None here.
CLASSES = {
    "kth": {name: name for name in ACTIONS},
    "weizmann": {
        "bend": "bending",
        "jack": "jumping_jack",
        "jump": "jumping",
        "pjump": "jumping",
        "run": "running",
        "walk": "walking",
        "wave1": "handwaving",
        "wave2": "handwaving",
        "skip": None,  # hopping on one leg, which may fairly be called jumping
    },
    "utd": {"clap": "handclapping", "wave": "handwaving"},
    "ucf": {"JumpingJack": "jumping_jack", "Lunges": "lunging", "BandMarching": None, "BasketballDunk": None},
    "hmdb": {"walk": "walking", "run": "running", "jump": "jumping"},
    # In the photos left out, people stand or sit. SPANS says which, for some.
    "stanford": dict.fromkeys(["applauding", "drinking", "phoning", "playing_guitar", "waving_hands"])
    | dict.fromkeys(["cleaning_the_floor", "rowing_a_boat", "shooting_an_arrow"]),
    "yoga": {"goddess": None, "warrior2": None},  # which may fairly be called a squat and a lunge
}
PHOTOS = ("stanford", "yoga")
LARGER = ("weizmann", "ucf", "hmdb", *PHOTOS)
# HMDB51's jumps are mostly run-ups, dives and drops. Weizmann's runs are as slow as KTH's jogs.
ONLY_TESTED = (("hmdb", "jumping"), ("weizmann", "running"))
DEEPEST_ROWS = 2  # of a bend, squat or lunge, which stand for photos of it
FALL_SECONDS = 1.8  # a fall's span goes on with the lying after it


def recorded() -> Iterator[Take]:
    for source, classes in CLASSES.items():
        for entry in files(source):
            if label := classes.get(entry.clip.label, UNKNOWN):
                yield _take(source, entry, label)
    for entry in _close_ups():
        yield replace(_take("utd", entry, CLASSES["utd"].get(entry.clip.label, UNKNOWN)), close_up=True)
    for source, name, label, start, end in _spans():
        entry = next(e for e in files(source) if Path(e.clip.path).name == name)
        rows = entry.rows[(entry.rows["time"] >= start) & (entry.rows["time"] < end)]
        yield _take(source, replace(entry, clip=replace(entry.clip, start=start, end=end), rows=rows), label)


@cache
def _aside(source: str) -> set[str]:
    """A third of the larger sets' people, source videos or photos."""
    people = {entry.clip.person for entry in files(source)}
    return set(sorted(people)[2::3] if source in LARGER else ())


def _close_ups() -> list[ClipFeatures]:
    clips = []
    for number, entry in enumerate(files("utd")):
        path = CACHE / entry.clip.label / Path(entry.clip.path).name
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            closeups.cut(entry, number, path)
        clips.append(replace(entry.clip, path=str(path)))
    return extract_clips(clips, SETTINGS, CACHE / "close_ups.npz").clips


def _spans() -> Iterator[tuple[str, str, str, float, float]]:
    for path in (folder("home") / "labels.csv", SPANS):
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
            yield row.get("source", "home"), row["path"], row["label"], float(row["start"]), float(row["end"])


def _take(source: str, entry: ClipFeatures, label: str) -> Take:
    rows, clip = entry.rows, entry.clip
    shown = np.flatnonzero(Body().sees(rows) & (rows["presence"] >= SURE))
    if (source, label) in ONLY_TESTED:
        shown = shown[:0]
    if label == "falling":
        shown = shown[rows["time"][shown] < clip.start + FALL_SECONDS]
    held = shown if label in RESTING or source in PHOTOS else shown[:0]
    if label in POSTURES and not len(held):
        held = np.sort(shown[np.argsort(_stature(rows[shown]))[:DEEPEST_ROWS]])
    # Only KTH tells jogging from running.
    also_right = "jogging" if label == "running" and source != "kth" else ""
    name = f"{Path(clip.path).parent.name}/{Path(clip.name).name}"
    return Take(
        label,
        source,
        rows,
        shown,
        held,
        clip.person,
        entry.footage,
        also_right,
        name,
        aside=clip.person in _aside(source),
        filmed=source not in PHOTOS,
    )


def _stature(rows: Array) -> Array:
    """How far the shoulders are above the ankles, in trunks."""
    neck, hips, feet = (points_of(rows)[:, pair].mean(axis=1) for pair in (SHOULDERS, HIPS, ANKLES))
    return (feet - neck).imag / np.abs(hips - neck)


@cache
def files(source: str) -> list[ClipFeatures]:
    """Every file of a set, whole, labelled with its folder's name."""
    paths = sorted(p for p in folder(source).rglob("*.*") if p.suffix not in (".csv", ".txt"))
    clips = [Clip(str(p), p.parent.name, re.search(PEOPLE.get(source, ".+"), p.name)[0]) for p in paths]
    CACHE.mkdir(parents=True, exist_ok=True)
    return extract_clips(clips, SETTINGS, CACHE / f"{source}.npz").clips
