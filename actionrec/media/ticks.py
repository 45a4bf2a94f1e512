"""Choosing frames at an even pace, whatever the frame rate."""


class Ticks:
    """Chooses the frame nearest each multiple of `period` seconds, at about `rate` frames a second."""

    def __init__(self, period: float, rate: float) -> None:
        self._period, self._early, self._last = period, min(0.5 / rate, 0.04) + 1e-4, -1

    def number(self, time: float) -> int:
        """Of the frames that share a number, the first is chosen."""
        return int((time + self._early) / self._period)

    def __call__(self, index: int, time: float) -> bool:
        tick, last = self.number(time), self._last
        self._last = tick
        return tick > last
