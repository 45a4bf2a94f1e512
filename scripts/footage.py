"""Accuracy on footage made from the real clips: joined, altered, and side by side."""

import sys
from pathlib import Path

import numpy as np
from hardships import HARDSHIPS
from real_sets import (
    BUILD,
    PERSON_PATTERNS,
    folder,
    named,
    outcomes,
    pictures,
    print_table,
    save,
    share,
    strangers,
    subset,
    table,
)

import actionrec
from actionrec.files import scratch_folder
from actionrec.recognizer.prediction import Reading
from actionrec.recognizer.request import Request

STAGED = ("kth", "weizmann", "utd")


def live_delays(path: Path, model, truth: list, rate: float) -> list[float]:
    """For each action, the seconds of video from its start until `--live` names it, if it ever does."""
    reading = Reading(str(path), Request(model, segments=True, live=True))
    # Beyond the latest key frame, two more looks have been taken.
    said = [(reading.last_frame / rate + 0.2, s.label) for s in reading if s.ongoing]
    starts = [
        (i / rate, label) for i, label in enumerate(truth) if label and (not i or truth[i - 1] != label)
    ]
    return [
        next((t - start for t, own in said if own == label and t >= start), np.inf) for start, label in starts
    ]


def timelines() -> None:
    def row(name):
        hits, delays, found, true = [], [], 0, 0
        for number, (model, entries) in enumerate(strangers(name)):
            frames, truth = [], []
            for index in np.random.default_rng(number).permutation(len(entries)):
                clip = entries[index].clip
                own, rate = pictures(clip.path, frames[0].shape[1::-1] if frames else None)
                ranges = clip.ranges or [(1, len(own))]
                truth += [
                    clip.label if any(a <= i + 1 <= b for a, b in ranges) else None for i in range(len(own))
                ]
                frames += own
            with scratch_folder() as scratch:
                joined = save(scratch / "joined.mp4", frames, rate)
                segments = list(actionrec.segments(joined, model))
                delays += live_delays(joined, model, truth, rate)
            for i, label in enumerate(truth):
                hits.append(label == next((s.label for s in segments if s.start <= i / rate < s.end), None))
            found += len(segments)
            true += sum(
                label not in (None, before) for before, label in zip([None, *truth], truth, strict=False)
            )
        return [
            name,
            share(hits),
            f"{found}/{true}",
            f"{np.median(delays):.1f} s",
            share(d <= 2 for d in delays),
        ]

    print_table(
        "Each left-out person's clips, joined",
        ["Set", "Frames right", "Segments", "Live: median delay", "Within 2 s"],
        map(row, STAGED),
    )


def altered(name: str, hardship: str):
    copy = BUILD / "altered" / hardship / name
    paths = []
    for number, entry in enumerate(table(name).clips):
        paths.append(copy / Path(entry.clip.path).relative_to(folder(name)).with_suffix(".mp4"))
        if not paths[-1].exists():
            change = HARDSHIPS[hardship][0]
            save(
                paths[-1], *change(*pictures(entry.clip.path, rows=360), entry, np.random.default_rng(number))
            )
    return actionrec.extract(paths, copy.with_suffix(".npz"), person=PERSON_PATTERNS[name])


def hardships() -> None:
    def cell(name, hardship):
        changed = altered(name, hardship)
        if HARDSHIPS[hardship][1]:
            found = actionrec.evaluate(changed).results[0].outcomes
        else:
            pairs = ((model, entries[0].clip.person) for model, entries in strangers(name))
            found = [
                o for m, p in pairs for o in outcomes(m, subset(changed, lambda c, own=p: c.person == own))
            ]
        return f"{sum(o.right for o in found)} ({named(found)})"

    chosen = [name for name in HARDSHIPS if name in sys.argv] or HARDSHIPS
    rows = ([hardship, *(cell(name, hardship) for name in STAGED)] for hardship in chosen)
    print_table("Altered clips of left-out people: best action right (and named)", ["Change", *STAGED], rows)


def side_by_side() -> None:
    def row(name, rows, columns):
        exact, same = [], []
        for number, (model, entries) in enumerate(strangers(name)):
            order = np.random.default_rng(number).permutation(len(entries))
            for group in order[: len(order) - len(order) % (rows * columns)].reshape(-1, rows * columns):
                clips = [pictures(entries[i].clip.path) for i in group]
                length, rate = min(len(frames) for frames, _ in clips), clips[0][1]
                # Each keeps its middle, and is judged alone on those same frames.
                parts = [frames[(len(frames) - length) // 2 :][:length] for frames, _ in clips]
                grid = (
                    np.vstack([np.hstack(own[r * columns :][:columns]) for r in range(rows)])
                    for own in zip(*parts, strict=True)
                )
                with scratch_folder() as scratch:
                    paths = [
                        save(scratch / f"{i}.mp4", frames, rate) for i, frames in enumerate([grid, *parts])
                    ]
                    people = actionrec.predict(paths[0], model, everyone=True)[0].people
                    alone = [actionrec.predict(path, model)[0].label for path in paths[1:]]
                labels = {
                    int((p.box[1] + p.box[3] / 2) * rows) * columns
                    + int((p.box[0] + p.box[2] / 2) * columns): p.label
                    for p in sorted(people, key=lambda person: person.end - person.start)
                }
                exact.append(len(people) == len(parts))
                same += [labels.get(place) == label for place, label in enumerate(alone)]
        return [f"{name}, {rows} × {columns}", share(exact), share(same)]

    rows = (row(*layout) for layout in (("utd", 1, 2), ("weizmann", 2, 2)))
    print_table("Several clips in one picture", ["Clips", "Exactly that many tracks", "Label as alone"], rows)
