"""A peer's accuracy on the splits that `accuracy.py few` wrote. Run it with that peer's own Python.

python scripts/peers_few.py YARDSTICKS pose_forest|dino_probe build/few.json
"""

import importlib
import json
import sys
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

CLASSIFIERS = {  # as in each peer's own last line
    "pose_forest": RandomForestClassifier(300, random_state=0),
    "dino_probe": LogisticRegression(C=30, max_iter=1000),
}


def main(yardsticks: str, peer: str, splits: str) -> None:
    sys.path.insert(0, yardsticks)
    features = importlib.import_module(peer).features
    for name, by_examples in json.loads(Path(splits).read_text()).items():
        paths = sorted(
            {path for draws in by_examples.values() for draw in draws for side in draw for path in side}
        )
        rows = dict(zip(paths, Parallel(-1)(delayed(features)(Path(path)) for path in paths), strict=True))
        cells = []
        for draws in by_examples.values():
            right = 0
            for draw in draws:
                (train, taught), (test, truths) = (
                    zip(*((rows[p], Path(p).parent.name) for p in side if rows[p] is not None), strict=True)
                    for side in draw
                )
                right += np.sum(CLASSIFIERS[peer].fit(train, taught).predict(test) == truths)
            cells.append(f"{right / sum(len(test) for _, test in draws):.0%}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
