"""The model file: a joblib dump of built-in values only. docs/formats.md describes it."""

import io
import math
import pickle
import pickletools
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from actionrec import bayes, marks
from actionrec.arrays import Array
from actionrec.errors import FormatError, OutputError
from actionrec.features.footage import Footage
from actionrec.files import PathLike, atomic_write, open_regular
from actionrec.recognizer.descriptors import SIZES
from actionrec.recognizer.head import CLASSIFIER_TYPES, Head
from actionrec.recognizer.model import Model
from actionrec.recognizer.projection import Projection
from actionrec.schema import parse
from actionrec.settings import FeatureSettings, Recipe

FORMAT = "actionrec model"
FORMAT_VERSION = 1
MAX_BYTES = 512 * 2**20
MAX_VALUES = 2_000_000
BUNDLED = Path(__file__).with_name("bundled.joblib")
BUNDLED_NAME = "bundled"
_REMEDY = "make it again with 'actionrec train'"
_DTYPES = ("<f4", "<f8", "<i4", "<i8", "|b1")
# Only what builds dicts, lists, strings and numbers: nothing that imports or calls.
_DATA_OPCODES = frozenset(
    [
        "PROTO",
        "FRAME",
        "STOP",
        "MARK",
        "MEMOIZE",
        "BINGET",
        "LONG_BINGET",
        "NONE",
        "NEWTRUE",
        "NEWFALSE",
        "BININT",
        "BININT1",
        "BININT2",
        "LONG1",
        "BINFLOAT",
        "SHORT_BINUNICODE",
        "BINUNICODE",
        "SHORT_BINBYTES",
        "BINBYTES",
        "EMPTY_LIST",
        "APPEND",
        "APPENDS",
        "EMPTY_DICT",
        "SETITEM",
        "SETITEMS",
    ]
)


@dataclass(frozen=True)
class _StoredArray:
    dtype: str
    shape: list[int]
    data: bytes
    crc32: int


@dataclass(frozen=True)
class _StoredHead:
    view: str
    sharpness: float
    strangest: list[float] | None
    projection: dict[str, _StoredArray]
    binner: dict[str, _StoredArray]
    classifier: dict[str, _StoredArray]


@dataclass(frozen=True)
class _StoredModel:
    format: str
    version: int
    settings: FeatureSettings
    recipe: Recipe
    labels: list[str]
    clip_counts: list[int]
    trained_on: list[Footage]
    heads: list[_StoredHead]


def save_model(model: Model, path: PathLike, *, force: bool = False) -> None:
    """`force` replaces a file that is not a model."""
    import joblib  # slow to import, and reading doesn't need it

    heads = [
        _StoredHead(
            h.view, h.sharpness, h.strangest, _store(h.projection), _store(h.binner), _store(h.classifier)
        )
        for h in model.heads
    ]
    lists = list(model.labels), list(model.clip_counts), list(model.trained_on)
    with atomic_write(path, marks.MODEL, force=force) as file:
        joblib.dump(
            asdict(_StoredModel(FORMAT, FORMAT_VERSION, model.settings, model.recipe, *lists, heads)),
            file,
            protocol=4,
        )
        if file.tell() > MAX_BYTES:
            raise OutputError(f"the model would pass the limit of {MAX_BYTES >> 20} MB; use fewer --bins")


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
        stored = _unpickle(data, path)
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise FormatError(f"{path} is not an actionrec model; make one with 'actionrec train'")
        if parse(int, stored["version"]) > FORMAT_VERSION:
            raise FormatError(
                f"{path} has the newer format version {stored['version']}; upgrade actionrec to read it"
            )
        with np.errstate(all="ignore"):
            return _model(parse(_StoredModel, stored))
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


class _DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("it refers to code")


def _unpickle(data: bytes, path: PathLike) -> Any:
    # A list or dict that is used twice could make a small file expand without end.
    is_container: list[bool] = []
    previous = ""
    for number, (opcode, argument, _) in enumerate(pickletools.genops(data)):
        shared = opcode.name.endswith("BINGET") and is_container[argument or 0]
        if opcode.name not in _DATA_OPCODES or shared or number > MAX_VALUES:
            raise FormatError(
                f"{path} is not an actionrec model, and was not run; make one with 'actionrec train'"
            )
        if opcode.name == "MEMOIZE":
            is_container.append(not previous.endswith(("UNICODE", "BYTES")))
        previous = previous if opcode.name == "FRAME" else opcode.name
    return _DataUnpickler(io.BytesIO(data)).load()


def _store(fitted: object) -> dict[str, _StoredArray]:
    stored = {}
    for name, value in getattr(fitted, "__dict__", {}).items():
        if isinstance(value, np.ndarray):
            array = value.astype(value.dtype.newbyteorder("<"))
            data = array.tobytes()
            stored[name] = _StoredArray(array.dtype.str, list(array.shape), data, zlib.crc32(data))
    return stored


def _arrays(stored: dict[str, _StoredArray]) -> dict[str, Array]:
    arrays = {}
    for name, array in stored.items():
        if array.dtype not in _DTYPES or zlib.crc32(array.data) != array.crc32:
            raise ValueError(f"'{name}' is corrupt")
        arrays[name] = np.frombuffer(array.data, array.dtype).reshape(array.shape)
        if not np.isfinite(arrays[name]).all():
            raise ValueError(f"'{name}' is not finite")
    return arrays


def _model(stored: _StoredModel) -> Model:
    views = [head.view for head in stored.heads]
    if views not in ([["counts"]] if stored.settings.is_paper else [["shape"], ["motion", "shape"]]):
        raise ValueError("its classifiers don't suit its settings")
    if not len(set(stored.labels)) == len(stored.labels) == len(stored.clip_counts) > 1:
        raise ValueError("its labels are inconsistent")
    heads = tuple(_head(head, stored) for head in stored.heads)
    labels, clip_counts = tuple(stored.labels), tuple(stored.clip_counts)
    return Model(stored.settings, stored.recipe, labels, heads, tuple(stored.trained_on), clip_counts)


def _head(stored: _StoredHead, model: _StoredModel) -> Head:
    projection = None if stored.view == "counts" else Projection(**_arrays(stored.projection))
    inputs = projection.axes.shape[1] if projection else SIZES[stored.view]
    binner = bayes.QuantileBinner(model.recipe.bins) if stored.binner else None
    classifier = CLASSIFIER_TYPES[model.recipe.classifier or ""](alpha=model.recipe.alpha)
    for estimator, arrays in ((binner, stored.binner), (classifier, stored.classifier)):
        if estimator:
            vars(estimator).update(
                {k: v for k, v in _arrays(arrays).items() if k.endswith("_")}, n_features_in_=inputs
            )
    head = Head(stored.view, projection, binner, classifier, stored.sharpness, stored.strangest)
    # Parts that don't fit together fail here, on the least and greatest inputs, and not on a user's video.
    evidence = head.evidence(
        np.outer(np.arange(31, dtype=np.float32), np.ones(SIZES[stored.view], np.float32))
    )
    fits = evidence.scores.shape == evidence.strangeness.shape[:2] == (31, len(model.labels))
    fits = fits and (stored.strangest is None or len(stored.strangest) == 2)
    if not fits or not math.isfinite(evidence.scores.sum()) or not 0 < stored.sharpness <= 100:
        raise ValueError("its classifier doesn't fit its labels")
    return head
