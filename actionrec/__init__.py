"""Tell what a person in a video or image is doing. See docs/python.md."""

from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from actionrec.api import (
        evaluate,
        explain,
        extract,
        load_features,
        load_model,
        paper_experiment,
        predict,
        save_features,
        save_model,
        segments,
        train,
    )
from actionrec.errors import ActionrecError

__all__ = [
    "ActionrecError",
    "evaluate",
    "explain",
    "extract",
    "load_features",
    "load_model",
    "paper_experiment",
    "predict",
    "save_features",
    "save_model",
    "segments",
    "train",
]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that `--help` and `actionrec.bayes` don't wait for OpenCV."""
    if name not in __all__:
        raise AttributeError(f"module 'actionrec' has no attribute {name!r}")
    from actionrec import api

    return getattr(api, name)
