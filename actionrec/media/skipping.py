"""Leaving out the decoding of frames that nobody wants and no other frame leans on."""

import math
from collections import deque
from heapq import heappop, heappush

import av

from actionrec.media.container import Container, Packet
from actionrec.media.span import Span
from actionrec.media.ticks import Ticks

_REORDERING = 32  # packets; H.264 and HEVC move a frame by at most 16 places


def can_skip(container: Container, first: av.VideoFrame) -> bool:
    """Whether each packet is one frame with a true stamp, and the decoder knows which frames are spare."""
    codec = container.stream.codec_context
    # Fewer pictures would wait longer in the decoder's queue, which a live stream can't afford.
    if container.piped or container.kind not in ("mov", "matroska") or first.interlaced_frame:
        return False
    if codec.name == "hevc":
        # With several temporal layers, a higher one may lean on a frame that is marked as spare.
        layers = int.from_bytes((codec.extradata or b"")[21:22]) >> 3 & 7  # ISO 14496-15, 8.3.3.1
        return layers == 1
    return codec.name == "h264"


class Skipper:
    """Judges packets before they are decoded, and remembers the frames that may therefore never come."""

    def __init__(self, ticks: Ticks, span: Span, origin: int, tick: float) -> None:
        self._ticks, self._span, self._origin, self._tick = ticks, span, origin, tick
        self._recent: deque[tuple[int, int]] = deque(maxlen=_REORDERING)  # each one's tick and stamp
        self._spared: list[int] = []

    def spares(self, packet: Packet) -> bool:
        """Only if the frame is sure to be unwanted: outside the span, or not the first of its tick."""
        stamp = packet.pts
        if stamp is None or packet.is_discard:
            return False
        time = stamp * self._tick - self._origin * self._tick
        if self._span.holds(time):
            number = self._ticks.number(time)
            is_later = any(tick == number and other < stamp for tick, other in self._recent)
            self._recent.append((number, stamp))
            if not is_later:
                return False
        heappush(self._spared, stamp)
        return True

    def skipped_before(self, stamp: float = math.inf) -> list[int]:
        """The stamps of the frames that were left out, now that the one at `stamp` has come."""
        due = []
        while self._spared and self._spared[0] <= stamp:
            due.append(heappop(self._spared))
        return [other for other in due if other != stamp]
