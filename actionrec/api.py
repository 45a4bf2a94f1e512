"""The steps of the command line, as functions. Expected failures raise ActionrecError."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence

from actionrec.datasets.discovery import find_clips
from actionrec.datasets.folders import expand
from actionrec.evaluation.paper import Experiment, run_experiment
from actionrec.evaluation.results import Evaluation
from actionrec.evaluation.scoring import PLANS, cross_validate, score_model
from actionrec.features.extraction import extract_clips
from actionrec.features.table import FeatureTable
from actionrec.features.tablefile import kind_of_table, load_features, save_features
from actionrec.features.timing import check_rate
from actionrec.files import PathLike, check_output
from actionrec.recognizer import modelfile
from actionrec.recognizer.explanation import Explanation, explain_input
from actionrec.recognizer.model import Model
from actionrec.recognizer.modelfile import save_model
from actionrec.recognizer.prediction import Prediction, Reading, Request, predict_all
from actionrec.recognizer.timeline import Segment
from actionrec.recognizer.training import train_model
from actionrec.settings import CLASSIFIERS, FeatureSettings, Recipe

__all__ = ["load_features", "save_features", "save_model"]


def extract(
    paths: PathLike | Iterable[PathLike] = "data",
    output: PathLike | None = None,
    *,
    features: str = FeatureSettings.features,
    step: int = FeatureSettings.step,
    person: str | None = None,
    class_level: int | None = None,
    fps: float | None = None,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    **stages: int,
) -> FeatureTable:
    """Features of labelled folders, files or manifests. Files that fail are in the table's `failures`.

    `stages` are the published method's `blur`, `threshold`, `min_edge` and `closing`. `force` lets
    `output` replace a file that is not a table of ours.
    """
    check_rate(fps)
    given = _as_list(paths)
    if output is not None:
        check_output(output, kind_of_table(output), given, force=force)
    settings = FeatureSettings(features, step, **stages)
    clips = find_clips(given, person, class_level=class_level, fps=fps)
    return extract_clips(clips, settings, output, fps=fps, force=force, jobs=jobs, scheduler=scheduler)


def train(
    features: FeatureTable | PathLike,
    model: str | None = None,
    *,
    alpha: float = Recipe.alpha,
    bins: int = Recipe.bins,
    parent: int | None = None,
) -> Model:
    """Train a classifier: nb, gaussian, kde, spode, tan or aode, by default the best for the features."""
    return train_model(_table(features), Recipe(model, alpha, bins, parent))


def evaluate(
    features: FeatureTable | PathLike,
    model: Model | str | Sequence[str] | None = None,
    *,
    protocol: str = "people",
    alpha: float = Recipe.alpha,
    bins: int = Recipe.bins,
    parent: int | None = None,
) -> Evaluation:
    """Cross-validate the named classifiers ('all' for every one), or score a trained Model."""
    if isinstance(model, Model):
        return score_model(_table(features), model)
    if protocol not in PLANS:
        raise ValueError(f"protocol must be one of {', '.join(PLANS)}")
    names = (
        [None]
        if model is None
        else CLASSIFIERS
        if model == "all"
        else [model]
        if isinstance(model, str)
        else model
    )
    return cross_validate(_table(features), [Recipe(name, alpha, bins, parent) for name in names], protocol)


def paper_experiment(
    features: FeatureTable | PathLike, models: Sequence[str] = ("nb", "spode"), *, seed: int = 0
) -> Experiment:
    """The paper's comparison on 100 training and 50 test images of KTH, over seeded repeats."""
    return run_experiment(_table(features), [Recipe(name) for name in models], seed=seed)


def load_model(path: PathLike | None = None) -> Model:
    """A saved model, or for None or 'bundled' the bundled one."""
    return modelfile.load_model(modelfile.BUNDLED if path is None else modelfile.model_path(path))


def predict(
    inputs: PathLike | Iterable[PathLike],
    model: Model | PathLike | None = None,
    *,
    start: float = 0,
    end: float = math.inf,
    fps: float | None = None,
    segments: bool = False,
    closed_set: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Prediction]:
    """One prediction for each video or image, folders included. A file that fails has an `error`."""
    request = Request(_model(model), start, end, segments, closed_set, fps)
    return list(predict_all(expand(_as_list(inputs)), request, jobs=jobs, scheduler=scheduler))


def segments(
    path: PathLike,
    model: Model | PathLike | None = None,
    *,
    start: float = 0,
    end: float = math.inf,
    fps: float | None = None,
    closed_set: bool = False,
) -> Iterator[Segment]:
    """Each stretch of one action in a video, or in standard input ('-'), as soon as it closes."""
    return iter(Reading(os.fspath(path), Request(_model(model), start, end, True, closed_set, fps)))


def explain(
    path: PathLike,
    model: Model | PathLike | None = None,
    *,
    start: float = 0,
    end: float = math.inf,
    fps: float | None = None,
) -> Explanation:
    """Why the best action beat the next best."""
    return explain_input(os.fspath(path), Request(_model(model), start, end, fps=fps))


def _as_list(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _table(features: FeatureTable | PathLike) -> FeatureTable:
    return features if isinstance(features, FeatureTable) else load_features(features)


def _model(model: Model | PathLike | None) -> Model:
    return model if isinstance(model, Model) else load_model(model)
