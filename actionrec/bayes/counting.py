"""The counting and scoring core of the discrete classifiers.

Every (feature, value) pair has one *slot*, so a row is a list of slots, and its one-hot form
has a column for each. One more slot, the last, stands for any value beyond those of training.
"""

import numpy as np

from actionrec.arrays import Array
from actionrec.bayes.base import chunks

MAX_CELLS = 2**27  # of one table of counts: a gigabyte
_WORTH_PACKING = 2000  # rows of a class; fewer are counted sooner by a product of matrices


class Slots:
    """The layout for features that take `sizes` values each."""

    def __init__(self, sizes: Array) -> None:
        self.sizes = sizes
        self.total = self.unseen = int(sizes.sum(dtype=float))
        _check_size(self.total)
        self.starts = np.cumsum(sizes) - sizes
        self.feature = np.repeat(np.arange(len(sizes)), sizes)  # of each slot

    def of(self, X: Array) -> Array:
        return np.where((X >= 0) & (self.sizes > X), X + self.starts, self.unseen)

    def one_hot(self, X: Array, dtype: type = np.float64) -> Array:
        hot: Array = np.zeros((len(X), self.total), dtype)
        cells = X + self.starts
        cells += np.arange(0, hot.size, self.total)[:, None]
        hot.ravel()[cells.ravel()] = 1
        return hot


def count_singles(slots: Slots, X: Array, y: Array, weights: Array | None, classes: int) -> Array:
    """N(class, value), as classes × slots."""
    cells = classes * slots.total
    _check_size(cells)
    counts = np.zeros(cells)
    # Chunks that fit the processor's cache.
    for part in chunks(len(X), X.shape[1], max(2**16, cells)):
        keys = X[part] + slots.starts
        keys += y[part, None] * slots.total
        repeated = None if weights is None else np.repeat(weights[part], X.shape[1])
        counts += np.bincount(keys.ravel(), repeated, cells)
    return counts.reshape(classes, slots.total)


def count_pairs(slots: Slots, X: Array, y: Array, weights: Array | None, classes: int) -> Array:
    """N(class, value, value), as classes × slots × slots. Its diagonals are the single counts."""
    _check_size(classes * slots.total**2)
    counts = np.zeros((classes, slots.total, slots.total))
    for label in range(classes):
        members = np.flatnonzero(y == label)
        if weights is None and len(members) >= _WORTH_PACKING:
            counts[label] = _count_by_bits(slots, X, members)
            continue
        for part in chunks(len(members), slots.total, 2**20):
            rows = members[part]
            # Single precision counts a chunk's ones exactly.
            hot = slots.one_hot(X.take(rows, axis=0), np.float32 if weights is None else np.float64)
            if weights is not None:
                hot *= np.sqrt(weights[rows, None])
            counts[label] += hot.T @ hot
    return counts


def _count_by_bits(slots: Slots, X: Array, members: Array) -> Array:
    """N(value, value) in some rows. Each slot is a set of rows, and one AND intersects 64 of them.

    A feature's last value is not counted, as it is what the others leave.
    """
    last = slots.starts + slots.sizes - 1
    kept = np.setdiff1d(np.arange(slots.total), last)
    feature, small = slots.feature[kept], np.min_scalar_type(slots.sizes.max())
    value = (kept - slots.starts[feature]).astype(small)[:, None]
    upper = np.zeros((len(kept) + 1,) * 2, np.min_scalar_type(len(members)))  # the extra slot holds every row
    for part in chunks(len(members), max(slots.total, 128), 2**22):  # few enough rows for 16-bit sums
        columns = np.ascontiguousarray(X.take(members[part], axis=0).astype(small).T)
        packed = np.packbits(columns[feature] == value, axis=1)
        bits = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)
        for block in chunks(len(bits), max(bits.size, 1), 2**17):
            both = bits[block, None] & bits[block.start :]
            upper[:-1][block, block.start : -1] += np.bitwise_count(both).sum(axis=2, dtype=np.uint16)
    upper[:, -1] = *upper.diagonal()[:-1], len(members)
    place = np.full(slots.total, -1)
    place[kept] = np.arange(len(kept))
    counts = np.maximum(upper, upper.T)
    for _ in ("rows", "columns"):
        counts = counts.take(place, axis=0)
        for first, final in zip(slots.starts, last, strict=True):
            counts[final] -= counts[first:final].sum(axis=0, dtype=counts.dtype)
        counts = counts.T
    return counts


def singles_of(pairs: Array) -> Array:
    return np.diagonal(pairs, axis1=1, axis2=2)


def class_counts(slots: Slots, singles: Array) -> Array:
    return singles[:, : slots.sizes[0]].sum(axis=1)


def log_conditional(together: Array, given: Array, values: Array, alpha: float) -> Array:
    """Laplace's estimate of ln P(value | condition), for a feature with `values` values."""
    return np.log(together + alpha) - np.log(given + alpha * values)


def log_marginals(slots: Slots, singles: Array, alpha: float) -> Array:
    """ln P(value | class), as slots × classes."""
    return log_conditional(singles.T, class_counts(slots, singles), slots.sizes[slots.feature, None], alpha)


def super_parent_table(slots: Slots, pairs: Array, alpha: float, dtype: type = np.float64) -> Array:
    """child slots × parent slots × classes, with the unseen slot on both sides.

    Summing a parent's column over a row's slots gives that SPODE's ln P(class, x): the diagonal holds
    ln P(class, parent), and the rest ln P(child | class, parent). An unseen child adds nothing.
    """
    singles, values = singles_of(pairs).T, slots.sizes[slots.feature, None]
    table: Array = np.zeros((slots.total + 1, slots.total + 1, len(pairs)), dtype)
    for start, size in zip(slots.starts, slots.sizes, strict=True):
        child = slice(start, start + size)
        table[child, :-1] = log_conditional(pairs[:, child].transpose(1, 2, 0), singles, size, alpha)
    rows, diagonal = class_counts(slots, singles.T).sum(), np.arange(slots.total)
    table[diagonal, diagonal] = log_conditional(singles, rows, len(pairs) * values, alpha)
    return table


def score_every_parent(table: Array, row_slots: Array) -> Array:
    """ln P(class, x) under each feature as super-parent, as classes × rows × features.

    Looking the terms up beats a one-hot product, most of which multiplies zeros.
    """
    features, classes = row_slots.shape[1], table.shape[2]
    scores = np.empty((len(row_slots), features, classes), table.dtype)
    cells, ones = table.reshape(-1, classes), np.ones(features, table.dtype)
    for part in chunks(len(row_slots), features * features * classes, 2**18):
        own = row_slots[part]
        terms = cells.take((own.T * len(table))[:, :, None] + own, axis=0, mode="clip")
        np.matmul(ones, terms.reshape(features, -1), out=scores[part].reshape(-1))
    return np.ascontiguousarray(scores.transpose(2, 0, 1))


def score_many_rows(slots: Slots, table: Array, row_slots: Array) -> Array:
    """As `score_every_parent`, in half the look-ups: the terms of two children are added up beforehand."""
    width = int(slots.sizes.max()) + 1  # a feature's values, then the unseen one
    (rows, features), classes = row_slots.shape, table.shape[2]
    if rows < width**3:  # too few to repay the adding
        return score_every_parent(table, row_slots)
    sizes, starts = (np.pad(own, (0, features % 2))[:, None] for own in (slots.sizes, slots.starts))
    slot = np.where(np.arange(width) < sizes, starts + np.arange(width), slots.unseen)  # features × values
    values = np.zeros((len(slot), rows), np.intp)  # an odd feature out is coupled with one that adds nothing
    values[:features] = np.where(row_slots == slots.unseen, width - 1, row_slots - slots.starts).T
    couples = len(slot) // 2
    keys = ((np.arange(couples)[:, None] * width + values[::2]) * width + values[1::2]) * width
    scores, ones = np.empty((features, rows, classes)), np.ones(couples)
    for parent in range(features):
        single = table[:, slot[parent]][slot]
        coupled = (single[::2, :, None] + single[1::2, None]).reshape(-1, classes)
        for part in chunks(rows, couples * classes, 2**16):
            terms = coupled.take(keys[:, part] + values[parent, part], axis=0, mode="clip")
            np.matmul(ones, terms.reshape(couples, -1), out=scores[parent, part].reshape(-1))
    return scores.T


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise ValueError(
            f"the table of counts would have {cells:,} cells, past the limit of {MAX_CELLS:,}; use fewer bins"
        )
