"""Our probabilities, held to independent implementations."""

import numpy as np
import pandas as pd
import pytest
from pgmpy.estimators import TreeSearch
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.parameter_estimator import DiscreteBayesianEstimator
from scipy import stats
from skbn import AnDE
from sklearn import naive_bayes
from sklearn.datasets import load_iris

from actionrec.bayes import AODE, SPODE, TAN, GaussianNB, KernelNB, NaiveBayes

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


@pytest.fixture(params=range(3))
def data(request):
    """Unbalanced classes, features of different sizes, and each feature leaning on the one before."""
    random = np.random.default_rng(request.param)
    y = random.choice(3, 400, p=[0.5, 0.3, 0.2])
    columns = [random.integers(0, 3, 400)]
    for size in (4, 2, 5, 3):
        columns.append(
            np.where(random.random(400) < 0.6, columns[-1] + y, random.integers(0, 60, 400)) % size
        )
    return np.stack(columns, axis=1), y


@pytest.mark.parametrize("alpha", [1, 0.3])
def test_naive_bayes_is_categorical_nb_with_a_smoothed_prior(data, alpha):
    X, y = data
    weights = np.linspace(0.2, 2, len(y))
    prior = (np.bincount(y, weights) + alpha) / (weights.sum() + 3 * alpha)
    peer = naive_bayes.CategoricalNB(alpha=alpha, class_prior=prior).fit(X, y, weights)
    np.testing.assert_allclose(NaiveBayes(alpha).fit(X, y, weights).predict_proba(X), peer.predict_proba(X))


@pytest.mark.parametrize("alpha", [1, 0.3])
def test_aode_is_scikit_bayes(data, alpha):
    X, y = data
    peer = AnDE(n_dependence=1, alpha=alpha, categorical_features=list(range(5))).fit(X, y)
    np.testing.assert_allclose(AODE(alpha).fit(X, y).predict_proba(X), peer.predict_proba(X), rtol=1e-6)


def pgmpy_probabilities(X, y, edges, class_pseudo_count=1):
    frame = pd.DataFrame(X).rename(columns=str).assign(c=y)
    states = {name: list(range(frame[name].max() + 1)) for name in frame}
    network = DiscreteBayesianNetwork([("c", name) for name in frame.columns[:-1]] + edges)
    counts = {
        name: np.ones((len(states[name]), int(np.prod([len(states[p]) for p in network.get_parents(name)]))))
        for name in frame
    }
    counts["c"] *= class_pseudo_count
    network.fit(
        frame, DiscreteBayesianEstimator(state_names=states, prior_type="dirichlet", pseudo_counts=counts)
    )
    return network.predict_probability(frame.drop(columns="c")[:25]).to_numpy()


def test_tan_has_pgmpys_tree_and_probabilities(data):
    X, y = data
    frame = pd.DataFrame(X).rename(columns=str).assign(c=y)
    tree = TreeSearch(frame, root_node="2", n_jobs=1).estimate("tan", class_node="c", show_progress=False)
    edges = [edge for edge in tree.edges if edge[0] != "c"]
    ours = TAN(root=2).fit(X, y)
    assert {(str(parent), str(child)) for child, parent in enumerate(ours.parents_) if parent >= 0} == set(
        edges
    )
    np.testing.assert_allclose(ours.predict_proba(X[:25]), pgmpy_probabilities(X, y, edges), rtol=1e-6)


def test_spode_is_pgmpys_star(data):
    X, y = data
    # Smoothing P(c, parent) as one table gives each class one pseudo-count for each parent value.
    expected = pgmpy_probabilities(X, y, [("1", child) for child in "0234"], class_pseudo_count=4)
    np.testing.assert_allclose(SPODE(parent=1).fit(X, y).predict_proba(X[:25]), expected, rtol=1e-6)


@pytest.mark.parametrize("rows", [slice(None), slice(30, 140)])
@pytest.mark.parametrize("weighted", [False, True])
def test_gaussian_is_scikit_learns_on_iris(rows, weighted):
    X, y = (part[rows] for part in load_iris(return_X_y=True))
    weights = np.linspace(0.5, 2, len(y)) if weighted else None
    peer = naive_bayes.GaussianNB().fit(X, y, weights)
    np.testing.assert_allclose(
        GaussianNB().fit(X, y, weights).predict_proba(X), peer.predict_proba(X), atol=1e-8
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_kernel_densities_are_scipys(weighted):
    X, y = load_iris(return_X_y=True)
    weights = np.linspace(0.5, 2, 150) if weighted else np.ones(150)
    _, terms = KernelNB().fit(X, y, weights).log_terms(X + 0.03)
    for label, feature in np.ndindex(3, 4):
        density = stats.gaussian_kde(X[y == label, feature], weights=weights[y == label])
        np.testing.assert_allclose(terms[:, feature, label], density.logpdf(X[:, feature] + 0.03), atol=1e-9)


@pytest.mark.parametrize("first_of_class_two", [(10, 3), (-5, 4)], ids=["one feature counts", "both count"])
def test_the_lectures_examples(first_of_class_two):
    classes = np.array(
        [[(10, 3), (10, 3)], [first_of_class_two, (-5, 4)]]
    )  # class × feature × (mean, deviation)
    # Two points, a deviation to either side, have exactly that mean and deviation.
    X = np.vstack([normal[:, 0] + side * normal[:, 1] for normal in classes for side in (-1, 1)])
    points = np.array([[9.0, 8], [-4, -6], [2, 3]])
    prior, terms = GaussianNB().fit(X, [1, 1, 2, 2]).log_terms(points)
    expected = stats.norm.logpdf(points, *classes[0].T) - stats.norm.logpdf(points, *classes[1].T)
    assert prior[0] == prior[1]
    np.testing.assert_allclose(terms[..., 0] - terms[..., 1], expected, atol=1e-5)
    assert np.allclose(terms[:, 0, 0], terms[:, 0, 1]) == (first_of_class_two == (10, 3))
