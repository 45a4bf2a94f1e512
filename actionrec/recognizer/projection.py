"""Fisher's discriminant axes: hundreds of correlated numbers become a few nearly independent ones.

Bayes classifiers assume independence, and would count one swing of an arm dozens of times.
"""

from dataclasses import dataclass

import numpy as np

from actionrec.arrays import Array

SHRINKAGE = 0.3  # towards a diagonal covariance, as a few clips can't fix all of it
MAX_AXES = 40
LEAST_SPREAD = 0.5  # an axis along which the classes lie closer than this tells nothing
PERSON_SPREAD = 2.5  # how far new people scatter around known ones, in within-class deviations
STRANGENESS_POWER = 0.7


@dataclass(frozen=True, eq=False)
class Projection:
    centre: Array
    whitening: Array  # descriptors × descriptors: makes the variance within a class about 1
    axes: Array  # descriptors × axes, from whitened descriptors
    means: Array  # classes × axes

    def place(self, described: Array) -> tuple[Array, Array]:
        """Each row's position on the axes, and two measures of how unlike each class it is.

        The first is the log of its whole distance, which catches what is nothing like the class.
        The second is for near misses. A new person differs from a class in every direction alike,
        but a new action differs along the axes, so it sets that part of the distance against the whole.
        """
        whitened = (described - self.centre) @ self.whitening
        position = whitened @ self.axes
        elsewhere = np.maximum(_squares(whitened) - _squares(position), 0)
        along = _squares(position[:, None] - self.means) + 1
        whole = np.log(along + elsewhere[:, None])
        return position, np.stack([whole, np.log(along) - STRANGENESS_POWER * whole], axis=2) / 2

    @property
    def loadings(self) -> Array:
        """descriptors × axes, from centred descriptors."""
        return self.whitening @ self.axes


def fit_projection(described: Array, classes: Array, weights: Array) -> Projection:
    """`classes` are numbered from 0 without gaps."""
    shares = (np.arange(classes.max() + 1)[:, None] == classes) * weights
    means = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32) @ described
    within = described - means[classes]
    within *= np.sqrt(weights / weights.sum()).astype(np.float32)[:, None]
    covariance = (within.T @ within).astype(np.float64)
    # The spread of the means keeps the scale sane where each class is a single row.
    typical = covariance.diagonal().mean() + 0.01 * means.var(axis=0).mean() + 1e-9
    covariance = (1 - SHRINKAGE) * covariance + SHRINKAGE * np.diag((covariance.diagonal() + typical) / 2)
    whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T.astype(np.float32)
    centre = means.mean(axis=0)
    whitened = (means - centre) @ whitening
    directions = np.linalg.svd(whitened, full_matrices=False)[2][:MAX_AXES].T
    useful = np.ptp(whitened @ directions, axis=0) > LEAST_SPREAD
    useful[0] = True
    axes = np.ascontiguousarray(directions[:, useful])
    return Projection(centre, np.ascontiguousarray(whitening), axes, whitened @ axes)


def _squares(vectors: Array) -> Array:
    return np.einsum("...i,...i->...", vectors, vectors)
