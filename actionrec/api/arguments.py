"""The forms in which the API takes paths and models."""

import os
from collections.abc import Iterable

from actionrec.files import PathLike
from actionrec.recognizer import modelfile
from actionrec.recognizer.model import Model


def load_model(path: PathLike | None = None) -> Model:
    """A saved model, or for None or 'bundled' the bundled one."""
    return modelfile.load_model(modelfile.BUNDLED if path is None else modelfile.model_path(path))


def as_model(model: Model | PathLike | None) -> Model:
    return model if isinstance(model, Model) else load_model(model)


def as_list(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)
