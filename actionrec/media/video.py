"""Decoding video: true times, damage survived and measured, and nothing opened but the input."""

import itertools
from collections.abc import Iterator
from typing import IO

import av

from actionrec.arrays import Array
from actionrec.errors import MediaError
from actionrec.media.frame import ASSUMED_FPS, HEIGHT, Chooser, Frame
from actionrec.media.kinds import why_unreadable
from actionrec.media.pixels import Pixels
from actionrec.media.span import Span
from actionrec.text import counted

MAX_PIXELS = 8192 * 8192
_TOO_LARGE = "its frames are larger than the limit of 8192×8192 pixels"
_UNDECODABLE = "the video is damaged, or past the limit of 8192×8192 pixels"
# Playlists and image sequences name other files and hosts, so only true containers are allowed.
_CONTAINERS = (
    "avi,mov,matroska,mpeg,mpegts,mpegvideo,gif,flv,asf,ogg,nut,yuv4mpegpipe,"
    "h264,hevc,m4v,mjpeg,jpeg_pipe,mpjpeg,ivf,mxf,dv,apng,dhav,rm"
)
_INDEXED = ("mov", "matroska", "avi")


class Video:
    """One pass over the main video stream of an open file."""

    pixels: Pixels  # converts the decoded pictures; there from the first one on

    def __init__(self, file: IO[bytes], head: bytes, span: Span, fps: float | None, *, threads: bool) -> None:
        self._span = span
        limits = {"max_pixels": str(MAX_PIXELS)}
        guards = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
        self._piped = not file.seekable()
        if self._piped:
            guards["analyzeduration"] = "500000"  # microseconds; a live stream mustn't wait for five seconds
        try:
            self._container = av.open(
                file, "r", options=limits, container_options=guards
            )
        except (av.FFmpegError, OSError, ValueError) as error:
            raise MediaError(why_unreadable(head)) from error
        try:
            self._stream = self._main_stream(head)
        except MediaError:
            self.close()
            raise
        codec = self._stream.codec_context
        codec.options = limits
        codec.thread_type = "AUTO"
        codec.thread_count = 0 if threads and codec.height >= 3 * HEIGHT else 1
        self._fps = fps
        self._own_rate = float(self._stream.guessed_rate or self._stream.average_rate or ASSUMED_FPS)
        self.rate = fps or self._own_rate
        self.assumed_fps: float | None = None
        self._aspect = float(self._stream.sample_aspect_ratio or 1)
        self.end = 0.0  # when the latest frame stops showing
        self.damage: str | None = None
        self._faults = 0
        self._is_avi = self._container.format.name == "avi"
        self._tick = float(self._stream.time_base or 0)

    def close(self) -> None:
        self._container.close()

    @property
    def duration(self) -> float | None:
        """Seconds, as declared."""
        seconds = _own_seconds(self._stream) or (self._container.duration or 0) / av.time_base
        return seconds * self._own_rate / self.rate or None

    def _main_stream(self, head: bytes) -> av.VideoStream:
        cover = av.stream.Disposition.attached_pic
        streams = [s for s in self._container.streams.video if not s.disposition & cover]
        if not streams:
            audio = self._container.streams.audio
            raise MediaError("audio only, with no video stream" if audio else why_unreadable(head))
        streams = [s for s in streams if s.codec_context is not None]
        if not streams:
            raise MediaError("its video codec is not supported")
        # A cover picture isn't always marked as one, but it lasts no time.
        stream = max(streams, key=lambda s: (not 0 < _own_seconds(s) < 0.25, _area(s)))
        if _area(stream) > MAX_PIXELS:
            raise MediaError(_TOO_LARGE)
        return stream

    def frames(self, wanted: Chooser, *, colour: bool) -> Iterator[Frame]:
        self._skip_deblocking()
        frames = (self.pixels.frame(*timed) for timed in self.decode() if wanted(*timed[:2]))
        if colour:
            yield from frames
            return
        # Decoding a run of frames and then analysing them keeps each in the processor's caches.
        while run := list(itertools.islice(map(Frame.in_gray, frames), 1 if self._piped else 32)):
            yield from run

    def pictures(self) -> Iterator[tuple[float, Array]]:
        return ((time, self.pixels.colour(picture)) for _, time, picture in self.decode())

    def _skip_deblocking(self) -> None:
        """Worth a fifth of the decoding time, and invisible once large frames are reduced."""
        codec = self._stream.codec_context
        if codec.height >= 6 * HEIGHT and codec.name in ("h264", "hevc"):
            codec.options = {**codec.options, "skip_loop_filter": "all"}

    def decode(self) -> Iterator[tuple[int, float, av.VideoFrame]]:
        """Yield the index, time and picture of each frame from `start` up to `end` seconds."""
        start, end = self._span.start, self._span.end
        pictures = self._pictures()
        first = next(pictures, None)
        if first is None:
            cause = "MP4 can't be piped; use NUT, MPEG-TS or Matroska" if self._piped else _UNDECODABLE
            raise MediaError(f"no frame can be decoded: {cause}")
        self.pixels = Pixels(first, self._aspect)
        interval = 1 / self.rate
        stamp = None if self._fps else self._stamp(first)
        origin, index, time = stamp or 0.0, -1, -interval
        sought = start > 5 and stamp is not None and self._seek(origin + start - 1)
        pictures = self._pictures() if sought else itertools.chain([first], pictures)
        decoded = chosen = 0
        for picture in pictures:
            stamp = None if self._fps else self._stamp(picture)
            if stamp is None:
                time += interval
            elif stamp - origin < time - 1:  # the clock restarts where recordings were joined
                time += interval
                origin = stamp - time
            else:
                time = max(stamp - origin, time + 1e-4)
            index = round(time * self.rate) if sought and not decoded else index + 1
            if time >= end - 1e-6:
                self.end = end
                break
            decoded += 1
            self.end = time + interval
            if time >= start - 1e-6:
                chosen += 1
                yield index, time, picture
        else:
            self._assess_length(decoded, origin)
        if self._faults and not self.damage:
            places = counted(self._faults, "place")
            self.damage = f"damaged: {counted(decoded, 'frame')} decoded, with errors in {places}"
        if self.end <= start:
            raise MediaError(f"the video ends at {self.end:.2f} s, before the start at {start:g} s")
        if not chosen:
            raise MediaError(f"there is no frame between {start:g} and {end:g} s")

    def _seek(self, seconds: float) -> bool:
        if self._piped or not self._container.format.name.startswith(_INDEXED):
            return False
        try:
            self._container.seek(int(seconds / (self._stream.time_base or 1)), stream=self._stream)
        except (av.FFmpegError, OverflowError):
            return False
        return True

    def _stamp(self, picture: av.VideoFrame) -> float | None:
        # AVI stores no presentation times, and those guessed for B-frames come out of order.
        ticks = picture.dts if self._is_avi else picture.pts
        return None if ticks is None else ticks * self._tick

    def _pictures(self) -> Iterator[av.VideoFrame]:
        decode = self._stream.codec_context.decode
        for packet in self._packets():
            try:
                pictures = decode(packet)
            except av.FFmpegError:
                self._faults += 1
                continue
            for picture in pictures:
                self._faults += picture.is_corrupt
                yield picture

    def _packets(self) -> Iterator[av.Packet | None]:  # type: ignore[type-arg,unused-ignore]
        own, position, latest, carried = self._stream.index, 0, 0, 0
        try:
            for packet in self._container.demux():
                if packet.size and packet.stream_index == own:  # an empty packet would end the decoder
                    # Demuxers skip rubbish without a word. It shows as both time and bytes gone missing.
                    here, now = packet.pos or position, packet.pts or latest
                    gap = carried and (now - latest) * self._tick > max(0.25, 6 / self.rate)
                    self._faults += bool(gap and here - position > 2 * carried + 4096 and not self._is_avi)
                    position, latest, carried = here, max(now, latest), 0
                    yield packet
                carried += packet.size
        except (av.FFmpegError, OSError, IndexError):
            self._faults += self._container.format.name != "mpjpeg"  # which always ends this way
        yield None

    def _assess_length(self, decoded: int, origin: float) -> None:
        """Compare by time: a variable frame rate makes frame counts disagree in sound files."""
        stream, alone = self._stream, len(self._container.streams) == 1
        if self._is_avi:
            declared = stream.frames * self._tick if stream.frames < 2**30 else 0  # a pipe's placeholder
        elif self._container.format.name == "asf" and not alone:  # it gives the longest stream's length
            declared = 0
        elif stream.duration:
            declared = _own_seconds(stream)
        else:
            declared = (
                _own_seconds(stream) or alone * (self._container.duration or 0) / av.time_base
            ) - origin
        if not self._piped and not self._fps and self.end < declared - max(0.25, 3 / self.rate):
            extent = f"{self.end:.1f} s of the {declared:.1f} s that it declares"
            self.damage = f"truncated or damaged: {counted(decoded, 'frame')} decoded, {extent}"


def _own_seconds(stream: av.VideoStream) -> float:
    """The stream's declared length, or 0. Matroska keeps it in a tag."""
    if stream.duration:
        return float(stream.duration * (stream.time_base or 0))
    try:
        hours, minutes, seconds = map(float, stream.metadata.get("DURATION", "").split(":"))
    except ValueError:
        return 0
    return 3600 * hours + 60 * minutes + seconds


def _area(stream: av.VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height
