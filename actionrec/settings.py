"""What can be chosen about features and training. Free of NumPy, so that `--help` is quick."""

import math
from dataclasses import dataclass
from numbers import Integral

FEATURE_SETS = ("full", "body", "scene", "motion", "paper")
CLASSIFIERS = ("nb", "gaussian", "kde", "spode", "tan", "aode")
PROTOCOLS = ("people", "split", "official", "paper")
NOMINAL_RATE = 25  # KTH's frames a second, in which `step` is counted for all but paper features


@dataclass(frozen=True)
class FeatureSettings:
    """How frames become features. They travel inside feature and model files."""

    features: str = "full"
    step: int = 5
    # The stages of the published method. Only paper features let them be chosen.
    blur: int = 5
    threshold: float = 0.25
    min_edge: float = 70.0
    closing: int = 5

    def __post_init__(self) -> None:
        _require(self.features in FEATURE_SETS, f"features must be one of {', '.join(FEATURE_SETS)}")
        _require(_is_whole(self.step, 1, 1000), "step must be a whole number from 1 to 1000")
        for name in ("blur", "closing"):
            size = getattr(self, name)
            _require(_is_whole(size, 1, 31) and size % 2 == 1, f"{name} must be an odd number from 1 to 31")
        _require(0 <= self.threshold < 1, "threshold must be at least 0 and below 1")
        _require(0 <= self.min_edge <= 1020, "min_edge must be from 0 to 1020")
        _make_plain(self, features=str, step=int, blur=int, threshold=float, min_edge=float, closing=int)

    @property
    def period(self) -> float:
        """Seconds between key frames."""
        return self.step / NOMINAL_RATE


@dataclass(frozen=True)
class Recipe:
    """How features become a model."""

    classifier: str | None = None  # None: the one that measures best on these features
    alpha: float = 1.0
    bins: int = 8  # 0 keeps the raw counts of paper features
    parent: int | None = None  # SPODE's super-parent; None: chosen by cross-validation

    def __post_init__(self) -> None:
        _require(self.classifier in (None, *CLASSIFIERS), f"model must be one of {', '.join(CLASSIFIERS)}")
        _require(0 < self.alpha < math.inf, "alpha must be a number above 0")
        _require(
            self.bins != 1 and _is_whole(self.bins, 0, 32), "bins must be from 2 to 32, or 0 for raw counts"
        )
        _require(self.parent is None or _is_whole(self.parent, 0, math.inf), "parent must be 0 or more")
        _make_plain(self, alpha=float, bins=int, parent=int, classifier=str)


def _make_plain(settings: object, **kinds: type) -> None:
    """Equal settings must be written alike, and NumPy's numbers can't be written to a model file at all."""
    for name, kind in kinds.items():
        if (value := getattr(settings, name)) is not None:
            object.__setattr__(settings, name, kind(value))


def _is_whole(value: object, low: float, high: float) -> bool:
    return isinstance(value, Integral) and low <= int(value) <= high


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise ValueError(message)
