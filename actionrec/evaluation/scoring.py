"""Training and testing over a plan's splits, and testing a saved model."""

from collections.abc import Sequence
from time import perf_counter

import numpy as np

from actionrec.cues.registry import serves
from actionrec.datasets.clip import UNKNOWN
from actionrec.errors import DataError
from actionrec.evaluation import splits
from actionrec.evaluation.metrics import Outcome
from actionrec.evaluation.results import Evaluation, Result
from actionrec.features.extraction import Progress
from actionrec.features.footage import SeenFootage
from actionrec.features.table import ClipFeatures, FeatureTable, as_options
from actionrec.recognizer.examples import whole_groups
from actionrec.recognizer.head import Head
from actionrec.recognizer.model import Model
from actionrec.recognizer.training import Material, Trainer, check_classes, is_filmed, media_of, resolve
from actionrec.recognizer.verdict import Tally
from actionrec.settings import Recipe
from actionrec.text import counted

PLANS = {"people": splits.by_people, "split": splits.given, "official": splits.official}


def cross_validate(
    table: FeatureTable,
    recipes: Sequence[Recipe],
    protocol: str,
    progress: Progress,
) -> Evaluation:
    """Each recipe, trained anew on the training side of each split."""
    check_classes(table)
    clips = [entry for entry in table.clips if not entry.error]
    plan = PLANS[protocol](clips)
    recipes = [resolve(recipe, table) for recipe in recipes]
    results = [Result(recipe.classifier or "", table.labels) for recipe in recipes]
    groups = dict(zip(clips, whole_groups(clips), strict=True))
    media = media_of(table)
    medium_of = {entry: media[0 if is_filmed(entry) else -1] for entry in clips if len(entry.rows)}
    materials = {medium: Material(clips, table.settings, medium) for medium in set(medium_of.values())}
    untrained = 0
    for split in progress(iter(plan.splits), len(plan.splits)):
        for medium, material in materials.items():
            test = [entry for entry in split.test if medium_of.get(entry) == medium]
            if not test:
                continue
            training = set(split.train)
            chosen = np.array([entry in training for entry in material.clips])
            if len(set(material.labels[chosen])) < 2:
                raise DataError(
                    "too few separate videos to hold any out: a split would leave under two classes"
                )
            started = perf_counter()
            trainer = Trainer(material, chosen)
            trainer.weigh()
            prepared = perf_counter()
            untrained += sum(entry.clip.label not in trainer.labels for entry in test)
            for recipe, result in zip(recipes, results, strict=True):
                begun = perf_counter()
                head = trainer.head(recipe)
                trained = perf_counter()
                result.outcomes += _outcomes(head, test, groups)
                result.train_seconds += prepared - started + trained - begun
                result.predict_seconds += perf_counter() - trained
        for result in results:
            result.outcomes += [_nobody(entry, groups[entry]) for entry in split.test if not len(entry.rows)]
    notes = plan.notes + _missing_notes(table)
    if untrained:
        notes.append(f"{counted(untrained, 'clip')} counted as wrong, with nothing of the class to train on.")
    return Evaluation(plan.description, notes, table.labels, results)


def score_model(table: FeatureTable, model: Model) -> Evaluation:
    """A saved model on the clips that it wasn't trained on."""
    if not serves(table.settings, model.settings):
        differing = as_options(model.settings, table.settings)
        raise DataError(
            f"the features were not made with the model's settings; extract them again with {differing}"
        )
    seen = SeenFootage(model.trained_on)
    readable = [entry for entry in table.clips if not entry.error]
    clips = [entry for entry in readable if model.disguised(entry.footage) not in seen]
    if not any(len(entry.rows) for entry in clips):
        raise DataError(
            "the model was trained on these videos, so scoring it on them would be no test; "
            "extract other videos, or leave out -m to cross-validate"
        )
    notes = _missing_notes(table)
    if len(clips) < len(readable):
        notes.append(f"Left out, as seen in training: {counted(len(readable) - len(clips), 'video')}.")
    trained = {part.person for part in model.trained_on} - {""}
    if known := sorted({e.clip.person for e in clips if model.disguised(e.footage).person in trained}):
        notes.append(f"The model has seen other videos of {', '.join(known)}, so these are not new people.")
    if foreign := sorted({entry.clip.label for entry in clips} - set(model.labels)):
        notes.append(f"The model doesn't know {', '.join(foreign)}; those clips count as wrong.")
    labels = sorted({*table.labels, *model.labels})
    result = Result(model.recipe.classifier or "", labels)
    groups = dict(zip(clips, whole_groups(clips), strict=True))
    started = perf_counter()
    for entry in clips:
        if len(entry.rows):
            result.outcomes += _outcomes(model.head_for(is_filmed(entry)), [entry], groups)
        else:
            result.outcomes.append(_nobody(entry, groups[entry]))
    result.predict_seconds = perf_counter() - started
    return Evaluation("A saved model, on videos that it was not trained on", notes, labels, [result])


def _outcomes(head: Head, clips: list[ClipFeatures], groups: dict[ClipFeatures, str]) -> list[Outcome]:
    outcomes = []
    for entry in clips:
        evidence = head.evidence(entry.rows)
        verdict = Tally(head, head.labels).add(evidence).verdict()
        if verdict.label is None:
            outcomes.append(_nobody(entry, groups[entry]))
            continue
        is_truth, sequence = np.array(head.labels) == entry.clip.label, entry.rows["sequence"]
        judged = evidence.weights > 0
        parts = [evidence[judged & (sequence == number)] for number in np.unique(sequence[judged])]
        named = [Tally(head, head.labels).add(part).verdict(allowance=np.inf).label for part in parts]
        sequences = named.count(entry.clip.label), max(len(entry.clip.ranges), len(named))
        frames = int(is_truth[evidence.scores[judged].argmax(axis=1)].sum()), int(judged.sum())
        best, confidence = next(iter(verdict.scores.items()))
        outcomes.append(
            Outcome(entry, groups[entry], best, confidence, verdict.label == UNKNOWN, sequences, frames)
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
