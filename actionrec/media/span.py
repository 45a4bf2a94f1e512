"""The part of an input that is asked for."""

import math
from dataclasses import dataclass

from actionrec.errors import MediaError

_ROUNDING = 1e-6  # seconds; a frame at exactly the start is inside, and one at exactly the end is not


@dataclass(frozen=True)
class Span:
    start: float = 0
    end: float = math.inf

    def ends_by(self, time: float) -> bool:
        return time >= self.end - _ROUNDING

    def holds(self, time: float) -> bool:
        return time >= self.start - _ROUNDING and not self.ends_by(time)

    def check(self, reached: float, inside: int) -> None:
        """After reading as far as `reached` seconds, explain why no frame was `inside`."""
        if reached <= self.start:
            raise MediaError(f"the video ends at {reached:.2f} s, before the start at {self.start:g} s")
        if not inside:
            raise MediaError(f"there is no frame between {self.start:g} and {self.end:g} s")
