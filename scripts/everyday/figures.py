"""The tables of docs/model-card.md."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from real_sets import print_table

from actionrec.datasets.clip import UNKNOWN
from actionrec.features.table import FeatureTable
from actionrec.recognizer.extension import extend_model
from actionrec.recognizer.head import Head
from actionrec.recognizer.model import Model
from actionrec.recognizer.verdict import Tally
from actionrec.settings import Recipe
from everyday.recorded import files
from everyday.takes import SETTINGS, Take
from everyday.trial import CONFIDENT, Case, Trial, confident

GESTURES = ("swipe_left", "swipe_right", "throw")  # of UTD-MHAD
LESSON_CLIPS = 3


def print_classes(heading: str, head: Head, cases: Sequence[Case]) -> None:
    marks, errors = defaultdict(lambda: defaultdict(list)), defaultdict(Counter)
    for case in cases:
        verdict = case.tally(head).verdict()
        right = case.is_right(verdict)
        for key in (case.truth, "All but unknown")[: 1 + (case.truth != UNKNOWN)]:
            marks[key][case.take.source + " close-ups" * case.take.close_up].append(right)
            if not right:
                errors[key][verdict.label or "nobody"] += 1
    rows = [
        [
            label,
            _share([right for own in marks[label].values() for right in own]),
            ", ".join(f"{source} {sum(own)}/{len(own)}" for source, own in sorted(marks[label].items())),
            ", ".join(f"{count} {name}" for name, count in errors[label].most_common(3)),
        ]
        for label in sorted(marks, key=str.swapcase)
    ]
    print_table(heading, ["Class", "Right", "By source", "Commonest errors"], rows)
    print(f"\nRight, of the answers at {CONFIDENT} or more: {_share(confident(head, cases))}")


def print_left_out(medium: str, trial: Trial) -> None:
    head, cases = trial.head, trial.cases
    print_classes(f"{medium}, each source left out in turn", head, cases)
    print_classes(f"{medium}, those kept out of tuning", head, [case for case in cases if case.take.aside])


def print_nobody(model: Model) -> None:
    labels = {Path(entry.clip.path).name: _label(model, entry.rows) for entry in files("nobody")}
    named = [f"{name} {label}" for name, label in labels.items() if label not in (None, UNKNOWN)]
    print(f"\nFiles without people that get an action: {len(named)}/{len(labels)} ({', '.join(named)})")


def print_extension(heading: str, model: Model, takes: Sequence[Take]) -> None:
    """Each person in turn teaches a gesture, which is then tested on the other people."""
    old = [take for take in takes if take.footage and take.filmed and take.label != UNKNOWN]

    def kept(judge: Model) -> float:
        return 100 * np.mean([_label(judge, take.rows) in (take.label, take.also_right) for take in old])

    before, rows = kept(model), []
    for gesture in GESTURES:
        clips, learned, losses = [e for e in files("utd") if e.clip.label == gesture], [], []
        for person in sorted({entry.clip.person for entry in clips}):
            own = [entry for entry in clips if entry.clip.person == person][:LESSON_CLIPS]
            extended = extend_model(model, FeatureTable(SETTINGS, own), Recipe())
            learned += [_label(extended, entry.rows) == gesture for entry in clips if entry not in own]
            losses.append(before - kept(extended))
        rows.append([gesture, _share(learned), f"{np.mean(losses):.1f}", f"{max(losses):.1f}"])
    header = ["Gesture", "Its other clips right", "Points lost on the old classes", "At worst"]
    print_table(f"Extending {heading} with {LESSON_CLIPS} clips of one person", header, rows)


def _label(model: Model, rows: np.ndarray) -> str | None:
    head = model.head_for(rows["moving"].any())
    return Tally(head, model.labels).add(head.evidence(rows)).verdict().label


def _share(marks: Sequence[bool]) -> str:
    return f"{sum(marks)}/{len(marks)} ({sum(marks) / max(len(marks), 1):.0%})"
