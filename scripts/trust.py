"""Whether the answers can be trusted: confidence, 'unknown', nobody, and other rooms."""

from dataclasses import replace

from real_sets import PERSON_PATTERNS, folder, named, outcomes, print_table, share, subset, table

import actionrec
from actionrec.evaluation.metrics import calibration_error

SURE = 0.9
SOURCE_FOLDS = 3  # for a set of many source videos


def sure_cells(found) -> list[str]:
    sure = [o for o in found if o.confidence >= SURE and not o.unknown]
    return [
        f"{len(sure)}/{len(found)} ({len(sure) / len(found):.0%})",
        share(o.right for o in sure) if sure else "",
    ]


def confidence(found) -> None:
    row = [*sure_cells(found), f"{calibration_error(found):.3f}"]
    print_table("Confidence, over all sets", [f"Answers at {SURE} or more", "Of those, right", "ECE"], [row])


def unknown() -> None:
    def row(name):
        whole, caught, rejected = table(name), [], []
        count = SOURCE_FOLDS if name == "ucf" else len(whole.people)
        for label in whole.labels:
            for people in (whole.people[first::count] for first in range(count)):
                model = actionrec.train(
                    subset(whole, lambda c, p=people, k=label: c.person not in p and c.label != k)
                )
                for outcome in outcomes(model, subset(whole, lambda clip, own=people: clip.person in own)):
                    (caught if outcome.entry.clip.label == label else rejected).append(outcome.unknown)
        return [name, share(caught), share(rejected)]

    rows = map(row, ("kth", "weizmann", "utd", "ucf"))
    print_table("Leaving out a class and people", ["Set", "New action caught", "Known rejected"], rows)


def nobody() -> None:
    def row(name):
        found = actionrec.predict(
            folder("nobody"), None if name == "bundled" else actionrec.train(table(name))
        )
        labels = [prediction.label for prediction in found]
        return [name, labels.count(None), labels.count("unknown"), sum(bool(p.confidence) for p in found)]

    header = ["Model", "Nobody", "Unknown", "An action"]
    print_table("The files of data/nobody", header, map(row, ["bundled", *PERSON_PATTERNS]))


def renamed(name: str, labels: dict[str, str]) -> list:
    """The clips of those classes, under other labels."""
    kept = [entry for entry in table(name).clips if entry.clip.label in labels]
    return [replace(entry, clip=replace(entry.clip, label=labels[entry.clip.label])) for entry in kept]


def across() -> None:
    kth = {"walking": "walk", "jogging": "run", "running": "run", "handwaving": "wave"}
    kth |= {"boxing": "box", "handclapping": "clap"}
    trials = {
        "KTH → Weizmann's walk, run, wave2": (
            renamed("kth", kth),
            renamed("weizmann", {"walk": "walk", "run": "run", "wave2": "wave"}),
        ),
        "Weizmann → UTD-MHAD's wave, as wave1": (table("weizmann").clips, renamed("utd", {"wave": "wave1"})),
        "Weizmann's walk and UTD-MHAD's wave → Weizmann's wave1": (
            renamed("weizmann", {"walk": "walk"}) + renamed("utd", {"wave": "wave"}),
            renamed("weizmann", {"wave1": "wave"}),
        ),
    }
    rows = []
    for name, (train, test) in trials.items():
        found = outcomes(
            actionrec.train(replace(table("kth"), clips=train)), replace(table("kth"), clips=test)
        )
        rows.append([name, named(found), sum(o.unknown for o in found), *sure_cells(found)])
    print_table(
        "Across sets", ["Trained → tested", "Right", "Unknown", f"At {SURE} or more", "Of those, right"], rows
    )
