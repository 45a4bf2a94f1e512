"""Training and testing over a plan's splits, and testing a saved model."""

from collections.abc import Sequence
from dataclasses import asdict
from time import perf_counter

import numpy as np

from actionrec.arrays import Array
from actionrec.errors import DataError
from actionrec.evaluation import splits
from actionrec.evaluation.metrics import Outcome
from actionrec.evaluation.results import Evaluation, Result
from actionrec.features.extraction import Progress
from actionrec.features.footage import SeenFootage
from actionrec.features.table import ClipFeatures, FeatureTable
from actionrec.recognizer.descriptors import describe
from actionrec.recognizer.examples import as_examples, suits, whole_groups
from actionrec.recognizer.head import Head
from actionrec.recognizer.model import Model
from actionrec.recognizer.training import Trainer, check_classes, resolve, views_of
from actionrec.settings import Recipe
from actionrec.text import counted

PLANS = {"people": splits.by_people, "official": splits.official}


def cross_validate(
    table: FeatureTable,
    recipes: Sequence[Recipe],
    protocol: str,
    progress: Progress = lambda items, total: items,
) -> Evaluation:
    """Each recipe, trained anew on the training side of each split."""
    check_classes(table)
    clips = [entry for entry in table.clips if not entry.error]
    plan = PLANS[protocol](clips)
    recipes = [resolve(recipe, table) for recipe in recipes]
    results = [Result(recipe.classifier or "", table.labels) for recipe in recipes]
    groups = dict(zip(clips, whole_groups(clips), strict=True))
    views = views_of(table)
    view_of = {entry: views[0 if suits(entry, views[0]) else -1] for entry in clips if len(entry.rows)}
    examples = {view: as_examples(clips, view) for view in set(view_of.values())}
    untrained = 0
    for split in progress(iter(plan.splits), len(plan.splits)):
        for view in views:
            test = [entry for entry in split.test if view_of.get(entry) == view]
            if not test:
                continue
            train = [examples[view][entry] for entry in split.train if entry in examples[view]]
            if not train:
                raise DataError(
                    "too few separate videos to hold any out: a split would leave none to train on"
                )
            started = perf_counter()
            trainer = Trainer(train, view)
            prepared = perf_counter()
            described = [describe(entry.rows, view) for entry in test]
            describing = perf_counter() - prepared
            untrained += sum(entry.clip.label not in trainer.labels for entry in test)
            for recipe, result in zip(recipes, results, strict=True):
                begun = perf_counter()
                head = trainer.head(recipe)
                trained = perf_counter()
                result.outcomes += _outcomes(head, trainer.labels, test, described, groups)
                result.train_seconds += prepared - started + trained - begun
                result.predict_seconds += describing + perf_counter() - trained
        for result in results:
            result.outcomes += [_nobody(entry, groups[entry]) for entry in split.test if not len(entry.rows)]
    notes = plan.notes + _missing_notes(table)
    if untrained:
        notes.append(f"{counted(untrained, 'clip')} counted as wrong, with nothing of the class to train on.")
    return Evaluation(plan.description, notes, table.labels, results)


def score_model(table: FeatureTable, model: Model) -> Evaluation:
    """A saved model on the clips that it wasn't trained on."""
    if table.settings != model.settings:
        theirs, ours = asdict(model.settings), asdict(table.settings)
        differing = " ".join(
            f"--{name.replace('_', '-')} {value}" for name, value in theirs.items() if value != ours[name]
        )
        raise DataError(
            f"the features were not made with the model's settings; extract them again with {differing}"
        )
    seen = SeenFootage(model.trained_on)
    readable = [entry for entry in table.clips if not entry.error]
    clips = [entry for entry in readable if entry.footage not in seen]
    if not any(len(entry.rows) for entry in clips):
        raise DataError(
            "the model was trained on these videos, so scoring it on them would be no test; "
            "extract other videos, or leave out -m to cross-validate"
        )
    notes = _missing_notes(table)
    if len(clips) < len(readable):
        notes.append(f"Left out, as seen in training: {counted(len(readable) - len(clips), 'video')}.")
    if known := sorted(
        {entry.clip.person for entry in clips} & {part.person for part in model.trained_on} - {""}
    ):
        notes.append(f"The model has seen other videos of {', '.join(known)}, so these are not new people.")
    if foreign := sorted({entry.clip.label for entry in clips} - set(model.labels)):
        notes.append(f"The model doesn't know {', '.join(foreign)}; those clips count as wrong.")
    labels = sorted({*table.labels, *model.labels})
    result = Result(model.recipe.classifier or "", labels)
    groups = dict(zip(clips, whole_groups(clips), strict=True))
    started = perf_counter()
    for entry in clips:
        if len(entry.rows):
            head = model.head_for(entry.rows)
            result.outcomes += _outcomes(
                head, model.labels, [entry], [describe(entry.rows, head.view)], groups
            )
        else:
            result.outcomes.append(_nobody(entry, groups[entry]))
    result.predict_seconds = perf_counter() - started
    return Evaluation("A saved model, on videos that it was not trained on", notes, labels, [result])


def _outcomes(
    head: Head,
    labels: Sequence[str],
    clips: list[ClipFeatures],
    described: list[Array],
    groups: dict[ClipFeatures, str],
) -> list[Outcome]:
    outcomes = []
    lengths = [len(entry.rows) for entry in clips]
    for entry, evidence in zip(clips, head.evidence(np.vstack(described)).split(lengths), strict=True):
        weights, sequence = entry.rows["weight"], entry.rows["sequence"]
        is_truth = np.array(labels) == entry.clip.label
        scores, strangeness = evidence.pooled(weights)
        probabilities, unknown = head.decide(scores, strangeness)
        by_sequence = ((np.unique(sequence)[:, None] == sequence) * weights) @ evidence.scores
        sequences = (
            int(is_truth[by_sequence.argmax(axis=1)].sum()),
            max(len(entry.clip.ranges), len(by_sequence)),
        )
        frames = int(is_truth[evidence.scores.argmax(axis=1)].sum()), len(weights)
        best = labels[int(scores.argmax())]
        outcomes.append(
            Outcome(entry, groups[entry], best, float(probabilities.max()), unknown, sequences, frames)
        )
    return outcomes


def _nobody(entry: ClipFeatures, group: str) -> Outcome:
    return Outcome(entry, group, None, sequences=(0, len(entry.clip.ranges) or 1))


def _missing_notes(table: FeatureTable) -> list[str]:
    notes = []
    if table.failures:
        notes.append(f"Left out: {counted(len(table.failures), 'file')} that couldn't be read.")
    if empty := sum(not len(entry.rows) and not entry.error for entry in table.clips):
        notes.append(f"Nobody was found in {counted(empty, 'clip')}; they count as wrong.")
    return notes
