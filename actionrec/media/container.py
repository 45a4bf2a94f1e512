"""A video file before decoding: its main stream, what it declares, and its packets."""

from collections.abc import Iterator
from itertools import islice
from typing import IO, TypeAlias

import av

from actionrec.errors import MediaError
from actionrec.media.frame import ASSUMED_FPS
from actionrec.media.kinds import why_unreadable

Packet: TypeAlias = "av.Packet[av.stream.Stream]"
MAX_PIXELS = 8192 * 8192
LIMITS = {"max_pixels": str(MAX_PIXELS)}
_TOO_LARGE = "its frames are larger than the limit of 8192×8192 pixels"
# Bare streams, whose only timing is the rate that the encoder may have noted in them.
_BARE = ("h264", "hevc", "vvc", "obu", "av1", "mjpeg", "jpeg_pipe", "mpjpeg")
# Playlists and image sequences name other files and hosts, so only these and true containers are allowed.
_CONTAINERS = (
    "avi,mov,matroska,mpeg,mpegts,mpegvideo,gif,flv,asf,ogg,nut,yuv4mpegpipe,m4v,ivf,mxf,dv,apng,webp_anim,"
    "dhav,hxvs,ifv,rm,wtv,swf,nsv,gxf,cine,dnxhd,vc1,h263"
)
_GUARDS = {"format_whitelist": ",".join([_CONTAINERS, *_BARE]), "protocol_whitelist": "none"}
_STREAM_JPEGS = 3  # a photo may carry a second JPEG, such as a gain map or the other eye's view


class Container:
    def __init__(self, file: IO[bytes], head: bytes) -> None:
        self.piped = not file.seekable()
        hurry = {"analyzeduration": "500000"}  # microseconds; a live stream mustn't wait for five seconds
        guards = _GUARDS | hurry if self.piped else _GUARDS
        try:
            self._input = av.open(file, "r", options=LIMITS, container_options=guards)
        except (av.FFmpegError, OSError, ValueError) as error:
            raise MediaError(why_unreadable(head)) from error
        try:
            self.stream = self._main_stream(head)
        except MediaError:
            self.close()
            raise
        self.kind = self._input.format.name.split(",")[0]
        self.tick = float(self.stream.time_base or 0)  # seconds
        if self.kind in _BARE:  # FFmpeg's guess for these may count fields, or be its own default
            rate = self.stream.codec_context.framerate
        else:
            rate = self.stream.guessed_rate or self.stream.average_rate
        self.is_timed, self.rate = bool(rate), float(rate or ASSUMED_FPS)
        self.faults = 0

    def close(self) -> None:
        self._input.close()

    @property
    def seconds(self) -> float | None:
        """The declared length; not one that is guessed from the file's size."""
        if self._input.duration_estimation_method == "bitrate":
            return None
        return _own_seconds(self.stream) or (self._input.duration or 0) / av.time_base or None

    @property
    def frame_count(self) -> int | None:
        """Where the file has an index of every frame."""
        entries = self.stream.index_entries
        if self.piped or len(entries) != self.stream.frames:
            return None
        return sum(not entry.is_discard for entry in entries) or None

    def promised_end(self, origin: float) -> float:
        """How many seconds after `origin` the pictures of a whole file are sure to reach, or 0."""
        stream, alone = self.stream, len(self._input.streams) == 1
        if self.piped or self.kind in _BARE:
            return 0
        if self.kind == "avi":
            return stream.frames * self.tick if stream.frames < 2**30 else 0  # a pipe's placeholder
        if self.kind == "asf" and not alone:  # it gives the longest stream's length
            return 0
        if self.kind == "dhav":  # it gives whole seconds of the wall clock
            return 0
        if stream.duration:
            return _own_seconds(stream)
        return (_own_seconds(stream) or alone * (self._input.duration or 0) / av.time_base) - origin

    def stamp(self, picture: av.VideoFrame) -> int | None:
        # AVI stores no presentation times, and those guessed for B-frames come out of order.
        return picture.dts if self.kind == "avi" else picture.pts

    def packets(self) -> Iterator[Packet]:
        """The main stream's packets from here on. What is lost on the way adds to `faults`."""
        own, position, latest, carried = self.stream.index, 0, None, 0
        # These demuxers go by an index, or are judged by length. The others skip rubbish without a word.
        may_skip = self.kind not in ("avi", "mov")
        try:
            for packet in self._input.demux():
                if packet.size and packet.stream_index == own:  # an empty packet would end the decoder
                    here, now = packet.pos or position, packet.pts
                    if now is not None:
                        # Skipped rubbish shows as both time and bytes gone missing.
                        gap = latest is not None and (now - latest) * self.tick > max(0.25, 6 / self.rate)
                        self.faults += may_skip and gap and here - position > 2 * carried + 4096
                        latest = now if latest is None else max(now, latest)
                    position, carried = here, 0
                    yield packet
                carried += packet.size
        except (av.FFmpegError, OSError, IndexError):
            self.faults += self.kind != "mpjpeg"  # which always ends this way

    def seek(self, stamp: int) -> bool:
        """Go to the key frame before `stamp`, if that works."""
        try:
            self._input.seek(stamp, stream=self.stream)
        except (av.FFmpegError, OverflowError):
            return False
        return True

    def _main_stream(self, head: bytes) -> av.VideoStream:
        cover = av.stream.Disposition.attached_pic
        streams = [s for s in self._input.streams.video if not s.disposition & cover]
        if not streams:
            audio = self._input.streams.audio
            raise MediaError("audio only, with no video stream" if audio else why_unreadable(head))
        streams = [s for s in streams if s.codec_context is not None]
        if not streams:
            raise MediaError("its video codec is not supported")
        # A cover picture isn't always marked as one, but it is one frame, or lasts no time.
        stream = max(streams, key=lambda s: (s.frames != 1 and not 0 < _own_seconds(s) < 0.25, _area(s)))
        if _area(stream) > MAX_PIXELS:
            raise MediaError(_TOO_LARGE)
        return stream


def is_jpeg_stream(file: IO[bytes]) -> bool:
    """Whether a file that starts as a JPEG goes on with more of them."""
    try:
        with av.open(file, "r", format="mjpeg", options=LIMITS) as opened:
            pictures = (packet for packet in opened.demux() if packet.size)
            return len(list(islice(pictures, _STREAM_JPEGS))) == _STREAM_JPEGS
    except (av.FFmpegError, OSError):
        return False
    finally:
        file.seek(0)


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
