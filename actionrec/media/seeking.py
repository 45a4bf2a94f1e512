"""Entering a video midway, and still knowing the number of each frame."""

from collections.abc import Iterator
from itertools import takewhile

from actionrec.errors import MediaError
from actionrec.media.container import Container, Packet

INDEXED = ("mov", "matroska", "avi")
_WORTH_SEEKING = 5  # seconds; a nearer start is reached as quickly by decoding
_RUN_UP = 1  # seconds; frames just after a key frame may lean on earlier ones
_LAST_STAMP = 2**62


class Seek:
    """One jump towards `start` seconds. Frames are counted, as a varying rate parts number from time."""

    def __init__(self, container: Container, start: float) -> None:
        self._container, self._start = container, start
        self._counting = start > _WORTH_SEEKING and not container.piped and container.kind in INDEXED
        self._by_index = self._counting and (container.kind == "avi" or container.frame_count is not None)
        self._stamps: set[int] = set()
        self._landing: int | None = None  # where in the file the first packet after the jump lies

    def packets(self) -> Iterator[Packet]:
        """The container's packets from here on, noted for as long as counting needs them."""
        for packet in self._container.packets():
            if self._counting and packet.pts is not None and not packet.is_discard:
                self._stamps.add(packet.pts)
            if self._landing is None:
                self._landing = packet.pos
            yield packet

    def jump(self, origin: int | None) -> bool:
        """Whether the container has moved. `origin` is the first frame's stamp."""
        container = self._container
        if not self._counting or origin is None or not container.tick:
            self._counting = False
            return False
        target = origin + int(min((self._start - _RUN_UP) / container.tick, _LAST_STAMP))
        if self._by_index:
            self._stamps, self._landing = set(), None
            self._counting = container.seek(target)
            return self._counting
        # Where only key frames are listed, the others are counted by reading past them without decoding.
        faults = container.faults
        for packet in self.packets():
            if packet.dts is not None and packet.dts > target:
                break
        container.faults = faults  # they lie outside the part that is asked for
        if not container.seek(target) and not container.seek(origin):
            raise MediaError("its index is damaged, so it can only be read from the start")
        return True

    def index(self, origin: int, stamp: int) -> int:
        """The number of the first frame that is decoded after the jump, given its stamp."""
        self._counting = False
        entries = self._container.stream.index_entries
        if self._container.kind == "avi":
            return sum(origin <= entry.timestamp < stamp for entry in entries)
        listed = takewhile(lambda entry: entry.pos != self._landing, entries if self._by_index else ())
        noted = sum(origin <= other < stamp for other in self._stamps)
        return sum(not entry.is_discard for entry in listed) + noted
