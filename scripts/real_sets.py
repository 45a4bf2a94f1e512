"""The three real data sets that the scripts measure on, and what the scripts share."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import actionrec
from actionrec.features.table import ClipFeatures, FeatureTable
from actionrec.recognizer.model import Model

SHARED = Path(os.environ.get("ACTIONREC_SHARED", Path(__file__).resolve().parents[2] / "shared"))
PERSON_PATTERNS = {"kth": None, "weizmann": "^[a-z]+", "utd": r"_s\d"}


def folder(name: str) -> Path:
    if not (SHARED / "data" / name).is_dir():
        raise SystemExit(f"{SHARED / 'data' / name} is missing; see data/README.md")
    return SHARED / "data" / name


@cache
def table(name: str, features: str = "full") -> FeatureTable:
    return actionrec.extract(folder(name), features=features, person=PERSON_PATTERNS[name])


def subset(whole: FeatureTable, keep) -> FeatureTable:
    """The clips for which `keep(clip)` holds."""
    return replace(whole, clips=[entry for entry in whole.clips if keep(entry.clip)])


def without(whole: FeatureTable, person: str) -> FeatureTable:
    return subset(whole, lambda clip: clip.person != person)


def strangers(whole: FeatureTable) -> Iterator[tuple[Model, list[ClipFeatures]]]:
    """For each person: a default model of the others, and that person's clips."""
    for person in whole.people:
        yield actionrec.train(without(whole, person)), [e for e in whole.clips if e.clip.person == person]


def print_table(heading: str, header: list[str], rows) -> None:
    print(f"\n{heading}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
