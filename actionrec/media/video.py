"""Decoding video: true times and frame numbers, and damage survived and measured."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import IO

import av

from actionrec.arrays import Array
from actionrec.errors import MediaError
from actionrec.media.container import LIMITS, Container, Packet
from actionrec.media.frame import HEIGHT, Chooser, Frame
from actionrec.media.pixels import Pixels
from actionrec.media.seeking import Seek
from actionrec.media.skipping import Skipper, can_skip
from actionrec.media.span import Span
from actionrec.media.ticks import Ticks
from actionrec.text import counted

_UNDECODABLE = "the video is damaged, or past the limit of 8192×8192 pixels"
_GRAY_RUN = 32  # decoding a run of frames and then analysing them keeps each in the processor's caches
_COLOUR_AHEAD = 4  # whole pictures: enough to even out the cost of key frames, and 50 MB in 4K
_Stamped = tuple[int | None, av.VideoFrame | None]  # a frame that was left undecoded has no picture


class Video:
    """One pass over the main video stream of an open file."""

    _pixels: Pixels  # converts the decoded pictures; there from the first one on

    def __init__(self, file: IO[bytes], head: bytes, span: Span, fps: float | None, *, threads: bool) -> None:
        self._container = Container(file, head)
        self._span, self._fps = span, fps
        self._codec = self._container.stream.codec_context
        self._threaded = threads and self._codec.height >= 3 * HEIGHT
        self._codec.options = dict(LIMITS)
        self._codec.thread_type = "AUTO"
        self._codec.thread_count = 0 if self._threaded else 1
        self._ahead = ThreadPoolExecutor(1)  # which starts no thread until it is given work
        self._skipper: Skipper | None = None
        self.rate = fps or self._container.rate
        self.assumed_fps = None if fps or self._container.is_timed else self.rate
        self.end = 0.0  # when the latest frame stops showing
        self.damage: str | None = None

    def close(self) -> None:
        self._ahead.shutdown(cancel_futures=True)
        self._container.close()

    @property
    def duration(self) -> float | None:
        if self._fps is None:
            return self._container.seconds
        count = self._container.frame_count
        return count / self._fps if count else None

    def frames(self, wanted: Chooser, *, colour: bool) -> Iterator[Frame]:
        self._skip_deblocking()
        decoded = self._decode(wanted if colour and isinstance(wanted, Ticks) else None)
        frames = (
            self._pixels.frame(index, time, picture)
            for index, time, picture in decoded
            if wanted(index, time)
        )
        if self._container.piped:  # a live frame mustn't wait for the next
            yield from frames if colour else map(Frame.in_gray, frames)
        elif colour:
            yield from self._read_ahead(frames) if self._threaded else frames
        else:
            while run := list(islice(map(Frame.in_gray, frames), _GRAY_RUN)):
                yield from run

    def pictures(self) -> Iterator[tuple[float, Array]]:
        return ((time, self._pixels.colour(picture)) for _, time, picture in self._decode())

    def _skip_deblocking(self) -> None:
        """Worth a fifth of the decoding time, and invisible once large frames are reduced."""
        if self._codec.height >= 6 * HEIGHT and self._codec.name in ("h264", "hevc"):
            self._codec.options = {**self._codec.options, "skip_loop_filter": "all"}

    def _read_ahead(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        """The decoder's own threads stand still while the caller works; this keeps them fed."""
        coming = deque(self._ahead.submit(next, frames, None) for _ in range(_COLOUR_AHEAD))
        while frame := coming.popleft().result():
            coming.append(self._ahead.submit(next, frames, None))
            yield frame

    def _decode(self, ticks: Ticks | None = None) -> Iterator[tuple[int, float, av.VideoFrame]]:
        """The index, time and picture of each frame in the span, or at least of those that `ticks` wants."""
        container, span = self._container, self._span
        origin, first_index, stamped = self._enter(ticks)
        clock = _Clock(origin, container)
        decoded = inside = 0
        for index, (stamp, picture) in enumerate(stamped, first_index):
            clock.advance(stamp)
            time = index / self._fps if self._fps else clock.time
            if span.ends_by(time):
                self.end = span.end
                break
            decoded += 1
            self.end = time + 1 / self.rate
            if span.holds(time):
                inside += 1
                if picture is not None:
                    yield index, time, picture
        else:
            self._assess_length(decoded, clock)
        if container.faults and not self.damage:
            places = counted(container.faults, "place")
            self.damage = f"damaged: {counted(decoded, 'frame')} decoded, with errors in {places}"
        span.check(self.end, inside)

    def _enter(self, ticks: Ticks | None) -> tuple[int | None, int, Iterator[_Stamped]]:
        """The very first frame's stamp; then the index at which reading begins, and the frames from there."""
        container = self._container
        seek = Seek(container, 0 if self._fps else self._span.start)
        stamped = self._stamped(seek.packets())
        origin, first = next(stamped, (None, None))
        if first is None:
            cause = "MP4 can't be piped; use NUT, MPEG-TS or Matroska" if container.piped else _UNDECODABLE
            raise MediaError(f"no frame can be decoded: {cause}")
        self._pixels = Pixels(first, float(container.stream.sample_aspect_ratio or 1))
        index = 0
        opening: list[_Stamped] = [(origin, first)]
        if seek.jump(origin):
            stamped = self._stamped(seek.packets())
            opening = list(islice(stamped, 1))
            index = seek.index(origin or 0, opening[0][0] or 0) if opening else 0
        if ticks and not self._fps and origin is not None and can_skip(container, first):
            self._skipper = Skipper(ticks, self._span, origin, container.tick)
        return origin, index, chain(opening, stamped)

    def _stamped(self, packets: Iterable[Packet]) -> Iterator[_Stamped]:
        """Every frame in the order of showing."""
        container = self._container
        for packet in chain(packets, [None]):
            if self._skipper and packet is not None:
                self._codec.skip_frame = "NONREF" if self._skipper.spares(packet) else "DEFAULT"
            try:
                pictures = self._codec.decode(packet)
            except av.FFmpegError:
                container.faults += 1
                continue
            for picture in pictures:
                container.faults += picture.is_corrupt
                stamp = container.stamp(picture)
                if self._skipper and stamp is not None:
                    yield from ((other, None) for other in self._skipper.skipped_before(stamp))
                yield stamp, picture
        if self._skipper:
            yield from ((other, None) for other in self._skipper.skipped_before())

    def _assess_length(self, decoded: int, clock: "_Clock") -> None:
        """Compare by time: a variable frame rate makes frame counts disagree in sound files."""
        interval, declared = 1 / self._container.rate, self._container.promised_end(clock.origin)
        reached = clock.time + interval
        if reached < declared - max(0.25, 3 * interval):
            extent = f"{reached:.1f} s of the {declared:.1f} s that it declares"
            self.damage = f"truncated or damaged: {counted(decoded, 'frame')} decoded, {extent}"


class _Clock:
    """Turns stamps into seconds after the first frame, which only ever grow."""

    def __init__(self, origin: int | None, container: Container) -> None:
        self._tick, self._interval = container.tick, 1 / container.rate
        self.origin, self.time = (origin or 0) * self._tick, -self._interval

    def advance(self, stamp: int | None) -> None:
        if stamp is None:
            self.time += self._interval
        elif stamp * self._tick - self.origin < self.time - 1:  # it restarts where recordings were joined
            self.time += self._interval
            self.origin = stamp * self._tick - self.time
        else:
            self.time = max(stamp * self._tick - self.origin, self.time + 1e-4)
