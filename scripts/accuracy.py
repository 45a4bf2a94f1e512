"""Every accuracy figure in the docs, as Markdown tables. Name sections to run only those."""

import json
import os
import sys
from functools import cache
from unittest import mock

import numpy as np
from footage import STAGED, hardships, side_by_side, timelines
from real_sets import (
    BUILD,
    PERSON_PATTERNS,
    named,
    outcomes,
    print_table,
    set_aside,
    share,
    strangers,
    subset,
    table,
)
from repetitions import repetitions
from tracking import tracking
from trust import across, confidence, nobody, unknown

import actionrec
from actionrec.report.tables import format_evaluation
from actionrec.settings import CLASSIFIERS

DRAWS, EXAMPLES = 5, (1, 3, 5)


@cache
def left_out(name: str, features: str = "full") -> list:
    return actionrec.evaluate(table(name, features)).results[0].outcomes


def sets() -> None:
    def row(name):
        found, aside = left_out(name), set_aside(name, table(name))
        model = actionrec.train(table(name))
        weights = ", ".join(f"{p.cue.title} {p.weight:g}" for p in (model.video or model.photo).classifiers)
        apart = [o for o in found if o.entry.clip in aside]
        return [name, named(found), sum(o.right for o in found), named(apart) if apart else "", weights]

    header = ["Set", "Right", "Best action right", "Of those set aside", "Weights"]
    print_table("The defaults, leaving people or sources out", header, map(row, PERSON_PATTERNS))
    confidence([o for name in PERSON_PATTERNS for o in left_out(name)])


def features() -> None:
    choices, names = ("body", "scene", "motion", "paper"), (*STAGED, "yoga")
    rows = ([choice, *(named(left_out(name, choice)) for name in names)] for choice in choices)
    print_table("Other features", ["Features", *names], rows)


def classifiers() -> None:
    for chosen, names in (("full", (*STAGED, "yoga")), ("paper", STAGED)):
        results = [actionrec.evaluate(table(name, chosen), "all").results for name in names]
        rows = [[model, *(named(own[i].outcomes) for own in results)] for i, model in enumerate(CLASSIFIERS)]
        print_table(f"Each classifier on {chosen} features", ["Model", *names], rows)


def paper() -> None:
    print("\n" + format_evaluation(actionrec.paper_experiment(table("kth", "paper")), "text"))


def draws(name: str, examples: int):
    """Seeded splits: that many clips of each class from a few people, and everyone else's clips to test."""
    clips = [entry.clip for entry in table(name).clips]
    for seed in range(DRAWS):
        groups = sorted({clip.person or clip.path for clip in clips})
        order = {group: place for place, group in enumerate(np.random.default_rng(seed).permutation(groups))}
        ranked = sorted(clips, key=lambda clip: order[clip.person or clip.path])
        train = {
            c for label in table(name).labels for c in [c for c in ranked if c.label == label][:examples]
        }
        people = {clip.person for clip in train} - {""}
        yield train, {clip for clip in clips if clip not in train and clip.person not in people}


def few() -> None:
    def cell(name, examples):
        found = []
        for train, test in draws(name, examples):
            model = actionrec.train(subset(table(name), train.__contains__))
            found += outcomes(model, subset(table(name), test.__contains__))
        return f"{np.mean([o.right and not o.unknown for o in found]):.0%}"

    names = [name for name in PERSON_PATTERNS if name != "kth"]
    splits = {
        name: {
            n: [[sorted(c.path for c in side) for side in draw] for draw in draws(name, n)] for n in EXAMPLES
        }
        for name in names
    }
    (BUILD / "few.json").write_text(json.dumps(splits))  # for peers_few.py
    rows = ([name, *(cell(name, examples) for examples in EXAMPLES)] for name in names)
    print_table("Examples a class", ["Set", "1", "3", "5"], rows)


def float32() -> None:
    """Models trained here, asked about the same strangers on a processor without bfloat16."""

    def labels(name):
        return [
            p.label
            for model, own in strangers(name)
            for p in actionrec.predict([e.clip.path for e in own], model)
        ]

    def row(name):
        usual = labels(name)
        with mock.patch.dict(os.environ, ACTIONREC_FLOAT32="1"):  # which the workers inherit
            return [name, share(a == b for a, b in zip(usual, labels(name), strict=True))]

    print_table("The same label in float32", ["Set", "Clips"], map(row, STAGED))


SECTIONS = [sets, features, classifiers, paper, few, unknown, nobody, across]
SECTIONS += [timelines, hardships, side_by_side, tracking, repetitions, float32]

if __name__ == "__main__":
    for section in SECTIONS:
        if section.__name__ in sys.argv or len(sys.argv) == 1:
            section()
