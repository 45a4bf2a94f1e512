"""Fisher's discriminant axes: hundreds of correlated numbers become a few nearly independent ones.

Bayes classifiers assume independence, and would count one swing of an arm dozens of times.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from actionrec.arrays import Array

MAX_AXES = 128
LEAST_SPREAD = 0.5  # an axis along which the components lie closer than this tells nothing
IGNORED = 1e8  # the variance given to a descriptor that never varied in training


@dataclass(frozen=True, eq=False)
class Projection:
    centre: Array
    whitening: Array  # descriptors × descriptors, upper triangular: makes the variance within a class about 1
    axes: Array  # descriptors × axes, from whitened descriptors
    means: Array  # components × axes
    power: float = 0  # how far the distance along the axes is set against the whole distance

    def place(self, described: Array) -> tuple[Array, Array]:
        """Each row's position on the axes, and two measures of how unlike each component it is.

        The first is the log of its whole distance, which catches what is nothing like the component.
        The second is for near misses: new people differ in every direction, new actions along the axes.
        """
        whitened = (described - self.centre) @ self.whitening
        position = whitened @ self.axes
        elsewhere = np.maximum(_squares(whitened) - _squares(position), 0)
        along = squared_distances(position, self.means) + 1
        whole = np.log(along + elsewhere[:, None])
        return position, np.stack([whole, np.log(along) - self.power * whole], axis=2) / 2

    def position(self, described: Array) -> Array:
        return described @ self.loadings - self.centre @ self.loadings

    @cached_property
    def loadings(self) -> Array:
        """descriptors × axes, from centred descriptors."""
        return self.whitening @ self.axes

    def descriptors_at(self, position: Array) -> Array:
        return self.centre + position @ np.linalg.solve(self.whitening.T, self.axes).T


def fit_projection(
    described: Array, components: Array, weights: Array, *, shrinkage: float, evenness: float
) -> Projection:
    """`components` are numbered from 0 without gaps. For the rest, see Cue."""
    means = component_means(described, components, weights)
    roots = np.sqrt(weights / weights.sum()).astype(np.float32)[:, None]
    within = described - means[components]
    within *= roots
    covariance = (within.T @ within).astype(np.float64)
    variances, between = covariance.diagonal().copy(), means.var(axis=0)
    varies = variances + between > 1e-12
    # The spread of the means keeps the scale sane where each component is a single row.
    typical = (variances.sum() + 0.01 * between.sum()) / max(varies.sum(), 1) + 1e-9
    target = np.where(varies, (1 - evenness) * variances + evenness * typical, IGNORED * typical)
    covariance = (1 - shrinkage) * covariance + shrinkage * np.diag(target)
    return spanning(means, np.triu(np.linalg.inv(np.linalg.cholesky(covariance)).T).astype(np.float32))


def component_means(described: Array, components: Array, weights: Array) -> Array:
    order = np.argsort(components, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(components[order])) + 1)
    return np.array(
        [(weights[own] / weights[own].sum()).astype(np.float32) @ described[own] for own in members]
    )


def spanning(means: Array, whitening: Array) -> Projection:
    """The projection whose axes run through these means of descriptors."""
    centre = means.mean(axis=0)
    whitened = (means - centre) @ whitening
    directions = np.linalg.svd(whitened, full_matrices=False)[2][:MAX_AXES].T
    useful = np.ptp(whitened @ directions, axis=0) > LEAST_SPREAD
    useful[0] = True
    axes = np.ascontiguousarray(directions[:, useful])
    return Projection(centre, np.ascontiguousarray(whitening), axes, whitened @ axes)


def squared_distances(a: Array, b: Array) -> Array:
    a, b = a.astype(np.float64), b.astype(np.float64)
    return np.maximum(_squares(a)[:, None] - 2 * a @ b.T + _squares(b), 0)


def _squares(vectors: Array) -> Array:
    return np.einsum("...i,...i->...", vectors, vectors)
