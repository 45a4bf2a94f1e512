"""The model file: a joblib dump of built-in values only. docs/formats.md describes it."""

import math
import pickle
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from actionrec import bayes, marks
from actionrec.arrays import Array
from actionrec.cues.registry import CUES, feature_set
from actionrec.datasets.clip import UNKNOWN
from actionrec.errors import FormatError, OutputError
from actionrec.features.footage import Footage
from actionrec.features.tablefile import check_weights, weights_of
from actionrec.files import PathLike, atomic_write, open_regular
from actionrec.formats import upgrade, v2
from actionrec.formats.arrays import pack, unpack
from actionrec.formats.pickles import MAX_VALUES, unpickle
from actionrec.formats.schema import parse
from actionrec.recognizer.classifier import CLASSIFIER_TYPES, CueClassifier
from actionrec.recognizer.head import Head
from actionrec.recognizer.model import Model
from actionrec.recognizer.projection import Projection
from actionrec.settings import FeatureSettings, Recipe

FORMAT = "actionrec model"
MAX_BYTES = 512 * 2**20
MAX_CLIPS = MAX_VALUES // 20  # each takes about 15 of the pickle's values
BUNDLED = Path(__file__).with_name("bundled.joblib")
BUNDLED_NAME = "bundled"
_REMEDY = "make it again with 'actionrec train'"


def save_model(model: Model, path: PathLike, *, force: bool = False) -> None:
    """`force` replaces a file that is not a model."""
    import joblib  # slow to import, and reading doesn't need it

    if len(model.trained_on) > MAX_CLIPS:
        raise OutputError(f"the model would pass the limit of {MAX_CLIPS:,} training clips")
    model = model.anonymous()
    stored = v2.Model(
        FORMAT,
        v2.VERSION,
        v2.Settings(**vars(model.settings)),
        weights_of(model.settings),
        v2.Recipe(**vars(model.recipe)),
        list(model.labels),
        list(model.clip_counts),
        [v2.Footage(**vars(footage)) for footage in model.trained_on],
        model.salt,
        _stored_head(model.video) if model.video else None,
        _stored_head(model.photo),
    )
    with atomic_write(path, marks.MODEL, force=force) as file:
        joblib.dump(_plain(asdict(stored)), file, protocol=4)
        if file.tell() > MAX_BYTES:
            raise OutputError(f"the model would pass the limit of {MAX_BYTES >> 20} MB; use fewer --bins")


def _plain(value: Any) -> Any:
    """Without NumPy's scalars or tuples, which a pickle holds in ways that `unpickle` refuses."""
    if isinstance(value, dict):
        return {_plain(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _stored_head(head: Head) -> v2.Head:
    return v2.Head(
        list(head.labels),
        [_stored_classifier(part) for part in head.classifiers],
        head.accuracies,
        head.sharpness,
        head.ceiling,
        head.limits,
        head.needs_person.tolist(),
        head.resting.tolist(),
    )


def _stored_classifier(part: CueClassifier) -> v2.Classifier:
    projection = {}
    if own := part.projection:
        triangle = own.whitening[np.triu_indices(len(own.whitening))]
        projection = {"centre": own.centre, "whitening": triangle, "axes": own.axes, "means": own.means}
    binner, classifier = (
        {
            name: value
            for name, value in getattr(fitted, "__dict__", {}).items()
            if isinstance(value, np.ndarray)
        }
        for fitted in (part.binner, part.classifier)
    )
    return v2.Classifier(
        part.cue.name,
        part.weight,
        part.actions.tolist(),
        part.log_odds.tolist(),
        part.usual.tolist(),
        own.power if own else 0,
        pack(projection),
        pack(binner),
        pack(classifier),
        part.classifier.n_features_in_,
        pack(part.kept),
    )


def model_path(name: PathLike) -> PathLike:
    """The word 'bundled' stands for the bundled model. A file of that name is './bundled'."""
    return BUNDLED if name == BUNDLED_NAME else name


def load_model(path: PathLike) -> Model:
    try:
        with open_regular(path) as file:
            if Path(path).stat().st_size > MAX_BYTES:
                raise FormatError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB for a model")
            data = file.read()
    except OSError as error:
        raise FormatError(f"cannot read the model {path}: {error.strerror}; {_REMEDY}") from error
    if data.startswith(b"PK"):
        raise FormatError(
            f"{path} looks like a feature file, not a model; make a model of it with 'actionrec train'"
        )
    try:
        stored = unpickle(data, path)
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise FormatError(f"{path} is not an actionrec model; make one with 'actionrec train'")
        if parse(int, stored["version"]) > v2.VERSION:
            raise FormatError(
                f"{path} has the newer format version {stored['version']}; upgrade actionrec to read it"
            )
        with np.errstate(all="ignore"):
            return _model(upgrade.model(stored["version"], stored))
    except (
        pickle.UnpicklingError,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        OverflowError,
        EOFError,
    ) as error:
        raise FormatError(f"{path} is truncated, damaged or not a model ({error}); {_REMEDY}") from error


def _model(stored: v2.Model) -> Model:
    settings, recipe = FeatureSettings(**vars(stored.settings)), Recipe(**vars(stored.recipe))
    check_weights(stored.weights, settings)
    if not len(set(stored.labels)) == len(stored.labels) == len(stored.clip_counts) > 1:
        raise ValueError("its labels are inconsistent")
    chosen = feature_set(settings)
    return Model(
        settings,
        recipe,
        tuple(stored.labels),
        tuple(stored.clip_counts),
        _head(stored.video, chosen.video, stored.labels, recipe) if stored.video else None,
        _head(stored.photo, chosen.photo, stored.labels, recipe),
        tuple(Footage(**vars(footage)) for footage in stored.trained_on),
        stored.salt,
    )


def _head(stored: v2.Head, cues: dict[str, float], labels: list[str], recipe: Recipe) -> Head:
    count, used = len(stored.labels), {part.cue for part in stored.classifiers}
    if not used or not used <= stored.accuracies.keys() <= cues.keys():
        raise ValueError("its classifiers don't suit its settings")
    if not (
        set(stored.labels) <= {*labels, UNKNOWN}
        and count == len(set(stored.labels)) == len(stored.needs_person) == len(stored.resting)
        and len(set(stored.labels) - {UNKNOWN}) > 1
        and 0 < stored.sharpness <= 100
        and (stored.ceiling is None or 0 < stored.ceiling <= 100)
        and (stored.limits is None or len(stored.limits) == 2)
    ):
        raise ValueError("its calibration doesn't fit its labels")
    return Head(
        tuple(stored.labels),
        [_classifier(part, count, recipe) for part in stored.classifiers],
        stored.accuracies,
        np.array(stored.needs_person),
        np.array(stored.resting),
        stored.sharpness,
        stored.ceiling,
        stored.limits,
    )


def _classifier(stored: v2.Classifier, action_count: int, recipe: Recipe) -> CueClassifier:
    cue = CUES[stored.cue]
    binner = bayes.QuantileBinner(recipe.bins) if stored.binner else None
    classifier = CLASSIFIER_TYPES[recipe.classifier or ""](alpha=recipe.alpha)
    for estimator, arrays in ((binner, stored.binner), (classifier, stored.classifier)):
        if estimator:
            fitted = {name: array for name, array in unpack(arrays).items() if name.endswith("_")}
            vars(estimator).update(fitted, n_features_in_=stored.inputs)
    classifier.classes_ = np.arange(len(stored.actions))
    part = CueClassifier(
        cue,
        np.array(stored.actions),
        np.array(stored.log_odds),
        _projection(unpack(stored.projection), len(cue.names), stored.power) if cue.projected else None,
        binner,
        classifier,
        np.array(stored.usual),
        stored.weight,
        unpack(stored.kept),
    )
    # Parts that don't fit together fail here, on the least and greatest inputs, and not on a user's video.
    scores, strangeness = part.judge(np.outer(np.float32([0, 1, 30]), np.ones(len(cue.names), np.float32)))  # type: ignore[arg-type]
    fits = (
        scores.shape == (3, action_count)
        and stored.actions == sorted(stored.actions)
        and stored.actions[0] >= 0
    )
    if not fits or not math.isfinite(scores.sum() + strangeness.sum()) or not 0 < stored.weight <= 1:
        raise ValueError("its classifier doesn't fit its labels")
    return part


def _projection(arrays: dict[str, Array], size: int, power: float) -> Projection:
    whitening = np.zeros((size, size), np.float32)
    whitening[~np.tri(size, k=-1, dtype=bool)] = arrays["whitening"]
    return Projection(arrays["centre"], whitening, arrays["axes"], arrays["means"], power)
