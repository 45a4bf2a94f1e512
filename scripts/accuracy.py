"""Every accuracy figure in the docs, as Markdown tables. Name sections to run only those."""

import math
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
from hardships import HARDSHIPS
from real_sets import PERSON_PATTERNS, folder, print_table, strangers, subset, table, without

import actionrec
from actionrec.evaluation.metrics import calibration_error
from actionrec.features.keyframes import key_frames
from actionrec.media.source import Source
from actionrec.media.writer import write_video
from actionrec.recognizer import descriptors
from actionrec.report.tables import format_evaluation
from actionrec.settings import CLASSIFIERS

SETS = list(PERSON_PATTERNS)
HEADER = ["KTH videos", "KTH sequences", "Weizmann", "UTD-MHAD"]


def share(hits) -> str:
    hits = list(hits)
    return f"{sum(hits)}/{len(hits)} ({np.mean(hits):.1%})"


def cells(results) -> list[str]:
    return [
        f"{a.right}/{a.total}"
        for a in (results[0].videos, results[0].sequences, *(r.videos for r in results[1:]))
    ]


def classifiers() -> None:
    for features in ("full", "paper"):
        by_model = zip(
            *(actionrec.evaluate(table(name, features), "all").results for name in SETS), strict=True
        )
        rows = [
            [model, *cells(results), f"{calibration_error(o for r in results for o in r.outcomes):.3f}"]
            for model, results in zip(CLASSIFIERS, by_model, strict=True)
        ]
        print_table(f"{features} features, leaving one person out", ["Model", *HEADER, "ECE"], rows)


def groups() -> None:
    def rows():
        order = ["shape", "flow", "speed", "order", "cadence", "heading"]
        for last, added in enumerate(order, 1):
            off = {name: replace(descriptors.GROUPS[name], scale=0) for name in order[last:]}
            with mock.patch.dict(descriptors.GROUPS, off):
                yield [f"+ {added}", *cells([actionrec.evaluate(table(name)).results[0] for name in SETS])]

    print_table("What each group adds", ["Groups", *HEADER], rows())


def paper() -> None:
    print("\n" + format_evaluation(actionrec.paper_experiment(table("kth", "paper")), "text"))


def presence() -> None:
    inside, outside = [], []
    for clip in (entry.clip for entry in table("kth").clips):
        with Source(clip.path) as source:
            for key in key_frames(source, table("kth").settings):
                number, found = key.frame.index + 1, key.counts is not None
                if any(first + 10 < number < last - 10 for first, last in clip.ranges):
                    inside.append(found)
                elif clip.label in ("walking", "jogging", "running") and all(
                    not first - 10 <= number <= last + 10 for first, last in clip.ranges
                ):
                    outside.append(not found)
    print_table(
        "Finding the person in KTH",
        ["Found inside ranges", "Nobody outside"],
        [[share(inside), share(outside)]],
    )


def transfer() -> None:
    wanted = {"walk": ["walking"], "wave2": ["handwaving"], "run": ["jogging", "running"]}
    clips = [entry.clip for entry in table("weizmann").clips if entry.clip.label in wanted]
    found = actionrec.predict([clip.path for clip in clips], actionrec.train(table("kth")))
    hits = [p.label in wanted[clip.label] for p, clip in zip(found, clips, strict=True)]
    print_table("Trained on KTH, asked about Weizmann", ["Right"], [[share(hits)]])


def outcomes(model, whole, keep):
    return actionrec.evaluate(subset(whole, keep), model).results[0].outcomes


def unknown() -> None:
    def row(name):
        whole, caught, rejected = table(name), [], []
        for label in whole.labels:
            for person in whole.people:
                model = actionrec.train(
                    subset(without(whole, person), lambda clip, out=label: clip.label != out)
                )
                for outcome in outcomes(model, whole, lambda clip, own=person: clip.person == own):
                    (caught if outcome.entry.clip.label == label else rejected).append(outcome.unknown)
        return [name, share(caught), share(rejected)]

    print_table(
        "Leaving out a class and a person", ["Set", "New action caught", "Known rejected"], map(row, SETS)
    )


def few() -> None:
    def rows():
        for name in ("weizmann", "utd"):
            whole = table(name)
            for size in (1, 2, 3):
                found = []
                for first in range(len(whole.people)):
                    chosen = (2 * whole.people)[first : first + size]
                    model = actionrec.train(subset(whole, lambda clip, own=chosen: clip.person in own))
                    found += outcomes(model, whole, lambda clip, own=chosen: clip.person not in own)
                yield [name, size, share(o.right for o in found), share(o.unknown for o in found)]

    print_table("Trained on few people", ["Set", "People", "Right", "Called unknown"], rows())


def pictures(path, size=None):
    with Source(path) as source:
        frames = [rgb for _, rgb in source.pictures()]
    size = size or (frames[0].shape[1] * min(len(frames[0]), 240) // len(frames[0]), min(len(frames[0]), 240))
    return [cv2.resize(rgb, size, interpolation=cv2.INTER_AREA) for rgb in frames], source.rate


def stills() -> None:
    def row(name):
        hits = []
        for model, entries in strangers(table(name)):
            for entry in entries:
                frames, _ = pictures(entry.clip.path)
                whole = entry.rows["frame"][entry.rows["weight"] == 1]
                for index in whole[len(whole) // 6 :: math.ceil(len(whole) / 3)]:
                    cv2.imwrite(str(scratch / "still.png"), frames[index][..., ::-1])
                    hits.append(actionrec.predict(scratch / "still.png", model)[0].label == entry.clip.label)
        return [name, share(hits), f"{1 / len(table(name).labels):.0%}"]

    print_table("Single frames as still images", ["Set", "Right", "Chance"], map(row, SETS))


def timelines() -> None:
    def row(name):
        hits, found, true = [], 0, 0
        for number, (model, entries) in enumerate(strangers(table(name))):
            frames, truth = [], []
            for index in np.random.default_rng(number).permutation(len(entries)):
                clip = entries[index].clip
                own, rate = pictures(clip.path, frames[0].shape[1::-1] if frames else None)
                ranges = clip.ranges or [(1, len(own))]
                truth += [
                    clip.label if any(a <= i + 1 <= b for a, b in ranges) else None for i in range(len(own))
                ]
                frames += own
            write_video(scratch / "joined.mp4", ((i / rate, rgb) for i, rgb in enumerate(frames)), rate=rate)
            segments = list(actionrec.segments(scratch / "joined.mp4", model))
            for i, label in enumerate(truth):
                hits.append(label == next((s.label for s in segments if s.start <= i / rate < s.end), None))
            found += len(segments)
            true += sum(
                label is not None and label != before
                for before, label in zip([None, *truth], truth, strict=False)
            )
        return [name, share(hits), f"{found}/{true} ({found / true:.2f}×)"]

    print_table("Each left-out person's clips, joined", ["Set", "Frames right", "Segments"], map(row, SETS))


def hardships() -> None:
    models = {name: list(strangers(table(name))) for name in SETS}

    def cell(name, hardship):
        change, retrain = HARDSHIPS[hardship]
        copy = scratch / hardship / name
        for number, entry in enumerate(table(name).clips):
            path = copy / Path(entry.clip.path).relative_to(folder(name)).with_suffix(".mp4")
            path.parent.mkdir(parents=True, exist_ok=True)
            frames, rate = change(*pictures(entry.clip.path), entry, np.random.default_rng(number))
            write_video(path, ((i / rate, rgb) for i, rgb in enumerate(frames)), rate=rate)
        changed = actionrec.extract(copy, person=PERSON_PATTERNS[name])
        if retrain:
            found = actionrec.evaluate(changed).results[0].outcomes
        else:
            pairs = ((model, entries[0].clip.person) for model, entries in models[name])
            found = [
                o
                for m, person in pairs
                for o in outcomes(m, changed, lambda clip, own=person: clip.person == own)
            ]
        withheld = sum(o.unknown for o in found)
        return f"{sum(o.right for o in found)}/{len(found)}" + (f" ({withheld} unknown)" if withheld else "")

    rows = ([hardship, *(cell(name, hardship) for name in SETS)] for hardship in sys.argv[2:] or HARDSHIPS)
    print_table("Real clips of left-out people, altered", ["Change", *SETS], rows)


SECTIONS = [classifiers, groups, paper, presence, transfer, unknown, few, stills, timelines, hardships]

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        for section in SECTIONS:
            if section.__name__ in sys.argv or len(sys.argv) == 1:
                section()
