"""Rebuild the bundled model from the real clips, and measure its recipe on people left out of it."""

from collections import Counter
from dataclasses import replace

from real_sets import folder, print_table, table, without

import actionrec
from actionrec.datasets.kth import ACTIONS
from actionrec.features.table import FeatureTable
from actionrec.recognizer.modelfile import BUNDLED

# The classes of each set that are one of KTH's. Weizmann's `run` lies between jogging and running,
# so it is only tested, and either is right.
MATCHES = {
    "kth": {action: (action,) for action in ACTIONS},
    "weizmann": {
        "walk": ("walking",),
        "wave2": ("handwaving",),
        "wave1": ("handwaving",),
        "run": ("jogging", "running"),
    },
    "utd": {"clap": ("handclapping",), "wave": ("handwaving",)},
}


def recipe() -> FeatureTable:
    clips = [
        replace(entry, clip=replace(entry.clip, label=labels[0], person=f"{name}/{entry.clip.person}"))
        for name, matches in MATCHES.items()
        for entry in table(name).clips
        if len(labels := matches.get(entry.clip.label, ())) == 1
    ]
    return replace(table("kth"), clips=clips)


def measure() -> None:
    tallies = {}
    for name, matches in MATCHES.items():
        for person in table(name).people:
            model = actionrec.train(without(recipe(), f"{name}/{person}"))
            clips = [e.clip for e in table(name).clips if e.clip.person == person and e.clip.label in matches]
            for clip, found in zip(
                clips, actionrec.predict([clip.path for clip in clips], model), strict=True
            ):
                outcome = "right" if found.label in matches[clip.label] else found.label
                tallies.setdefault((name, clip.label), Counter())[outcome] += 1
    tallies["all", ""] = sum(tallies.values(), Counter())
    rows = [
        [
            *key,
            f"{tally['right']}/{tally.total()}",
            ", ".join(f"{n} {k}" for k, n in tally.items() if k != "right"),
        ]
        for key, tally in tallies.items()
    ]
    print_table("The recipe, leaving one person out", ["Set", "Class", "Right", "Otherwise"], rows)


if __name__ == "__main__":
    actionrec.save_model(actionrec.train(recipe()), BUNDLED)
    print(f"wrote {BUNDLED.name}: {BUNDLED.stat().st_size / 1e6:.2f} MB, from {folder('kth').parent}")
    measure()
