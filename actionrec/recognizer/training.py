"""From a feature table to a model. Everything that is fitted, is fitted here."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from actionrec import bayes
from actionrec.arrays import Array
from actionrec.bayes.discrete import DiscreteClassifier, deal_folds
from actionrec.errors import DataError
from actionrec.features.table import FeatureTable
from actionrec.recognizer.calibration import fit_sharpness, fit_strangest
from actionrec.recognizer.descriptors import mirror
from actionrec.recognizer.examples import Example, as_examples
from actionrec.recognizer.head import CLASSIFIER_TYPES, MIRROR_ODDS, Head, place
from actionrec.recognizer.model import Model
from actionrec.recognizer.projection import PERSON_SPREAD, Projection, fit_projection
from actionrec.settings import Recipe

log = logging.getLogger(__name__)
MAX_CLASSES = 500
INNER_FOLDS = 5
SAMPLES_PER_CLASS = 2000  # with fewer, SPODE's tables are too thinly filled
SAMPLE_BUDGET = 200_000


def train_model(table: FeatureTable, recipe: Recipe) -> Model:
    check_classes(table)
    clips = [entry for entry in table.clips if len(entry.rows)]
    recipe = resolve(recipe, table)
    heads = [Trainer(list(as_examples(clips, view).values()), view).head(recipe) for view in views_of(table)]
    return Model(
        table.settings,
        recipe,
        tuple(table.labels),
        tuple(heads),
        tuple(entry.footage for entry in clips),
        tuple(sum(entry.clip.label == label for entry in clips) for label in table.labels),
    )


def resolve(recipe: Recipe, table: FeatureTable) -> Recipe:
    """The recipe with its classifier named: by default, the one that measures best on such features."""
    if recipe.bins == 0 and not table.settings.is_paper:
        raise DataError("raw counts (--bins 0) need features from 'actionrec extract --features paper'")
    default = "spode" if recipe.parent is not None else "aode" if table.settings.is_paper else "gaussian"
    return replace(recipe, classifier=recipe.classifier or default)


def check_classes(table: FeatureTable) -> None:
    labels = table.labels
    if empty := sorted(set(labels) - {entry.clip.label for entry in table.clips if len(entry.rows)}):
        raise DataError(
            f"nobody was found in any readable clip of the class {', '.join(map(repr, empty))}; "
            "see why with 'actionrec inspect CLIP', then add clips or remove the class"
        )
    if len(labels) < 2:
        raise DataError(
            f"there is only one class, {labels[0]!r}; at least two are needed, each in its own folder"
        )
    if len(labels) > MAX_CLASSES:
        raise DataError(
            f"{len(labels)} classes are past the limit of {MAX_CLASSES}; is each clip in its own folder?"
        )


def views_of(table: FeatureTable) -> list[str]:
    """The heads that the table can train, the best first."""
    if table.settings.is_paper:
        return ["counts"]
    filmed = {entry.clip.label for entry in table.clips if entry.rows["moving"].any()}
    if stills_only := sorted(set(table.labels) - filmed):
        if filmed:
            log.warning(
                "the class %r has only still images, so every class is learned from shape alone",
                stills_only[0],
            )
        return ["shape"]
    return ["motion", "shape"]


class Trainer:
    """Trains heads on one set of examples. The work that all classifiers share is done once."""

    def __init__(self, examples: Sequence[Example], view: str) -> None:
        self._view = view
        self._lesson = Lesson.of(examples, view)
        self.labels = self._lesson.labels
        self._people = len({example.person for example in examples} - {""})
        self._rehearsals = []
        if view == "counts":  # calibration needs no more rows than the other views use
            examples = [example.thinned(len(examples)) for example in examples]
        folds = deal_folds(
            np.array([e.label for e in examples]), np.array([e.group for e in examples]), INNER_FOLDS
        )
        for fold in np.unique(folds):
            kept = [example for example, own in zip(examples, folds, strict=True) if own != fold]
            known = {example.label for example in kept}
            held = [e for e, own in zip(examples, folds, strict=True) if own == fold and e.label in known]
            if len(known) > 1 and held:
                lesson = Lesson.of(kept, view)
                self._rehearsals.append(
                    (lesson, held, place(lesson.projection, np.vstack([e.described for e in held])))
                )

    def head(self, recipe: Recipe) -> Head:
        head = self._lesson.teach(recipe)
        if isinstance(head.classifier, bayes.SPODE):
            recipe = replace(recipe, parent=head.classifier.parent_)
        scores, truths, strangeness = [], [], []
        for lesson, held, placed in self._rehearsals:
            parent = recipe.parent and min(recipe.parent, lesson.inputs.shape[1] - 1)
            evidence = lesson.teach(replace(recipe, parent=parent)).evidence_at(*placed)
            for example, own in zip(held, evidence.split([len(e.weights) for e in held]), strict=True):
                score, strange = own.pooled(example.weights)
                scores.append(score)
                truths.append(lesson.labels.index(example.label))
                strangeness.append(strange[score.argmax()])
        head.sharpness = fit_sharpness(scores, truths, 0.2 if self._view == "counts" else 1)
        if self._view == "motion":
            head.strangest = fit_strangest(np.array(strangeness), self._people)
        return head


@dataclass(frozen=True, eq=False)
class Lesson:
    """The table that a classifier is fitted on."""

    view: str
    labels: list[str]
    projection: Projection | None
    inputs: Array
    classes: Array
    groups: Array

    @classmethod
    def of(cls, examples: Sequence[Example], view: str) -> "Lesson":
        labels, action = np.unique([example.label for example in examples], return_inverse=True)
        clip = np.repeat(np.arange(len(examples)), [len(example.weights) for example in examples])
        described = np.vstack([example.described for example in examples])
        groups = np.unique([example.group for example in examples], return_inverse=True)[1]
        if view == "counts":  # as published: every key frame counts once
            return cls(view, labels.tolist(), None, described, action[clip], groups[clip])
        # Every action weighs the same, and every clip the same within its action.
        weights = (
            np.concatenate([e.weights / e.weights.sum() for e in examples])
            / np.bincount(action)[action[clip]]
        )
        if varied := [example.varied for example in examples if example.varied is not None]:
            described, clip, weights = np.vstack([described, *varied]), np.tile(clip, 2), np.tile(weights, 2)
        described = np.vstack([described, mirror(described)])
        classes = np.r_[2 * action[clip], 2 * action[clip] + 1]
        weights = np.r_[weights, MIRROR_ODDS * weights]
        projection = fit_projection(described, classes, weights)
        drawn, scatter = _draw(classes, weights, projection.axes.shape[1])
        inputs = ((described - projection.centre) @ projection.loadings)[drawn] + scatter
        return cls(view, labels.tolist(), projection, inputs, classes[drawn], groups[clip[drawn % len(clip)]])

    def teach(self, recipe: Recipe) -> Head:
        classifier = CLASSIFIER_TYPES[recipe.classifier or ""](alpha=recipe.alpha)
        if isinstance(classifier, bayes.SPODE):
            classifier.parent = recipe.parent
        binned = isinstance(classifier, DiscreteClassifier) and recipe.bins > 0
        head = Head(
            self.view,
            self.projection,
            bayes.QuantileBinner(recipe.bins).fit(self.inputs) if binned else None,
            classifier,
        )
        try:
            classifier.fit(head.inputs(self.inputs), self.classes, groups=self.groups)
        except ValueError as error:
            raise DataError(f"cannot train {recipe.classifier}: {error}") from error
        return head


def _draw(classes: Array, weights: Array, axes: int) -> tuple[Array, Array]:
    """Equally many rows of each class, in proportion to their weights, and a scatter for each.

    The scatter stands for people not yet seen. It is the same in every class, and each row is
    drawn with it and against it, so it favours no class and moves no mean.
    """
    half = min(SAMPLES_PER_CLASS, SAMPLE_BUDGET // (classes.max() + 1)) // 2
    scatter = np.random.default_rng(0).standard_normal((half, axes))
    scatter = np.vstack([scatter, -scatter]) * (PERSON_SPREAD / scatter.std(axis=0))
    drawn = []
    for label in range(classes.max() + 1):
        members = np.flatnonzero(classes == label)
        running = np.cumsum(weights[members])
        drawn += 2 * [members[np.searchsorted(running, (np.arange(half) + 0.5) / half * running[-1])]]
    return np.concatenate(drawn), np.tile(scatter.astype(np.float32), (classes.max() + 1, 1))
