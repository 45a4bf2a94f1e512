"""Which clips train and which test. No video is ever on both sides."""

from dataclasses import dataclass, replace
from pathlib import Path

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
    people = sorted({entry.clip.person for entry in clips} - {""})
    if len(people) < 2:
        return _by_videos(clips, "Only one person is known" if people else "No person is known")
    named = [entry for entry in clips if entry.clip.person]
    scope, notes = f"{len(people)} people", []
    if nameless := [entry for entry in clips if not entry.clip.person]:
        scope += f", {len(named):,} of {len(clips):,} clips"
        notes.append(
            f"Left out, as the person is not known and may be the one tested: "
            f"{counted(len(nameless), 'clip')}, such as {Path(nameless[0].clip.path).name}. "
            "Name them with 'extract --person'."
        )
    who = np.array([entry.clip.person for entry in named])
    return _plan(f"Leaving one person out at a time ({scope})", named, [who == p for p in people], notes)


def _by_videos(clips: list[ClipFeatures], why: str) -> Plan:
    labels = np.array([entry.clip.label for entry in clips])
    fold_of = deal_folds(labels, np.array(whole_groups(clips)), VIDEO_FOLDS)
    note = (
        f"{why}, so the same people may be on both sides and accuracy on new people will be lower. "
        "Name them with 'extract --person'."
    )
    tests = [fold_of == fold for fold in np.unique(fold_of)]
    return _plan(f"Keeping videos whole, in {len(tests)} folds", clips, tests, [note])


def given(clips: list[ClipFeatures]) -> Plan:
    """The user's own split: train and val train, and test tests. Without test clips, val tests."""
    placed = [entry for entry in clips if entry.clip.split]
    present = [name for name in ("train", "val", "test") if any(e.clip.split == name for e in placed)]
    if len(present) < 2:
        raise DataError(
            "the given split needs clips to train on and clips to test, but "
            + (f"all are in '{present[0]}'" if present else "no clip has a split")
            + "; extract from train/ and test/ folders, or from a manifest with a split column"
        )
    *training, testing = present
    tested = np.array([entry.clip.split == testing for entry in placed])
    notes = [] if testing == "test" else ["There are no test clips, so the val clips are tested."]
    if len(placed) < len(clips):
        notes.append(f"Left out, as in no split: {counted(len(clips) - len(placed), 'clip')}.")
    plan = _plan("", placed, [tested], notes)
    train, test = plan.splits[0].train, plan.splits[0].test
    if not train:
        raise DataError(f"every training clip is from a video that is also in '{testing}'; split by video")
    if both := sorted({e.clip.person for e in train} & {e.clip.person for e in test} - {""}):
        plan.notes.append(f"On both sides: {', '.join(both)}. Accuracy on new people will be lower.")
    description = (
        f"The given split (training on {counted(len(train), 'clip')} of {' and '.join(training)}, "
        f"testing on {len(test):,} of {testing})"
    )
    return replace(plan, description=description)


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
