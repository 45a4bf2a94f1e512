"""Where a person's box is heading: a Kalman filter whose lengths are in the person's own size."""

import numpy as np

from actionrec.arrays import Array
from actionrec.media.geometry import Size
from actionrec.people.edges import OUTWARD, cut_off

# The state is the centre, the width and height, and the centre's velocity.
_TO_EDGES = np.array([[1, 0, -0.5, 0], [0, 1, 0, -0.5], [1, 0, 0.5, 0], [0, 1, 0, 0.5]])
_FROM_EDGES = np.linalg.inv(_TO_EDGES)
_OBSERVED = np.hstack([_TO_EDGES, np.zeros((4, 2))])
# Standard deviations, as shares of the box's longer side.
DETECTED = np.array([0.045, 0.025, 0.045, 0.025])  # of each edge; strides and arms move the sides
FIRST_SPEED = np.array([0.7, 0.15])  # a brisk walk, a second; the ground keeps people from rising
DRIFT = np.array([0.03, 0.04, 0.07, 0.07, 0.2, 0.04])  # of the state, in a second
USUAL = np.array([0.06, 0.04, 0.12, 0.05])  # errors of centre and size that a steady walk explains
TURN_SECONDS = 0.2  # in which people start and stop
# How many times less sure an edge is: taken from the joints, behind someone, and outside the picture.
POSED, HIDDEN, _GUESSED = 1.5, 3.0, 9.0
_TAILS = 4  # Student's degrees of freedom: people bend and jump, and boxes get cut short


class Course:
    def __init__(self, edges: Array, picture: Size) -> None:
        self.picture = picture
        self._state = np.r_[_FROM_EDGES @ edges, 0, 0]
        self._spread = np.diag(np.r_[np.zeros(4), FIRST_SPEED * self.size] ** 2)
        self._spread[:4, :4] = _FROM_EDGES @ np.diag(DETECTED * self.size) ** 2 @ _FROM_EDGES.T

    @property
    def edges(self) -> Array:
        return _OBSERVED @ self._state

    @property
    def visible(self) -> Array:
        """The edges of what is in the picture."""
        return self.edges.clip(0, self.picture * 2)

    @property
    def size(self) -> float:
        return float(self._state[2:4].max())

    def advance(self, seconds: float, shift: complex) -> None:
        step = np.eye(6) + seconds * np.eye(6, k=4)
        self._state = step @ self._state
        self._state[:2] += shift.real, shift.imag
        self._spread = step @ self._spread @ step.T + np.diag(DRIFT * self.size) ** 2 * seconds

    def surprise(self, edges: Array, doubt: Array) -> Array:
        """How much less likely each box (n × 4) is than a perfect one for someone in plain view, in nats.

        `doubt` multiplies the error that is expected of each edge.
        """
        plain = (DETECTED * self.size) ** 2
        spread = _OBSERVED @ self._spread @ _OBSERVED.T + np.eye(4) * (plain * doubt**2)[:, None]
        error = self._whole(edges) - self.edges
        distance = (error * np.linalg.solve(spread, error[..., None])[..., 0]).sum(axis=1)
        vagueness = np.linalg.slogdet(spread)[1] - np.log(plain).sum()
        return ((_TAILS + 4) * np.log1p(distance / _TAILS) + vagueness) / 2

    def correct(self, edges: Array, doubt: Array | float, *, trusted: bool) -> None:
        """Where `trusted` edges are far from those expected, it is the course that is doubted."""
        whole = self._whole(edges)
        edges, doubt = whole, np.where(whole == edges, doubt, _GUESSED)
        if trusted:
            change = _FROM_EDGES @ (edges - self.edges)
            unforeseen = np.maximum(np.abs(change) - USUAL * self.size, 0)
            self._spread += np.diag(np.r_[unforeseen, unforeseen[:2] / TURN_SECONDS] ** 2)
        spread = _OBSERVED @ self._spread @ _OBSERVED.T + np.diag(DETECTED * self.size * doubt) ** 2
        gain = np.linalg.solve(spread, _OBSERVED @ self._spread).T
        self._state = self._state + gain @ (edges - self.edges)
        self._state[2:4] = np.maximum(self._state[2:4], 1)
        self._spread = self._spread - gain @ _OBSERVED @ self._spread

    def _whole(self, edges: Array) -> Array:
        """A box that the picture's border cuts off may go on as far as the person is expected to."""
        beyond = cut_off(edges, self.picture) & ((self.edges - edges) * OUTWARD > 0)
        return np.where(beyond, self.edges, edges)
