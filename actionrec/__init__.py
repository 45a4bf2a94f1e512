"""Tell what a person in a video or image is doing. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from actionrec.errors import ActionrecError

__version__ = "0.2.0"

if TYPE_CHECKING:
    from actionrec.api.arguments import load_model
    from actionrec.api.extracting import extract, inspect
    from actionrec.api.learning import evaluate, paper_experiment, train
    from actionrec.api.predicting import Batch, explain, predict, segments
    from actionrec.features.tablefile import load_features, save_features
    from actionrec.networks.weights import download_weights
    from actionrec.recognizer.modelfile import save_model
    from actionrec.recognizer.totals import Totals

__all__ = [
    "ActionrecError", "Batch", "Totals", "download_weights", "evaluate", "explain", "extract", "inspect",
    "load_features", "load_model", "paper_experiment", "predict", "save_features", "save_model", "segments",
    "train",
]  # fmt: skip
_HOMES = {
    "api.arguments": ("load_model",),
    "api.extracting": ("extract", "inspect"),
    "api.learning": ("evaluate", "paper_experiment", "train"),
    "api.predicting": ("Batch", "explain", "predict", "segments"),
    "features.tablefile": ("load_features", "save_features"),
    "networks.weights": ("download_weights",),
    "recognizer.modelfile": ("save_model",),
    "recognizer.totals": ("Totals",),
}


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that `--help` and `actionrec.bayes` don't wait for OpenCV."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"actionrec.{module}"), name)
    raise AttributeError(f"module 'actionrec' has no attribute {name!r}")
