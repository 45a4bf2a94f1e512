"""How long each action lasts in all, and how often it occurs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol


class Bout(Protocol):
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...
    @property
    def label(self) -> str: ...


@dataclass(frozen=True)
class ActionTotal:
    label: str
    seconds: float  # each person's are counted, where several act at once
    share: float  # of the scanned seconds; several people can take it past 1
    bouts: int


class Totals:
    """Running sums for one input or for many. Its memory grows with the labels only."""

    def __init__(self, bouts: Iterable[Bout] = (), scanned: float = 0) -> None:
        self.scanned = scanned  # seconds; of a stream, it can be set once they are known
        self._seconds: defaultdict[str, float] = defaultdict(float)
        self._bouts: Counter[str] = Counter()
        for bout in bouts:
            self.add(bout)

    def add(self, bout: Bout) -> None:
        self._seconds[bout.label] += bout.end - bout.start
        self._bouts[bout.label] += 1

    def include(self, other: "Totals") -> None:
        """Add another input's sums, and its scanned seconds."""
        self.scanned += other.scanned
        self._bouts.update(other._bouts)
        for label, seconds in other._seconds.items():
            self._seconds[label] += seconds

    def actions(self) -> list[ActionTotal]:
        """The longest first. Where no time was scanned, as in a photo, the shares are 0."""
        return [
            ActionTotal(label, seconds, seconds / self.scanned if self.scanned else 0.0, self._bouts[label])
            for label, seconds in sorted(self._seconds.items(), key=lambda item: (-item[1], item[0]))
        ]
