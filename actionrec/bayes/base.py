"""What every classifier shares: a subclass supplies its log-probability terms, and the rest follows."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from actionrec.arrays import Array


class Estimator:
    """The part of scikit-learn's protocol that `clone`, `Pipeline` and model selection need."""

    n_features_in_: int

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        for name, value in params.items():
            if name not in self.get_params():
                raise ValueError(f"{type(self).__name__} has no parameter {name!r}")
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self.get_params().items())})"

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils  # only scikit-learn calls this, so it is already loaded

        if not isinstance(self, Classifier):
            return utils.Tags(
                None, utils.TargetTags(required=False), transformer_tags=utils.TransformerTags()
            )
        return utils.Tags(
            "classifier", utils.TargetTags(required=True), classifier_tags=utils.ClassifierTags()
        )

    def _convert(self, X: ArrayLike) -> Array:
        table = as_table(X).astype(np.float64, copy=False)
        if not np.isfinite(table).all():
            raise ValueError("expected finite numbers in X, got NaN or infinity")
        return table

    def _checked(self, X: ArrayLike) -> Array:
        if not hasattr(self, "n_features_in_"):
            raise ValueError(f"this {type(self).__name__} is not fitted yet; call fit first")
        table = self._convert(X)
        if table.shape[1] != self.n_features_in_:
            raise ValueError(f"expected {self.n_features_in_} features, as in training, got {table.shape[1]}")
        return table


class Classifier(Estimator, ABC):
    classes_: Array
    log_prior_: Array
    _chunk_cells = 2**17  # so that scoring stays in the processor's cache

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Learn from X (rows × features) and one label a row.

        Where a classifier cross-validates, rows of one of `groups` stay in one fold.
        """
        table = self._convert(X)
        if not len(table):
            raise ValueError("expected at least one row, got none")
        weights = (
            None if sample_weight is None else _per_row(sample_weight, table, "sample_weight").astype(float)
        )
        if weights is not None and not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
            raise ValueError("expected finite sample weights that are not negative and not all zero")
        self.classes_, classes = _encode(_per_row(y, table, "y"))
        self.n_features_in_ = table.shape[1]
        self._fit(table, classes, weights, None if groups is None else _per_row(groups, table, "groups"))
        return self

    def predict_joint_log_proba(self, X: ArrayLike) -> Array:
        """ln P(class, x), as rows × classes."""
        table = self._checked(X)
        joint = np.empty((len(table), len(self.classes_)))
        for part in chunks(len(table), table.shape[1] * len(self.classes_), self._chunk_cells):
            joint[part] = self._joint(table[part])
        return joint

    def predict_log_proba(self, X: ArrayLike) -> Array:
        return log_softmax(self.predict_joint_log_proba(X))

    def predict_proba(self, X: ArrayLike) -> Array:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> Array:
        best = self.predict_joint_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of rows that are predicted right."""
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        return float(np.average(self.predict(X) == np.asarray(y), weights=weights))

    def log_terms(self, X: ArrayLike) -> tuple[Array, Array]:
        """ln P(class, x) as a prior (classes) and each feature's term (rows × features × classes)."""
        return self.log_prior_, self._terms(self._checked(X))

    @abstractmethod
    def _fit(self, X: Array, y: Array, weights: Array | None, groups: Array | None) -> None: ...

    @abstractmethod
    def _terms(self, X: Array) -> Array: ...

    def _joint(self, X: Array) -> Array:
        return self.log_prior_ + np.einsum("rfc->rc", self._terms(X))


def as_table(X: ArrayLike) -> Array:
    table = np.asarray(X)
    if table.ndim != 2 or not table.shape[1]:
        raise ValueError(f"expected X as rows × features, got shape {table.shape}")
    return table


def chunks(rows: int, cells_per_row: int, cells: int = 2**21) -> Iterator[slice]:
    """Row ranges small enough that working memory doesn't grow with the table."""
    size = max(1, cells // cells_per_row)
    return (slice(start, start + size) for start in range(0, rows, size))


def log_sum_exp(values: Array, axis: int = -1) -> Array:
    top = values.max(axis=axis, keepdims=True)
    return np.log(_exp(values - top).sum(axis=axis)) + top.squeeze(axis)


def log_softmax(values: Array, axis: int = -1) -> Array:
    shifted = values - values.max(axis=axis, keepdims=True)
    return shifted - np.log(_exp(shifted).sum(axis=axis, keepdims=True))


def _exp(shifted: Array) -> Array:
    """For sums in which one term is 1. Underflow is slow, and what would underflow adds nothing."""
    return np.exp(np.maximum(shifted, -60))


def smoothed_log_prior(class_counts: Array, alpha: float) -> Array:
    smoothed = np.maximum(class_counts + alpha, np.finfo(float).tiny)
    return np.log(smoothed) - np.log(smoothed.sum())


def _encode(labels: Array) -> tuple[Array, Array]:
    classes = np.unique(labels)
    return classes, np.searchsorted(classes, labels)


def _per_row(values: ArrayLike, table: Array, name: str) -> Array:
    array = np.asarray(values)
    if array.shape != table.shape[:1]:
        raise ValueError(
            f"expected one value of {name} for each of {len(table)} rows, got shape {array.shape}"
        )
    return array
