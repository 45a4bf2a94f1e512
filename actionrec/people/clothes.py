"""What tells one person from another: the colours in each band of their box, from head to feet."""

from dataclasses import dataclass

import cv2
import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.people.edges import piece, within

BANDS, _ROWS, _COLUMNS = 5, 40, 16
# The bins' centres in 8-bit Lab. Street clothes are dark and dull, so the bins are closest there.
_LEVELS = ([5, 20, 40, 70, 110, 160, 225], [105, 122, 130, 138, 165], [100, 118, 127, 136, 165])
_SHARES = [np.array([np.interp(range(256), at, one) for one in np.eye(len(at))]).T for at in _LEVELS]
_MIDDLE = np.hanning(_COLUMNS + 2)[1:-1] ** 2  # a box's sides are mostly background
FADING = 0.85  # what is left of the old colours after each new look
UNKNOWN = 0.2  # the difference that says nothing either way


@dataclass
class Clothes:
    counts: Array  # bands × bins. A band in full view adds up to 1

    @classmethod
    def of(cls, frame: Frame, edges: Array, nearer: Array) -> "Clothes":
        """Leaves out what lies in the `nearer` boxes."""
        lab: Array = cv2.cvtColor(piece(frame, edges, _COLUMNS, _ROWS), cv2.COLOR_RGB2Lab).reshape(
            BANDS, -1, 3
        )
        across, down = np.linspace(edges[0], edges[2], _COLUMNS), np.linspace(edges[1], edges[3], _ROWS)
        covered = within(np.dstack(np.meshgrid(across, down)), nearer)
        weights = (_MIDDLE * ~covered).reshape(BANDS, -1, 1) / (_MIDDLE.sum() * _ROWS / BANDS)
        light, red, yellow = (shares[lab[..., channel]] for channel, shares in enumerate(_SHARES))
        hues = (red[..., None] * yellow[..., None, :]).reshape(*weights.shape[:2], -1)
        return cls(((light * weights).transpose(0, 2, 1) @ hues).reshape(BANDS, -1))

    def learn(self, newer: "Clothes") -> None:
        self.counts = self.counts * FADING ** newer.counts.sum(axis=1, keepdims=True) + newer.counts

    def difference(self, other: "Clothes") -> float:
        """From 0 for the same colours to 1 for none in common. Bands that either hides count as UNKNOWN."""
        mine, theirs = self.counts.sum(axis=1), other.counts.sum(axis=1)
        alike = np.sqrt(self.counts * other.counts).sum(axis=1) / np.sqrt(mine * theirs + 1e-12)
        seen = np.sqrt(np.minimum(mine, theirs).clip(0, 1))
        return float(np.mean(seen * (1 - alike) + (1 - seen) * UNKNOWN))
