"""The quick ways of counting and scoring agree with the plain ones."""

import numpy as np
import pytest

from actionrec import bayes
from actionrec.bayes import counting


@pytest.mark.parametrize("sizes", [[1], [1, 1], [2], [3, 1, 5, 2], [300, 2]])
@pytest.mark.parametrize("rows", [1, 65, 6000, 20_000])
def test_pairs_are_counted_exactly(sizes, rows):
    random = np.random.default_rng(rows)
    X, y = random.integers(0, sizes, (rows, len(sizes))), random.integers(0, 2, rows)
    slots = counting.Slots(np.array(sizes))
    expected = [slots.one_hot(X[y == label]).T @ slots.one_hot(X[y == label]) for label in range(3)]
    assert np.array_equal(counting.count_pairs(slots, X, y, None, 3), expected)


def test_large_counts_do_not_overflow():
    X = np.zeros((200_000, 2), int)
    pairs = counting.count_pairs(counting.Slots(np.array([2, 2])), X, X[:, 0], None, 1)
    assert np.array_equal(pairs[0], 200_000 * np.outer([1, 0, 1, 0], [1, 0, 1, 0]))


@pytest.mark.parametrize("sizes", [[3], [4, 4], [2, 1, 4], [3, 2, 4, 2, 3, 4]])
def test_aode_scores_many_rows_as_it_does_few(sizes):
    random = np.random.default_rng(0)
    model = bayes.AODE().fit(random.integers(0, sizes, (60, len(sizes))), random.integers(0, 3, 60))
    X = random.integers(-1, 6, (500, len(sizes)))  # with values that training never saw
    few = np.vstack([model.predict_joint_log_proba(part) for part in np.split(X, 20)])
    assert model.predict_joint_log_proba(X) == pytest.approx(few, abs=1e-12)
