"""Numbers become the category codes that the discrete classifiers take."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from actionrec.arrays import Array
from actionrec.bayes.base import Estimator


class QuantileBinner(Estimator):
    """Cuts each feature into `bins` ranges that hold equally many training rows."""

    def __init__(self, bins: int = 8) -> None:
        self.bins = bins

    def _convert(self, X: ArrayLike) -> Array:
        # Single precision is kept: these tables can be large, and only comparisons are made.
        return (
            X if isinstance(X, np.ndarray) and X.dtype == np.float32 and X.ndim == 2 else super()._convert(X)
        )

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        if not 2 <= self.bins <= 256:
            raise ValueError(f"expected 2 to 256 bins, got {self.bins}")
        table = self._convert(X)
        self.n_features_in_ = table.shape[1]
        ranks = np.arange(1, self.bins) * (len(table) - 1) // self.bins
        self.edges_: Array = np.sort(table.T, axis=1).T[ranks]  # (bins − 1) × features
        return self

    def transform(self, X: ArrayLike) -> Array:
        table = self._checked(X)
        codes = np.zeros(table.shape, np.uint8)
        for edge in self.edges_:
            codes += (table > edge).view(np.uint8)
        return codes
