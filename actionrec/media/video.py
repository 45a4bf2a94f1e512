"""Decoding video: true times, damage survived and measured, and nothing opened but the input."""

import itertools
import math
from collections.abc import Iterator
from typing import IO

import av
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from actionrec.arrays import Array
from actionrec.errors import MediaError
from actionrec.media.frame import HEIGHT, Frame, Reducer
from actionrec.media.kinds import why_unreadable

MAX_PIXELS = 8192 * 8192
_TOO_LARGE = "its frames are larger than the limit of 8192×8192 pixels"
# Playlists and image sequences name other files and hosts, so only true containers are allowed.
_CONTAINERS = (
    "avi,mov,matroska,mpeg,mpegts,mpegvideo,gif,flv,asf,ogg,nut,yuv4mpegpipe,"
    "h264,hevc,m4v,mjpeg,jpeg_pipe,mpjpeg,ivf,mxf,dv"
)
_INDEXED = ("mov", "matroska", "avi")
_LUMA_FIRST = frozenset(
    [
        "yuv420p",
        "yuv422p",
        "yuv444p",
        "yuv411p",
        "yuv410p",
        "yuvj420p",
        "yuvj422p",
        "yuvj444p",
        "yuva420p",
        "nv12",
        "nv21",
    ]
)


class Video:
    """One pass over the main video stream of an open file."""

    def __init__(self, file: IO[bytes], head: bytes, *, threads: bool) -> None:
        limits = {"max_pixels": str(MAX_PIXELS)}
        guards = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
        if not file.seekable():
            guards["analyzeduration"] = "500000"  # microseconds; a live stream mustn't wait for five seconds
        try:
            self._container = av.open(
                file, "r", options=limits, container_options=guards, metadata_errors="replace"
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
        self.rate = float(self._stream.guessed_rate or self._stream.average_rate or 25)
        self.aspect = float(self._stream.sample_aspect_ratio or 1)
        self.end = 0.0  # when the latest frame stops showing
        self.damage: str | None = None
        self._faults = 0
        self._reduce = Reducer()
        self._reformatter = VideoReformatter()

    def close(self) -> None:
        self._container.close()

    def _main_stream(self, head: bytes) -> av.VideoStream:
        cover = av.stream.Disposition.attached_pic
        streams = [s for s in self._container.streams.video if not s.disposition & cover]
        if not streams:
            audio = self._container.streams.audio
            raise MediaError("audio only, with no video stream" if audio else why_unreadable(head))
        streams = [s for s in streams if s.codec_context is not None]
        if not streams:
            raise MediaError("its video codec is not supported")
        stream = max(streams, key=lambda s: (s.frames != 1, s.width * s.height))
        if stream.width * stream.height > MAX_PIXELS:
            raise MediaError(_TOO_LARGE)
        return stream

    def skip_deblocking(self) -> None:
        """Worth a fifth of the decoding time, and invisible once large frames are reduced."""
        codec = self._stream.codec_context
        if codec.height >= 6 * HEIGHT and codec.name in ("h264", "hevc"):
            codec.options = {**codec.options, "skip_loop_filter": "all"}

    def decode(self, start: float = 0, end: float = math.inf) -> Iterator[tuple[int, float, av.VideoFrame]]:
        """Yield the index, time and picture of each frame from `start` up to `end` seconds."""
        pictures = self._pictures()
        first = next(pictures, None)
        if first is None:
            raise MediaError(
                "no frame can be decoded: the video is damaged, or past the limit of 8192×8192 pixels"
            )
        interval = 1 / self.rate
        stamp = self._stamp(first)
        origin, index, time = stamp or 0.0, -1, -interval
        sought = start > 5 and stamp is not None and self._seek(origin + start - 1)
        pictures = self._pictures() if sought else itertools.chain([first], pictures)
        decoded = 0
        for picture in pictures:
            stamp = self._stamp(picture)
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
                yield index, time, picture
        else:
            self._assess_length(decoded, origin)
        if self._faults and not self.damage:
            self.damage = f"damaged: {decoded} frames decoded, with errors in {self._faults} places"
        if self.end <= start:
            raise MediaError(f"the video ends at {self.end:.2f} s, before the start at {start:g} s")

    def _seek(self, seconds: float) -> bool:
        if not self._container.format.name.startswith(_INDEXED):
            return False
        try:
            self._container.seek(int(seconds / (self._stream.time_base or 1)), stream=self._stream)
        except av.FFmpegError:  # a pipe
            return False
        return True

    def _stamp(self, picture: av.VideoFrame) -> float | None:
        ticks = picture.dts if self._stamps_in_decode_order else picture.pts
        return None if ticks is None else ticks * self._tick

    def _pictures(self) -> Iterator[av.VideoFrame]:
        # AVI stores no presentation times, and those guessed for B-frames come out of order.
        self._stamps_in_decode_order = self._container.format.name == "avi"
        self._tick = float(self._stream.time_base or 0)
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
        try:
            for packet in self._container.demux(self._stream):
                if packet.size:  # an empty packet would end the decoder
                    yield packet
        except (av.FFmpegError, OSError, IndexError):
            self._faults += 1
        yield None

    def _assess_length(self, decoded: int, origin: float) -> None:
        """Compare by time: a variable frame rate makes frame counts disagree in sound files."""
        stream = self._stream
        if self._stamps_in_decode_order:
            declared = stream.frames * self._tick
        elif stream.duration:
            declared = stream.duration * self._tick
        elif len(self._container.streams) == 1:
            declared = (self._container.duration or 0) / av.time_base - origin
        else:  # Matroska keeps each stream's own length in a tag
            declared = _clock_seconds(stream.metadata.get("DURATION", "")) - origin
        if self.end < declared - max(0.25, 3 / self.rate):
            extent = f"{self.end:.1f} s of the {declared:.1f} s that it declares"
            self.damage = f"truncated or damaged: {decoded} frames decoded, {extent}"

    def reduce(self, index: int, time: float, picture: av.VideoFrame) -> Frame:
        name = picture.format.name
        if name in _LUMA_FIRST:
            limited = not name.startswith("yuvj") and picture.color_range != ColorRange.JPEG
        else:
            picture, limited = self._convert(picture, "gray"), False
        plane = picture.planes[0]
        luma = np.ndarray((plane.height, plane.width), np.uint8, plane, strides=(plane.line_size, 1))  # type: ignore[arg-type]
        turns = round(picture.rotation / 90)
        return self._reduce(luma, index=index, time=time, limited=limited, turns=turns, aspect=self.aspect)

    def colour(self, picture: av.VideoFrame) -> Array:
        """The upright RGB picture with square pixels."""
        width = max(2, round(picture.width * min(self.aspect, 4)))
        rgb = self._convert(picture, "rgb24", width).to_ndarray()
        return np.ascontiguousarray(np.rot90(rgb, round(picture.rotation / 90)))

    def _convert(self, picture: av.VideoFrame, pixel_format: str, width: int | None = None) -> av.VideoFrame:
        try:
            return self._reformatter.reformat(
                picture, width, format=pixel_format, dst_color_range=ColorRange.JPEG
            )
        except av.FFmpegError as error:
            raise MediaError(f"its pixel format {picture.format.name} is not supported") from error


def _clock_seconds(clock: str) -> float:
    try:
        hours, minutes, seconds = map(float, clock.split(":"))
    except ValueError:
        return 0
    return 3600 * hours + 60 * minutes + seconds
