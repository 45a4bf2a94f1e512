"""The classifiers beside their peers, on a table the size of all KTH: fit 58,000 rows, score 5,000."""

import logging
import time
import tracemalloc
import warnings

import numpy as np
from real_sets import print_table

from actionrec import bayes


def make_table(rows: int):
    """50 features of 8 values, each leaning on the one before and on one of 6 classes."""
    random = np.random.default_rng(0)
    y = random.integers(0, 6, rows)
    walk = np.cumsum(random.normal(size=(rows, 50)) + random.normal(0, 0.3, (6, 50))[y], axis=1)
    return bayes.QuantileBinner(8).fit(walk).transform(walk).astype(np.int64), y


def seconds(work, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def pgmpy_tan(X, y) -> None:
    import pandas as pd
    from pgmpy.estimators import TreeSearch
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.parameter_estimator import DiscreteBayesianEstimator

    frame = pd.DataFrame(X).rename(columns=str).assign(c=y)
    tree = TreeSearch(frame, root_node="0").estimate("tan", class_node="c", show_progress=False)
    network = DiscreteBayesianNetwork(tree.edges).fit(frame, DiscreteBayesianEstimator(prior_type="K2"))
    network.predict_probability(frame.drop(columns="c")[:5000])


def classifiers() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    import pgmpy.estimators  # noqa: F401 - imported before the clock starts
    from skbn import AnDE
    from sklearn.naive_bayes import CategoricalNB

    X, y = make_table(58_000)

    def timed(model, repeats=9):
        return seconds(lambda: model.fit(X, y).predict_proba(X[:5000]), repeats)

    def megabytes(model, table):
        tracemalloc.start()
        model.fit(*table).predict_proba(table[0][:5000])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return f"{peak / 1e6:.0f} MB"

    def rows():
        tenfold, aode = (
            make_table(580_000),
            timed(AnDE(n_dependence=1, categorical_features=list(range(50))), 3),
        )
        for model, peer, theirs in [
            (bayes.NaiveBayes(), "scikit-learn", lambda: timed(CategoricalNB())),
            (bayes.AODE(), "scikit-bayes", lambda: aode),
            (bayes.SPODE(), "scikit-bayes' AODE", lambda: aode),
            (bayes.TAN(), "pgmpy", lambda: seconds(lambda: pgmpy_tan(X, y), 1)),
        ]:
            ours, theirs = timed(model), theirs()
            memory = f"{megabytes(model, (X, y))}, {megabytes(model, tenfold)}"
            yield [
                type(model).__name__,
                f"{ours:.3f} s",
                peer,
                f"{theirs:.3f} s",
                f"{theirs / ours:.1f}×",
                memory,
            ]

    print_table(
        "Classifiers", ["Ours", "Time", "Peer", "Time", "Faster by", "Memory at 1× and 10× the rows"], rows()
    )
