"""Adding classes to a model whose clips are not at hand."""

from collections import Counter
from dataclasses import replace

import numpy as np

from actionrec import bayes
from actionrec.arrays import Array
from actionrec.cues.registry import serves
from actionrec.errors import DataError
from actionrec.features.table import FeatureTable, as_options
from actionrec.recognizer.classifier import CueClassifier
from actionrec.recognizer.components import Components, as_components
from actionrec.recognizer.examples import Examples
from actionrec.recognizer.fitting import TrainingSet
from actionrec.recognizer.head import Head
from actionrec.recognizer.model import Model
from actionrec.recognizer.projection import component_means, spanning
from actionrec.recognizer.training import Material, check_classes, is_filmed, resolve, showed_people
from actionrec.settings import Recipe

SIGN_PATTERNS = 32  # enough that the rows which stand for a component spread alike in every direction


def extend_model(base: Model, table: FeatureTable, recipe: Recipe) -> Model:
    """The base keeps its cues, their weights, its measure of distance and its calibration."""
    check_classes(table, fewest=1)
    _check_settings(base, table)
    clips = [entry for entry in table.clips if len(entry.rows)]
    recipe = resolve(recipe, table)
    if base.video and (
        stills := set(table.labels) - {e.clip.label for e in clips if is_filmed(e)} - set(base.labels)
    ):
        raise DataError(
            f"the model judges video, but the class {min(stills)!r} has only still images; add clips of it"
        )
    heads = {
        medium: _extended(head, Material(clips, table.settings, medium), recipe)
        for medium, head in base.heads.items()
    }
    counts = Counter(dict(zip(base.labels, base.clip_counts, strict=True))) + Counter(
        e.clip.label for e in clips
    )
    labels, base = tuple(sorted({*base.labels, *table.labels})), base.anonymous()
    return replace(
        base,
        recipe=recipe,
        labels=labels,
        clip_counts=tuple(counts[label] for label in labels),
        video=heads.get("video"),
        photo=heads["photo"],
        trained_on=(*base.trained_on, *(base.disguised(entry.footage) for entry in clips)),
    )


def _check_settings(base: Model, table: FeatureTable) -> None:
    if not serves(table.settings, base.settings):
        raise DataError(
            "the features don't suit the model that is to be extended; "
            f"extract them again with {as_options(base.settings, table.settings)}"
        )


def _extended(head: Head, material: Material, recipe: Recipe) -> Head:
    if not material.clips:
        return replace(
            head,
            classifiers=[
                _refitted(part, None, material, head, head.labels, recipe) for part in head.classifiers
            ],
        )
    labels = tuple(sorted({*head.labels, *material.labels.tolist()}))
    examples = dict(zip(material.cues, material.examples, strict=True))
    old = np.searchsorted(labels, head.labels)
    needs_person = showed_people(material.clips, [part.cue for part in head.classifiers], labels)
    resting = np.zeros(len(labels), bool)
    needs_person[old], resting[old] = head.needs_person, head.resting
    parts = [_refitted(part, examples[part.cue], material, head, labels, recipe) for part in head.classifiers]
    return replace(
        head,
        labels=labels,
        classifiers=parts,
        needs_person=needs_person,
        resting=resting,
        accuracies=dict.fromkeys(head.accuracies),  # the base's were measured on other classes
    )


def _refitted(
    part: CueClassifier,
    examples: Examples | None,
    material: Material,
    head: Head,
    labels: tuple[str, ...],
    recipe: Recipe,
) -> CueClassifier:
    renumbered = np.searchsorted(labels, head.labels)
    rows = _remembered(part, renumbered)
    if examples and len(examples.clip):
        actions = np.searchsorted(labels, material.labels)
        rows = _together(
            rows,
            as_components(part.cue, examples, actions, material.groups, rows.values),
            bool(part.projection),
        )
    if missing := set(range(len(labels))) - set(rows.actions.tolist()):
        raise DataError(f"the {part.cue.title} cue sees nothing in the clips of {labels[min(missing)]!r}")
    projection = part.projection
    if projection:
        means = component_means(rows.values, rows.components, rows.weights)
        projection = replace(spanning(means, projection.whitening), power=projection.power)
        rows = rows.with_values(projection.position(rows.values))
    elif isinstance(part.classifier, bayes.SPODE) and recipe.parent is None:
        # The rows that were kept don't say whose they are, so no fair search can be made among them.
        recipe = replace(recipe, parent=part.classifier.parent_)
    usual = np.tile(part.usual.mean(axis=0), (len(labels), 1))
    usual[renumbered] = part.usual
    return replace(
        TrainingSet(part.cue, len(labels), projection, rows).fit(recipe), usual=usual, weight=part.weight
    )


def _remembered(part: CueClassifier, renumbered: Array) -> Components:
    """Rows that stand for those on which the classifier was trained."""
    if part.projection is None:
        if not part.kept:
            raise DataError(
                "a model of paper features from format version 1 can't be extended; train it again"
            )
        values, components = (
            part.kept["values"].astype(np.float32),
            np.searchsorted(part.actions, part.kept["actions"]),
        )
    else:
        # Each row lies a deviation to either side of its component's mean, on every axis.
        variances = (
            getattr(part.classifier, "variances_", np.array(1 + part.cue.scatter**2)) - part.cue.scatter**2
        )
        deviations = np.sqrt(np.maximum(variances, 0)).astype(np.float32)
        means = part.projection.means
        signs = np.random.default_rng(0).choice(np.float32([-1, 1]), (SIGN_PATTERNS, 1, means.shape[1]))  # type: ignore[arg-type]
        positions = means + np.vstack([signs, -signs]) * deviations
        values = part.projection.descriptors_at(positions.reshape(-1, means.shape[1]))
        components = np.tile(np.arange(len(means)), len(positions))
    groups = -1 - np.arange(len(values))
    return Components(
        values, components, np.ones(len(values)), groups, renumbered[part.actions], part.log_odds
    )


def _together(old: Components, new: Components, apart: bool) -> Components:
    """An action that both have keeps the components of each `apart`, or else they become one."""
    actions, log_odds = np.r_[old.actions, new.actions], np.r_[old.log_odds, new.log_odds]
    keys = actions * len(actions) + apart * np.arange(len(actions))
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return Components(
        np.vstack([old.values, new.values]),
        numbers[np.r_[old.components, new.components + len(old.actions)]],
        np.r_[old.weights, new.weights],
        np.r_[old.groups, new.groups],
        actions[first],
        log_odds[first],
    )
