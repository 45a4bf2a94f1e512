"""From features to models, and to measurements of them."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from threadpoolctl import threadpool_limits

from actionrec import marks
from actionrec.api.arguments import as_model
from actionrec.evaluation.paper import Experiment, run_experiment
from actionrec.evaluation.results import Evaluation
from actionrec.evaluation.scoring import PLANS, cross_validate, score_model
from actionrec.features.extraction import Progress, unseen
from actionrec.features.table import FeatureTable, merged
from actionrec.features.tablefile import load_features
from actionrec.files import PathLike, check_output
from actionrec.recognizer.extension import extend_model
from actionrec.recognizer.model import Model
from actionrec.recognizer.modelfile import model_path, save_model
from actionrec.recognizer.training import train_model
from actionrec.settings import CLASSIFIERS, Recipe

Features = FeatureTable | PathLike | Sequence[FeatureTable | PathLike]


def train(
    features: Features,
    model: str | None = None,
    *,
    alpha: float | None = None,
    bins: int | None = None,
    parent: int | None = None,
    extend: Model | PathLike | None = None,
    output: PathLike | None = None,
    force: bool = False,
) -> Model:
    """Train a classifier: nb, gaussian, kde, spode, tan or aode, by default the best for the features.

    With `extend`, the features' classes are added to those of that model, whose choices are the defaults.
    With `output`, it is also saved.
    """
    base = None if extend is None else as_model(extend)
    model = model or (None if parent is None else "spode")
    given: dict[str, Any] = {"classifier": model, "alpha": alpha, "bins": bins, "parent": parent}
    recipe = replace(base.recipe if base else Recipe(), **{k: v for k, v in given.items() if v is not None})
    table = _table(features)
    if output is not None:
        inputs = [*_paths(features), *(entry.clip.path for entry in table.clips)]
        inputs += [] if extend is None or isinstance(extend, Model) else [model_path(extend)]
        check_output(output, marks.MODEL, inputs, force=force)
    # On busy cores, BLAS threads that wait for each other are several times slower.
    with threadpool_limits(1):
        trained = extend_model(base, table, recipe) if base else train_model(table, recipe)
    if output is not None:
        save_model(trained, output, force=force)
    return trained


def evaluate(
    features: Features,
    model: Model | str | Sequence[str] | None = None,
    *,
    protocol: str | None = None,
    alpha: float = Recipe.alpha,
    bins: int = Recipe.bins,
    parent: int | None = None,
    report: PathLike | None = None,
    force: bool = False,
    progress: Progress = unseen,
) -> Evaluation:
    """Cross-validate the named classifiers ('all' for every one), or score a trained Model.

    The `protocol` is by default the clips' own split if they have one, and else 'people'.
    """
    if protocol not in (None, *PLANS):
        raise ValueError(f"protocol must be one of {', '.join(PLANS)}")
    if report is not None:
        check_output(report, marks.REPORT, _paths(features), force=force)
    table = _table(features)
    if isinstance(model, Model):
        found = score_model(table, model)
    else:
        names = (
            CLASSIFIERS if model == "all" else [model] if model is None or isinstance(model, str) else model
        )
        sides = {entry.clip.split for entry in table.clips}
        protocol = protocol or ("split" if "train" in sides and sides & {"val", "test"} else "people")
        with threadpool_limits(1):
            found = cross_validate(
                table, [Recipe(name, alpha, bins, parent) for name in names], protocol, progress
            )
    if report is not None:
        from actionrec.report.page import write_report

        write_report(found, report, force=force)
    return found


def paper_experiment(
    features: Features,
    models: Sequence[str] = ("nb", "spode"),
    *,
    seed: int = 0,
    alpha: float = Recipe.alpha,
    bins: int = Recipe.bins,
    parent: int | None = None,
) -> Experiment:
    """The paper's comparison on 100 training and 50 test images of KTH, over seeded repeats."""
    return run_experiment(_table(features), [Recipe(name, alpha, bins, parent) for name in models], seed=seed)


def _parts(features: Features) -> Sequence[FeatureTable | PathLike]:
    parts = [features] if isinstance(features, FeatureTable | str | os.PathLike) else features
    if not parts:
        raise ValueError("expected at least one feature table")
    return parts


def _paths(features: Features) -> list[PathLike]:
    return [part for part in _parts(features) if not isinstance(part, FeatureTable)]


def _table(features: Features) -> FeatureTable:
    parts = _parts(features)
    tables = [part if isinstance(part, FeatureTable) else load_features(part) for part in parts]
    names = [f"table {i}" if isinstance(p, FeatureTable) else os.fspath(p) for i, p in enumerate(parts, 1)]
    return tables[0] if len(tables) == 1 else merged(tables, names)
