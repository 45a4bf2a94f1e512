"""The paper's own experiment: four actions, 100 training images and 50 test images."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from time import perf_counter
from typing import Any

import numpy as np

from actionrec.arrays import Array
from actionrec.cues.registry import CUES
from actionrec.errors import DataError
from actionrec.evaluation.metrics import student
from actionrec.features.table import FeatureTable
from actionrec.recognizer.examples import Examples
from actionrec.recognizer.fitting import TrainingSet
from actionrec.settings import Recipe

ACTIONS = ("boxing", "handwaving", "running", "walking")
TRAIN_IMAGES = 25  # of each action
TEST_IMAGES = (12, 12, 13, 13)
SAME_PEOPLE, NEW_PEOPLE = "same people", "new people"
REPEATS = 30


@dataclass(frozen=True)
class Trial:
    """One classifier under one reading, as means over the repeats."""

    reading: str
    model: str
    accuracy: float
    low: float  # a 95% interval for the mean over draws from these clips
    high: float
    train_seconds: float
    predict_seconds: float


@dataclass(frozen=True)
class Experiment:
    description: str
    notes: list[str]
    results: list[Trial]

    def as_dict(self) -> dict[str, Any]:
        return {
            "protocol": self.description,
            "notes": self.notes,
            "results": [asdict(t) for t in self.results],
        }


@dataclass(frozen=True, eq=False)
class _Images:
    counts: Array
    label: Array
    person: Array
    content: Array


def run_experiment(table: FeatureTable, recipes: Sequence[Recipe], *, seed: int = 0) -> Experiment:
    images = _images(table)
    notes = [
        f"'{SAME_PEOPLE}' draws both sets from one pool, so frames of one video stand on both sides: "
        "it is NOT accuracy on unseen people.",
        f"'{NEW_PEOPLE}' draws the test images from people who gave no training image.",
    ]
    if table.settings.features != "paper":
        notes.append(
            f"These are the {table.settings.features} features' counts; "
            "the published ones need 'extract --features paper'."
        )
    trials = []
    for reading in (SAME_PEOPLE, NEW_PEOPLE):
        random = np.random.default_rng(seed)
        draws = [draw for _ in range(REPEATS) if (draw := _draw(images, reading, random))]
        if len(draws) < REPEATS:
            notes.append(f"'{reading}' can't be run: too few people or key frames have all four actions.")
            continue
        trials += [_trial(images, draws, reading, recipe) for recipe in recipes]
    if not trials:
        raise DataError(
            f"the paper's experiment needs {TRAIN_IMAGES + max(TEST_IMAGES)} key frames of each action"
        )
    description = (
        f"The paper's experiment: {', '.join(ACTIONS)}; 100 training and 50 test images; {REPEATS} repeats"
    )
    return Experiment(description, notes, trials)


def _images(table: FeatureTable) -> _Images:
    # One of each set of copies, so that an image is never drawn twice.
    unique = {(e.content, e.clip.start): e for e in table.clips if e.clip.label in ACTIONS and len(e.found)}
    clips = list(unique.values())
    if missing := sorted(set(ACTIONS) - {entry.clip.label for entry in clips}):
        raise DataError(
            f"the paper's experiment needs KTH's {', '.join(ACTIONS)}; missing: {', '.join(missing)}"
        )
    names = np.repeat(
        [(e.clip.label, e.clip.person, e.content) for e in clips], [len(e.found) for e in clips], axis=0
    )
    return _Images(np.vstack([entry.found["counts"] for entry in clips]).astype(np.float32), *names.T)


def _draw(images: _Images, reading: str, random: np.random.Generator) -> tuple[Array, Array] | None:
    """Training and test rows, or None if the clips don't allow this reading."""
    people = np.unique(images.person[images.person != ""])
    for _ in range(200):
        may_train = may_test = np.ones(len(images.label), bool)
        if reading == NEW_PEOPLE:
            may_test = np.isin(images.person, random.permutation(people)[: max(1, round(len(people) / 3))])
            may_train = ~may_test & (images.person != "")
        train, test = [], []
        for action, wanted in zip(ACTIONS, random.permutation(TEST_IMAGES), strict=True):
            rows = random.permutation(np.flatnonzero(images.label == action))
            train.append(rows[may_train[rows]][:TRAIN_IMAGES])
            test.append(rows[may_test[rows] & ~np.isin(rows, train[-1])][:wanted])
        if sum(map(len, train + test)) == len(ACTIONS) * TRAIN_IMAGES + sum(TEST_IMAGES):
            return np.concatenate(train), np.concatenate(test)
    return None


def _trial(images: _Images, draws: list[tuple[Array, Array]], reading: str, recipe: Recipe) -> Trial:
    measured = []
    for train, test in draws:
        labels, actions = np.unique(images.label[train], return_inverse=True)
        groups = np.where(images.person[train] != "", images.person[train], images.content[train])
        examples = Examples(images.counts[None, train], np.arange(len(train)), np.ones(len(train)))
        rows = TrainingSet.of(CUES["counts"], examples, actions, groups, len(labels))
        started = perf_counter()
        classifier = rows.fit(recipe)
        trained = perf_counter()
        predicted = classifier.judge(images.counts[test])[0].argmax(axis=1)
        seconds = trained - started, perf_counter() - trained
        measured.append((np.mean(labels[predicted] == images.label[test]), *seconds))
    accuracy, train_seconds, predict_seconds = np.mean(measured, axis=0).tolist()
    margin = student(len(draws) - 1) * float(np.std(measured, axis=0, ddof=1)[0]) / len(draws) ** 0.5
    low, high = max(accuracy - margin, 0), min(accuracy + margin, 1)
    return Trial(reading, recipe.classifier or "", accuracy, low, high, train_seconds, predict_seconds)
