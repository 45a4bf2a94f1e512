"""Which clips train and which test. No video is ever on both sides."""

from dataclasses import dataclass

import numpy as np

from actionrec.bayes.discrete import deal_folds
from actionrec.datasets import kth
from actionrec.errors import DataError
from actionrec.features.footage import SeenFootage
from actionrec.features.table import ClipFeatures
from actionrec.recognizer.examples import whole_groups
from actionrec.text import counted

VIDEO_FOLDS = 10


@dataclass(frozen=True)
class Split:
    train: list[ClipFeatures]
    test: list[ClipFeatures]


@dataclass(frozen=True)
class Plan:
    description: str
    splits: list[Split]
    notes: list[str]


def by_people(clips: list[ClipFeatures]) -> Plan:
    """Leave one person out at a time; failing that, keep videos whole."""
    groups = np.array(whole_groups(clips))
    named = np.array(
        [
            bool(entry.clip.person) and group == entry.clip.person
            for entry, group in zip(clips, groups, strict=True)
        ]
    )
    folds = np.unique(groups[named], return_inverse=True)[1]
    people = len(set(folds))
    fold_of = np.zeros(len(clips), int)
    fold_of[named] = folds
    fold_of[~named] = people + deal_folds(
        np.array([e.clip.label for e in clips])[~named], groups[~named], VIDEO_FOLDS
    )
    notes = []
    if people:
        description = f"Leaving one person out at a time ({people} people)"
        if not named.all():
            notes.append(
                f"The person is not known in {counted(int((~named).sum()), 'clip')}; those are kept whole."
            )
    else:
        description = f"Keeping videos whole, in {len(set(fold_of))} folds"
        known = (
            "Only one person is known" if any(entry.clip.person for entry in clips) else "No person is known"
        )
        notes.append(
            f"{known}, so the same people may be on both sides and accuracy on new people will be lower. "
            "Name them with 'extract --person'."
        )
    return _plan(description, clips, [fold_of == fold for fold in np.unique(fold_of)], notes)


def official(clips: list[ClipFeatures]) -> Plan:
    """KTH's own split: its training and validation people train, and its test people test."""
    named = [(entry, name) for entry in clips if (name := kth.parse_name(entry.clip.path))]
    tested = [name[1] in kth.TEST_PEOPLE for _, name in named]
    if all(tested) or not any(tested):
        raise DataError(
            "the official protocol needs KTH videos of both its training and its test people, "
            "and those are missing; get them with 'actionrec download kth'"
        )
    notes = []
    if missing := len(kth.VIDEOS - {name[0] for _, name in named}):
        notes.append(
            f"{missing} of KTH's {len(kth.VIDEOS)} videos are missing, so this is NOT the official figure."
        )
    if len(named) < len(clips):
        notes.append(f"Left out, as not KTH's: {counted(len(clips) - len(named), 'clip')}.")
    description = (
        f"KTH's official split ({tested.count(False)} training and {tested.count(True)} test videos)"
    )
    return _plan(description, [entry for entry, _ in named], [np.array(tested)], notes)


def _plan(description: str, clips: list[ClipFeatures], tests: list[np.ndarray], notes: list[str]) -> Plan:
    splits, copies = [], set()
    for is_test in tests:
        test = [entry for entry, held in zip(clips, is_test, strict=True) if held]
        rest = [entry for entry, held in zip(clips, is_test, strict=True) if not held]
        seen = SeenFootage(entry.footage for entry in test)
        twins = {entry for entry in rest if entry.footage in seen}
        copies |= twins
        splits.append(Split([entry for entry in rest if entry not in twins], test))
    if copies:
        notes = [
            *notes,
            f"{counted(len(copies), 'clip')} had a copy or a close repeat, and sat out its test.",
        ]
    return Plan(description, splits, notes)
