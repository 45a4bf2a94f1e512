"""Naive Bayes and its one-dependence relatives, over integer category codes.

A feature takes the values from 0 to the largest seen in training. One beyond them is left out of
the score, and a feature that depends on it then depends on the class alone.
"""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from actionrec.arrays import Array
from actionrec.bayes import counting
from actionrec.bayes.base import Classifier, as_table, chunks, log_softmax, log_sum_exp, smoothed_log_prior
from actionrec.bayes.counting import Slots

NO_PARENT = -1
FOLDS = 5


class DiscreteClassifier(Classifier):
    sizes_: Array  # how many values each feature takes

    def _convert(self, X: ArrayLike) -> Array:
        table = as_table(X)
        if table.dtype.kind in "iu" and np.can_cast(table.dtype, np.intp):
            return table
        numbers = super()._convert(table)
        if (numbers != numbers.round()).any():
            raise ValueError("expected integer category codes in X, got fractions; bin them first")
        return numbers.clip(-1, 2**53).astype(np.intp)

    def _fit(self, X: Array, y: Array, weights: Array | None, groups: Array | None) -> None:
        if not self.alpha > 0:
            raise ValueError(f"expected alpha above 0, got {self.alpha}")
        # Folding rows into wide ones lets NumPy's reduction use vector instructions.
        whole = len(X) - len(X) % 16
        largest = np.vstack(
            [X[:whole].reshape(-1, 16 * X.shape[1]).max(axis=0, initial=0).reshape(16, -1), X[whole:]]
        )
        if X.dtype.kind == "i" and X.min() < 0:
            raise ValueError("expected category codes of 0 or more in X, got negative ones")
        self.sizes_ = largest.max(axis=0).astype(np.intp) + 1
        self._learn(Slots(self.sizes_), X, y, weights, groups)

    @abstractmethod
    def _learn(
        self, slots: Slots, X: Array, y: Array, weights: Array | None, groups: Array | None
    ) -> None: ...


class TreeClassifier(DiscreteClassifier):
    """Each feature depends on the class and on at most one other feature."""

    parents_: Array  # of each feature, or NO_PARENT
    log_table_: Array  # (slots + 1) × (parent's values + 1) × classes; the last column is for no parent

    def _set_tree(self, slots: Slots, singles: Array, pairs: Array | None, parents: Array) -> None:
        width = slots.sizes[parents[parents != NO_PARENT]].max(initial=0)
        self.parents_ = parents
        self.log_prior_ = smoothed_log_prior(counting.class_counts(slots, singles), self.alpha)
        self.log_table_ = np.zeros((slots.total + 1, width + 1, len(singles)))
        self.log_table_[:-1] = counting.log_marginals(slots, singles, self.alpha)[:, None]
        for child in np.flatnonzero(parents != NO_PARENT):
            assert pairs is not None
            own, given = (
                slice(slots.starts[f], slots.starts[f] + slots.sizes[f]) for f in (child, parents[child])
            )
            self.log_table_[own, : slots.sizes[parents[child]]] = counting.log_conditional(
                pairs[:, given, own].T, singles[:, given].T, slots.sizes[child], self.alpha
            )

    def _terms(self, X: Array) -> Array:
        slots = Slots(self.sizes_)
        cells, columns = slots.of(X), self.log_table_.shape[1]
        if columns > 1:
            given = cells[:, self.parents_]
            known = (given != slots.unseen) & (self.parents_ != NO_PARENT)
            cells = cells * columns + np.where(known, given - slots.starts[self.parents_], columns - 1)
        return self.log_table_.reshape(-1, len(self.classes_)).take(cells, axis=0)


class NaiveBayes(TreeClassifier):
    """Features are independent given the class. `alpha` smooths the prior too."""

    def _learn(self, slots: Slots, X: Array, y: Array, weights: Array | None, groups: Array | None) -> None:
        singles = counting.count_singles(slots, X, y, weights, len(self.classes_))
        self._set_tree(slots, singles, None, np.full(X.shape[1], NO_PARENT))


class SPODE(TreeClassifier):
    """Every feature depends on one super-parent: `parent`, or else the best in cross-validation.

    P(class, parent) is smoothed as one table, as in AODE. After a search, `parent_scores_` holds
    each candidate's accuracy.
    """

    def __init__(self, alpha: float = 1.0, parent: int | None = None) -> None:
        super().__init__(alpha)
        self.parent = parent

    @property
    def parent_(self) -> int:
        return int(self.parents_.argmin())

    def _learn(self, slots: Slots, X: Array, y: Array, weights: Array | None, groups: Array | None) -> None:
        parent = self.parent
        if parent is not None:
            _check_feature("parent", parent, X)
        pairs = counting.count_pairs(slots, X, y, weights, len(self.classes_))
        if parent is None:
            parent = self._search(slots, pairs, X, y, weights, groups)
        parents = np.full(X.shape[1], parent)
        parents[parent] = NO_PARENT
        singles = counting.singles_of(pairs)
        self._set_tree(slots, singles, pairs, parents)
        # With P(parent | class) as smoothed above, this prior makes the joint table.
        self.log_prior_ = smoothed_log_prior(
            counting.class_counts(slots, singles), self.alpha * slots.sizes[parent]
        )

    def _search(
        self, slots: Slots, pairs: Array, X: Array, y: Array, weights: Array | None, groups: Array | None
    ) -> int:
        folds = deal_folds(y, np.arange(len(y)) if groups is None else groups, FOLDS)
        right, likelihood = np.zeros((2, X.shape[1]))
        for fold in np.unique(folds):
            held = np.flatnonzero(folds == fold)
            counts = counting.count_pairs(
                slots, X[held], y[held], None if weights is None else weights[held], len(pairs)
            )
            table = counting.super_parent_table(slots, (pairs - counts).clip(0), self.alpha, np.float32)
            for part in chunks(len(held), slots.total, 2**19):
                rows = held[part]
                joint = log_softmax(counting.score_every_parent(table, X[rows] + slots.starts), axis=0)
                true = joint[y[rows], np.arange(len(rows))]
                weight = np.ones(len(rows)) if weights is None else weights[rows]
                right += weight @ (true == joint.max(axis=0))
                likelihood += weight @ true
        self.parent_scores_ = right / (len(y) if weights is None else weights.sum())
        return int(np.lexsort((-likelihood, -self.parent_scores_.round(9)))[0])


class TAN(TreeClassifier):
    """Features form the tree, directed from `root`, with the most conditional mutual information."""

    def __init__(self, alpha: float = 1.0, root: int = 0) -> None:
        super().__init__(alpha)
        self.root = root

    def _learn(self, slots: Slots, X: Array, y: Array, weights: Array | None, groups: Array | None) -> None:
        _check_feature("root", self.root, X)
        pairs = counting.count_pairs(slots, X, y, weights, len(self.classes_))
        parents = _maximum_spanning_tree(_conditional_information(slots, pairs), self.root)
        self._set_tree(slots, counting.singles_of(pairs), pairs, parents)


class AODE(DiscreteClassifier):
    """The sum of all SPODEs whose parent's value was seen in training; naive Bayes if none was.

    `log_terms` gives each feature the mean of its terms over the SPODEs, weighted by their shares
    of the sum. The entropy of those shares, which is what remains, is split evenly.
    """

    log_table_: Array  # see counting.super_parent_table
    log_marginals_: Array  # (slots + 1) × classes
    seen_: Array  # for each slot
    _chunk_cells = 2**20  # rows enough to repay what counting.score_many_rows prepares

    def _learn(self, slots: Slots, X: Array, y: Array, weights: Array | None, groups: Array | None) -> None:
        pairs = counting.count_pairs(slots, X, y, weights, len(self.classes_))
        singles = counting.singles_of(pairs)
        self.log_prior_ = smoothed_log_prior(counting.class_counts(slots, singles), self.alpha)
        self.log_table_ = counting.super_parent_table(slots, pairs, self.alpha)
        self.log_marginals_ = np.pad(counting.log_marginals(slots, singles, self.alpha), ((0, 1), (0, 0)))
        self.seen_ = np.append(singles.any(axis=0), False)

    def _by_parent(self, X: Array) -> tuple[Array, Array, Array]:
        """The rows' slots, each SPODE's score (classes × rows × parents), and the rows with no parent."""
        slots = Slots(self.sizes_)
        cells = slots.of(X)
        orphans: Array = ~np.asarray(self.seen_[cells].any(axis=1))
        usable = self.seen_[cells] | orphans[:, None]
        scores = counting.score_many_rows(slots, self.log_table_, cells)
        scores[:, ~usable] = -1e300
        return cells, scores, orphans

    def _joint(self, X: Array) -> Array:
        cells, scores, orphans = self._by_parent(X)
        joint = log_sum_exp(scores).T
        joint[orphans] = self.log_prior_ + self.log_marginals_[cells[orphans]].sum(axis=1)
        return joint

    def _terms(self, X: Array) -> Array:
        cells, scores, orphans = self._by_parent(X)
        log_shares = log_softmax(scores)
        shares = np.exp(log_shares)
        terms = np.empty((*cells.shape, len(self.classes_)))
        for row, own in enumerate(cells):
            terms[row] = np.einsum("cp,fpc->fc", shares[:, row], self.log_table_[own[:, None], own])
        rest = -(shares * log_shares).sum(axis=2).T - self.log_prior_
        terms += rest[:, None] / X.shape[1]
        terms[orphans] = self.log_marginals_[cells[orphans]]
        return terms


def deal_folds(y: Array, groups: Array, folds: int) -> Array:
    """A fold for each row. Groups stay whole, and are dealt out class by class to spread the classes."""
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    return (np.argsort(np.argsort(y[first], kind="stable")) % folds)[group]


def _conditional_information(slots: Slots, pairs: Array) -> Array:
    """I(feature; feature | class), times the number of rows."""
    singles = counting.singles_of(pairs)
    information = np.zeros(pairs.shape[1:])
    for pair, single, rows in zip(pairs, singles, counting.class_counts(slots, singles), strict=True):
        ratio = np.divide(pair * rows, np.outer(single, single), out=np.ones_like(pair), where=pair > 0)
        information += pair * np.log(ratio)
    return np.add.reduceat(np.add.reduceat(information, slots.starts, axis=0), slots.starts, axis=1)


def _maximum_spanning_tree(weights: Array, root: int) -> Array:
    """Prim's algorithm. Returns each node's parent."""
    parents, best = np.full(len(weights), root), weights[root].copy()
    outside = np.arange(len(weights)) != root
    while outside.any():
        node = np.where(outside, best, -np.inf).argmax()
        outside[node] = False
        closer = outside & (weights[node] > best)
        parents[closer], best[closer] = node, weights[node, closer]
    parents[root] = NO_PARENT
    return parents


def _check_feature(name: str, feature: int, X: Array) -> None:
    if not 0 <= feature < X.shape[1]:
        raise ValueError(f"expected a {name} from 0 to {X.shape[1] - 1}, got {feature}")
