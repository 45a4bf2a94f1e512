"""All that is said of a run of one person's key frames."""

import numpy as np

from actionrec.arrays import Array
from actionrec.cues.body.windows import series
from actionrec.features.rows import joined
from actionrec.media.frame import View
from actionrec.recognizer.head import Evidence, Head
from actionrec.recognizer.request import Request
from actionrec.recognizer.verdict import Tally

MARGIN = 0.15  # of a box, around it: room for limbs between key frames
MOST_BOXES = 512  # past it they are thinned, so that a long stream takes no more memory


class Stretch:
    def __init__(self, head: Head, request: Request) -> None:
        self.tally = Tally(head, request.model.labels)
        self.prominence = 0.0  # the sum of the boxes' areas
        self._boxes: list[Array] = []
        self._seen, self._stride = 0, 1
        self._poses: list[Array] | None = [] if request.count else None

    def add(self, rows: Array, evidence: Evidence) -> None:
        self.tally.add(evidence)
        rows = rows[(rows["track"] > 0) & (evidence.weights > 0)]
        self.prominence += float(rows["box"][:, 2:].prod(axis=1).sum())
        for box in rows["box"].copy():
            if self._seen % self._stride == 0:
                self._boxes.append(box)
            self._seen += 1
            if len(self._boxes) > MOST_BOXES:
                self._boxes, self._stride = self._boxes[::2], 2 * self._stride
        if self._poses is not None:
            self._poses.append(rows[rows["aspect"] > 0])

    @property
    def box(self) -> View | None:
        if not self._boxes:
            return None
        x, y, width, height = np.median(self._boxes, axis=0).clip(0, 1).tolist()
        return x, y, min(width, 1 - x), min(height, 1 - y)

    @property
    def extent(self) -> View | None:
        if not self._boxes:
            return None
        boxes = np.array(self._boxes)
        margin = MARGIN * boxes[:, 2:].max(axis=0)
        start = (boxes[:, :2].min(axis=0) - margin).clip(0, 1)
        (x, y), (width, height) = (
            start.tolist(),
            (((boxes[:, :2] + boxes[:, 2:]).max(axis=0) + margin).clip(0, 1) - start).tolist(),
        )
        return x, y, width, height

    @property
    def repetitions(self) -> int | None:
        if not self._poses or not len(rows := joined(self._poses, self._poses[0].dtype)):
            return None
        from actionrec.people.repetitions import count_repetitions

        times, points, visibility, _ = series(rows)
        return count_repetitions(times, np.stack([points.real, points.imag, visibility], axis=2))
