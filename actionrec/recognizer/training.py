"""From a feature table to a model. Everything that is fitted, is fitted by a Trainer."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from actionrec import bayes
from actionrec.arrays import Array
from actionrec.bayes.discrete import deal_folds
from actionrec.cues.base import Cue
from actionrec.cues.registry import CUES, feature_set
from actionrec.datasets.clip import UNKNOWN
from actionrec.errors import DataError
from actionrec.features.table import ClipFeatures, FeatureTable
from actionrec.people.sighting import SURE
from actionrec.recognizer import calibration
from actionrec.recognizer.calibration import HeldOut
from actionrec.recognizer.classifier import CueClassifier
from actionrec.recognizer.examples import ROW_BUDGET, STILL_BUDGET, Examples, as_examples, whole_groups
from actionrec.recognizer.fitting import TrainingSet
from actionrec.recognizer.head import Head
from actionrec.recognizer.model import Model
from actionrec.recognizer.verdict import Pool
from actionrec.settings import FeatureSettings, Recipe

log = logging.getLogger(__name__)
MAX_CLASSES = 500
INNER_FOLDS = 5
ENOUGH_HELD = 600  # clips; further folds would tell little more
GOOD_ENOUGH = (
    0.8  # the held-out accuracy from which the first cue is preferred to one that may see a confound
)
RAW_SHARPNESS = 0.2  # the default without a projection, as correlated counts are each counted in full


def train_model(table: FeatureTable, recipe: Recipe) -> Model:
    check_classes(table)
    clips = [entry for entry in table.clips if len(entry.rows)]
    recipe = resolve(recipe, table)
    heads = {}
    for medium in media_of(table):
        trainer = Trainer(Material(clips, table.settings, medium))
        heads[medium] = trainer.head(recipe)
        for confound in trainer.confounds if len(heads) == 1 else ():
            log.warning("the model rests mostly on %s", confound)
    counts = Counter(entry.clip.label for entry in clips)
    labels = tuple(label for label in table.labels if label != UNKNOWN)
    footage = tuple(entry.footage for entry in clips)
    return Model(
        table.settings,
        recipe,
        labels,
        tuple(counts[k] for k in labels),
        heads.get("video"),
        heads["photo"],
        footage,
    ).anonymous()


def resolve(recipe: Recipe, table: FeatureTable) -> Recipe:
    """The recipe with its classifier named: by default, the one that measures best on such features."""
    chosen = feature_set(table.settings)
    if recipe.bins == 0 and any(CUES[name].projected for name in chosen.photo):
        raise DataError("raw counts (--bins 0) need features from 'actionrec extract --features paper'")
    return replace(
        recipe, classifier=recipe.classifier or ("spode" if recipe.parent is not None else chosen.classifier)
    )


def check_classes(table: FeatureTable, *, fewest: int = 2) -> None:
    labels = table.labels
    if empty := sorted(set(labels) - {entry.clip.label for entry in table.clips if len(entry.rows)}):
        raise DataError(
            f"nobody was found in any readable clip of the class {', '.join(map(repr, empty))}; "
            "see why with 'actionrec inspect CLIP', then add clips or remove the class"
        )
    if len(set(labels) - {UNKNOWN}) < fewest:
        raise DataError(
            f"there is only one class, {labels[0]!r}; at least two are needed, each in its own folder"
        )
    if len(labels) > MAX_CLASSES:
        raise DataError(
            f"{len(labels)} classes are past the limit of {MAX_CLASSES}; is each clip in its own folder?"
        )


def is_filmed(entry: ClipFeatures) -> bool:
    return bool(entry.rows["moving"][:1].any())


def media_of(table: FeatureTable) -> list[str]:
    """The heads that the table can train, the best first."""
    filmed = {entry.clip.label for entry in table.clips if is_filmed(entry)}
    stills_only = sorted(set(table.labels) - filmed)
    if stills_only and filmed:
        log.warning(
            "the class %r has only still images, so every class is judged frame by frame", stills_only[0]
        )
    return ["photo"] if stills_only else ["video", "photo"]


class Material:
    """The clips that suit one medium, described by each of its cues. Nothing here is fitted."""

    def __init__(self, clips: Sequence[ClipFeatures], settings: FeatureSettings, medium: str) -> None:
        chosen = feature_set(settings)
        self.prior = chosen.video if medium == "video" else chosen.photo
        self.cues = [CUES[name] for name in self.prior]
        self.clips = [entry for entry in clips if len(entry.rows) and (medium == "photo" or is_filmed(entry))]
        # Beside a head for video, that for photos must answer for single frames.
        self.by_frame = medium == "photo" and all(cue.projected for cue in self.cues)
        budget = STILL_BUDGET if self.by_frame else ROW_BUDGET
        self.examples = [
            as_examples(self.clips, cue, budget=budget if cue.projected else None) for cue in self.cues
        ]
        self.labels = np.array([entry.clip.label for entry in self.clips])
        self.groups = np.unique(whole_groups(self.clips), return_inverse=True)[1]


class Trainer:
    """Trains heads on the `chosen` clips, or on all. The work that all classifiers share is done once."""

    def __init__(self, material: Material, chosen: Array | None = None) -> None:
        self._material = material
        self._chosen = np.ones(len(material.clips), bool) if chosen is None else chosen
        self.labels = tuple(np.unique(material.labels[self._chosen]).tolist())
        self._actions = np.searchsorted(self.labels, material.labels)
        self._sets: dict[tuple[int, int], TrainingSet | None] = {}
        self.confounds: list[str] = []  # of the cues on which the last head rests

    def head(self, recipe: Recipe) -> Head:
        material, (weights, trial) = self._material, self._fusion
        kept = np.flatnonzero(weights).tolist()
        parts = [self._fit(cue, None, recipe) for cue in kept]
        classifiers = [part for part in parts if part]
        held = trial.of_cues(kept)
        accuracies = {cue.name: trial.accuracy(i) for i, cue in enumerate(material.cues)}
        if recipe.classifier != "gaussian":
            held = self._held_out(
                {cue: _with_parent(recipe, part) for cue, part in zip(kept, parts, strict=True)}
            )
            accuracies |= {material.cues[cue].name: held.accuracy(i) for i, cue in enumerate(kept)}
        projected = all(part.projection for part in classifiers)
        people = len({entry.clip.person for entry in self._clips} - {""})
        usual, limits = calibration.fit_limits(
            held,
            weights[kept],
            np.array([part.cue.wariness for part in classifiers]),
            people or len(set(material.groups[self._chosen])),
        )
        for part, weight, own in zip(classifiers, weights[kept], usual, strict=True):
            part.weight, part.usual = float(weight), own
            if limits and part.projection:
                part.usual = calibration.within_gaps(own, limits, part.projection.means, part.actions)
        return Head(
            self.labels,
            classifiers,
            accuracies,
            showed_people(self._clips, [part.cue for part in classifiers], self.labels),
            np.zeros(len(self.labels), bool),
            calibration.fit_sharpness(held, weights[kept], 1 if projected else RAW_SHARPNESS),
            held.ceiling,
            limits if projected else None,
        )

    def weigh(self) -> Array:
        """The cues' weights, which are the same for every classifier."""
        return self._fusion[0]

    @cached_property
    def _clips(self) -> list[ClipFeatures]:
        return [entry for entry, chosen in zip(self._material.clips, self._chosen, strict=True) if chosen]

    @cached_property
    def _fusion(self) -> tuple[Array, HeldOut]:
        """The cues' weights, and the trial that set them. The quickest classifier stands in for all."""
        material, actions = self._material, self._actions[self._chosen]
        held = self._held_out(dict.fromkeys(range(len(material.cues)), Recipe("gaussian")))
        # A cue can serve only if it sees some clip of every action.
        allowed = np.array(
            [
                len(set(self._actions[e.clip[self._chosen[e.clip]]])) == len(self.labels)
                for e in material.examples
            ]
        )
        if not allowed.any():
            raise DataError(
                "some class has no clip in which joints were found; see why with 'actionrec inspect CLIP'"
            )
        rows, groups = [entry.rows for entry in self._clips], material.groups[self._chosen]
        confounds = [cue.confound(rows, actions, groups) for cue in material.cues]
        if allowed[0] and (held.accuracy(0) or 0) >= GOOD_ENOUGH:
            allowed[1:] &= np.array([confound is None for confound in confounds[1:]], bool)
        weights = calibration.fit_weights(held, np.array(list(material.prior.values())), allowed)
        accuracies = [(held.accuracy(i) or 0) * (weight > 0) for i, weight in enumerate(weights)]
        leading = int(np.argmax(accuracies))  # a small weight is enough where the other cues can't decide
        self.confounds = [
            f"the {cue.title} cue, and {confound}"
            for i, (cue, confound) in enumerate(zip(material.cues, confounds, strict=True))
            if confound and (weights[i] > 0.5 or (i == leading and weights[i]))
        ]
        return weights, held

    @cached_property
    def _folds(self) -> list[tuple[Array, Array]]:
        """For each inner fold, which clips train and which are held out."""
        fold_of = np.full(len(self._chosen), -1)
        fold_of[self._chosen] = deal_folds(
            self._actions[self._chosen], self._material.groups[self._chosen], INNER_FOLDS
        )
        folds: list[tuple[Array, Array]] = []
        for fold in range(INNER_FOLDS):
            train = self._chosen & (fold_of != fold)
            held = (fold_of == fold) & np.isin(self._actions, self._actions[train])
            if (
                held.any()
                and len(set(self._actions[train])) > 1
                and sum(h.sum() for _, h in folds) < ENOUGH_HELD
            ):
                folds.append((train, held))
        return folds

    def _fit(self, cue: int, fold: int | None, recipe: Recipe) -> CueClassifier | None:
        """On a fold's training clips or else on all; None if the cue sees none of them."""
        key, material = (cue, -1 if fold is None else fold), self._material
        if key not in self._sets:
            examples = material.examples[cue].of(self._chosen if fold is None else self._folds[fold][0])
            self._sets[key] = (
                TrainingSet.of(material.cues[cue], examples, self._actions, material.groups, len(self.labels))
                if len(examples.clip)
                else None
            )
        rows = self._sets[key]
        if rows and fold is not None and recipe.parent:  # a fold may have fewer axes
            recipe = replace(recipe, parent=min(recipe.parent, rows.rows.values.shape[1] - 1))
        return rows.fit(recipe) if rows else None

    def _held_out(self, recipes: dict[int, Recipe]) -> HeldOut:
        clips = np.concatenate([np.flatnonzero(held) for _, held in self._folds] or [np.empty(0, int)])[
            : 2 * ENOUGH_HELD
        ]
        place = dict(zip(clips.tolist(), range(len(clips)), strict=True))
        scores = np.zeros((len(recipes), len(clips), len(self.labels)))
        strangeness, seen = np.zeros((*scores.shape, 2)), np.zeros(scores.shape[:2], bool)
        for row, (cue, recipe) in enumerate(recipes.items()):
            for fold, (_, held) in enumerate(self._folds):
                examples = self._material.examples[cue].of(held & np.isin(np.arange(len(held)), clips))
                if len(examples.clip) and (part := self._fit(cue, fold, recipe)):
                    for clip, pool in _pooled(part, examples, by_frame=self._material.by_frame):
                        at = row, place[clip]
                        scores[at], strangeness[at], seen[at] = pool.scores, pool.strangeness, True
        return HeldOut(self._actions[clips], scores, strangeness, seen)


def showed_people(clips: Sequence[ClipFeatures], cues: Sequence[Cue], labels: Sequence[str]) -> Array:
    """For each label, whether most of its clips surely show someone."""
    votes = Counter[str]()
    for entry in clips:
        votes[entry.clip.label] += 1 if any(cue.presence(entry.rows).max() >= SURE for cue in cues) else -1
    return np.array([votes[label] > 0 for label in labels])


def _pooled(part: CueClassifier, examples: Examples, *, by_frame: bool) -> list[tuple[int, Pool]]:
    """Each clip's evidence or, `by_frame`, that of its middle key frame alone."""
    scores, strangeness = part.judge(examples.described[0])
    clips, starts, counts = np.unique(examples.clip, return_index=True, return_counts=True)
    if by_frame:
        starts, counts = starts + counts // 2, np.ones_like(counts)
    spans = map(slice, starts, starts + counts)
    pools = [Pool().add(scores[span], strangeness[span], examples.weights[span]) for span in spans]
    return list(zip(clips.tolist(), pools, strict=True))


def _with_parent(recipe: Recipe, part: CueClassifier | None) -> Recipe:
    """So that the inner folds needn't search for SPODE's super-parent again."""
    if part and isinstance(part.classifier, bayes.SPODE):
        return replace(recipe, parent=part.classifier.parent_)
    return recipe
