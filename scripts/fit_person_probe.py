"""Refit the scene cue's person probe: logistic regression on the encoder's patches, labelled by other models.

A patch is a person's if the pose network puts a joint in it, and nobody's if it lies clear of every box of
DETR's. data/nobody plays no part, nor does the third of each set that is set aside.
"""

from itertools import islice
from pathlib import Path

import numpy as np
from real_sets import folder, set_aside, table
from sklearn.linear_model import LogisticRegression

from actionrec.cues.scene import looking
from actionrec.features.keyframes import KeyFrames
from actionrec.media.source import Source
from actionrec.networks import detr
from actionrec.networks.encoder import encode
from actionrec.people.sighting import SURE
from actionrec.settings import FeatureSettings

OUTPUT = Path(looking.__file__).with_name("person_probe.txt")
DETECTOR_SIZE = (384, 288)
SURE_LOGIT = 2.5  # a picture has many patches, so the best must be well past even odds to count as SURE


def paths():
    yield from sorted(folder("home").glob("*.mp4"))
    for name in ("stanford", "hmdb", "ucf", "kth"):
        aside = set_aside(name, table(name))
        yield from (entry.clip.path for entry in table(name).clips if entry.clip not in aside)


def labelled(key) -> tuple[np.ndarray, np.ndarray]:
    """The tokens of a person's patches, and of nobody's."""
    area, tokens = np.array(looking.area_of(key)), encode(looking.view_of(key))[1:]
    count = round(len(tokens) ** 0.5)
    scores, boxes = detr.detect(key.piece(area, DETECTOR_SIZE))
    boxes = boxes[scores > 0.3] / (2 * DETECTOR_SIZE)
    centres = (np.indices((count, count))[::-1].reshape(2, -1).T + 0.5) / count
    offsets = np.abs(centres[:, None] - boxes[:, :2] - boxes[:, 2:] / 2)
    boxed = (offsets < boxes[:, 2:] / 2 + 0.7 / count).all(axis=2).any(axis=1)
    cells = ((key.joints[key.joints[:, 2] > 0.8, :2] - area[:2]) / area[2:] * count).astype(int)
    jointed = np.isin(np.arange(len(tokens)), cells.clip(0, count - 1) @ [1, count])
    return tokens[jointed & boxed], tokens[~jointed & ~boxed]


def main() -> None:
    found = []
    for path in paths():
        with Source(path) as source:
            sure = (
                k for k in KeyFrames(source, FeatureSettings()) if k.presence >= SURE and k.joints is not None
            )
            found += map(labelled, islice(sure, 1))
    people, others = (np.vstack(side) for side in zip(*found, strict=True))
    truths = np.arange(len(people) + len(others)) < len(people)
    probe = LogisticRegression(C=0.001, max_iter=300).fit(np.vstack([people, others]), truths)
    bias = probe.intercept_ - SURE_LOGIT + np.log(SURE / (1 - SURE))
    np.savetxt(OUTPUT, np.r_[bias, probe.coef_[0]][None], "%.4g")


if __name__ == "__main__":
    main()
