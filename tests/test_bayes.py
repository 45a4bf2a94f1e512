import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer

from actionrec.bayes import AODE, SPODE, TAN, GaussianNB, KernelNB, NaiveBayes, QuantileBinner
from actionrec.bayes.discrete import deal_folds

DISCRETE = [NaiveBayes, SPODE, TAN, AODE]
every = pytest.mark.parametrize("kind", [*DISCRETE, GaussianNB, KernelNB])


@every
@pytest.mark.parametrize("seed", range(25))
def test_awkward_tables_give_probabilities_and_terms_that_add_up(kind, seed):
    """Unseen values, constant features, single examples, single classes and weights of zero."""
    random = np.random.default_rng(seed)
    rows, features = random.integers(1, 14), random.integers(1, 6)
    X = random.integers(0, random.integers(1, 5, features), (rows, features))
    weights = np.r_[1, random.choice([0, 0.5, 3], rows - 1)] if seed % 2 else None
    model = kind(alpha=1).fit(X, random.choice(list("abcd"), rows), weights)
    queries = np.vstack([random.integers(-1, 7, (12, features)), np.full(features, 10**12)])
    np.testing.assert_allclose(model.predict_proba(queries).sum(axis=1), 1)
    prior, terms = model.log_terms(queries)
    np.testing.assert_allclose(prior + terms.sum(axis=1), model.predict_joint_log_proba(queries), atol=1e-9)


@every
def test_many_features_do_not_underflow(kind):
    y = np.arange(40) % 2
    X = (np.random.default_rng(0).random((40, 600)) < 0.2 + 0.6 * y[:, None]).astype(int)
    model = kind().fit(X, y)
    assert np.isfinite(model.predict_log_proba(1 - X)).all()
    assert model.score(X, y) == 1


@pytest.mark.parametrize("model", [NaiveBayes(), SPODE(parent=1), TAN(), AODE(), GaussianNB()], ids=repr)
def test_whole_weights_are_repeated_rows(model):
    random = np.random.default_rng(0)
    X, y, weights = random.integers(0, 4, (60, 4)), random.integers(0, 3, 60), random.integers(1, 4, 60)
    repeated = clone(model).fit(X.repeat(weights, axis=0), y.repeat(weights))
    np.testing.assert_allclose(
        model.fit(X, y, weights).predict_proba(X), repeated.predict_proba(X), rtol=1e-6
    )


@every
@pytest.mark.parametrize(
    "binner", [QuantileBinner(5), KBinsDiscretizer(5, encode="ordinal", strategy="uniform")]
)
def test_inside_scikit_learn(kind, binner):
    assert is_classifier(kind())
    pipeline = make_pipeline(binner, kind()) if kind in DISCRETE else make_pipeline(kind())
    assert cross_val_score(pipeline, *load_iris(return_X_y=True), error_score="raise").mean() > 0.88


def test_only_numpy_is_imported():
    code = "import sys, actionrec.bayes; assert not {'sklearn', 'scipy', 'cv2', 'av'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_search_scores_each_parent_as_refitting_would():
    random = np.random.default_rng(1)
    X, groups = random.integers(0, 2, (300, 5)), np.arange(300) // 20
    X[:, 4] = X[:, 3] ^ (y := random.integers(0, 2, 300))
    X[:, 0] = X[:, 3] ^ y ^ (random.random(300) < 0.1)
    search, folds = SPODE().fit(X, y, groups=groups), deal_folds(y, groups, 5)
    for parent, found in enumerate(search.parent_scores_):
        right = [
            SPODE(parent=parent).fit(X[folds != f], y[folds != f]).predict(X[folds == f]) == y[folds == f]
            for f in range(5)
        ]
        assert found == pytest.approx(np.concatenate(right).mean())
    assert search.parent_ in (3, 4)
    assert all(len(set(folds[groups == group])) == 1 for group in groups)


def test_a_value_beyond_training_is_left_out():
    random = np.random.default_rng(0)
    X, y = random.integers(0, 3, (50, 3)), random.integers(0, 2, 50)
    expected = NaiveBayes().fit(X[:, :2], y).predict_proba([[1, 2]])
    np.testing.assert_allclose(NaiveBayes().fit(X, y).predict_proba([[1, 2, 99]]), expected)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0.5]], [0], "bin them"),
        ([[-1]], [0], "negative"),
        ([[np.nan]], [0], "finite"),
        ([1, 2], [0, 1], "rows × features"),
        ([[1], [2]], [0], "each of 2 rows"),
        ([[10**12]], [0], "limit"),
    ],
)
def test_bad_tables_are_named(X, y, message):
    with pytest.raises(ValueError, match=message):
        AODE().fit(X, y)
