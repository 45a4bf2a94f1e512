"""Naive Bayes over real numbers, with normal or kernel densities."""

from abc import abstractmethod

import numpy as np

from actionrec.arrays import Array
from actionrec.bayes.base import Classifier, chunks, log_sum_exp, smoothed_log_prior

_FARTHEST = 1e100  # standard deviations; its square is still finite


class ContinuousClassifier(Classifier):
    """`alpha` smooths the prior only. By default the prior is the share of each class."""

    def __init__(self, alpha: float = 0.0) -> None:
        super().__init__(alpha)

    def _fit(self, X: Array, y: Array, weights: Array | None, groups: Array | None) -> None:
        if not self.alpha >= 0:
            raise ValueError(f"expected alpha of 0 or more, got {self.alpha}")
        weights = np.ones(len(X)) if weights is None else weights
        totals = np.bincount(y, weights)
        self.log_prior_ = smoothed_log_prior(totals, self.alpha)
        # A class with no weight can't win, but still needs a density.
        shares = [weights[y == c] if total else np.ones(np.sum(y == c)) for c, total in enumerate(totals)]
        self._learn([(X[y == c], share / share.sum()) for c, share in enumerate(shares)], X.var(axis=0))

    @abstractmethod
    def _learn(self, classes: list[tuple[Array, Array]], overall_variance: Array) -> None:
        """`classes` holds each class's rows and their shares, which sum to 1."""


class GaussianNB(ContinuousClassifier):
    """A normal density for each feature and class: `means_` and `variances_`, classes × features."""

    def _learn(self, classes: list[tuple[Array, Array]], overall_variance: Array) -> None:
        means, variances = zip(*(_moments(rows, shares) for rows, shares in classes), strict=True)
        self.means_: Array = np.array(means)
        # The floor for constant features is scikit-learn's.
        self.variances_: Array = np.array(variances) + 1e-9 * (overall_variance.max() or 1)

    def _terms(self, X: Array) -> Array:
        return _log_normal(X[:, :, None] - self.means_.T, np.sqrt(self.variances_.T))


class KernelNB(ContinuousClassifier):
    """A Gaussian kernel density for each feature and class, with Scott's bandwidth.

    Equal values share one kernel, so rounding a large table first makes scoring much faster.
    """

    _chunk_cells = 2**22  # equal values are shared only within a chunk

    def _learn(self, classes: list[tuple[Array, Array]], overall_variance: Array) -> None:
        points, masses, widths = [], [], []
        for rows, shares in classes:
            effective = 1 / (shares @ shares)
            variance = _moments(rows, shares)[1] * effective / max(effective - 1, 1e-12)
            # A class that never varies in a feature borrows a narrow width from the whole table.
            varies = np.ptp(rows[shares > 0], axis=0) > 0
            borrowed = 0.01 * np.where(overall_variance > 1e-24, overall_variance, 1)
            widths.append(np.sqrt(np.where(varies, variance * effective**-0.4, borrowed)))
            for column in rows[shares > 0].T:
                values, which = np.unique(column, return_inverse=True)
                points.append(values)
                masses.append(np.bincount(which, shares[shares > 0]))
        self.bandwidths_: Array = np.array(widths)  # classes × features
        self.points_: Array = np.concatenate(points)  # class by class, feature by feature
        self.log_masses_: Array = np.log(np.concatenate(masses))
        self.bounds_: Array = np.cumsum([0, *map(len, points)])

    def _terms(self, X: Array) -> Array:
        terms = np.empty((*X.shape, len(self.classes_)))
        for feature, column in enumerate(X.T):
            values, which = np.unique(column, return_inverse=True)
            densities = np.empty((len(values), len(self.classes_)))
            for label, width in enumerate(self.bandwidths_[:, feature]):
                density = label * X.shape[1] + feature
                own = slice(*self.bounds_[density : density + 2])
                for part in chunks(len(values), own.stop - own.start, 2**16):
                    kernels = _log_normal(values[part, None] - self.points_[own], width)
                    densities[part, label] = log_sum_exp(kernels + self.log_masses_[own])
            terms[:, feature] = densities[which]
        return terms


def _moments(rows: Array, shares: Array) -> tuple[Array, Array]:
    # Taken about the first row, so that a constant feature's mean is exact in every class.
    mean = rows[0] + shares @ (rows - rows[0])
    return mean, shares @ (rows - mean) ** 2


def _log_normal(offset: Array, deviation: Array) -> Array:
    distance = np.minimum(np.abs(offset), _FARTHEST * deviation) / deviation
    return -0.5 * distance * distance - np.log(deviation * np.sqrt(2 * np.pi))
