"""Saving spans of a video as clips of their own."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import av

from actionrec import marks
from actionrec.arrays import Array
from actionrec.errors import MediaError, OutputError
from actionrec.files import PathLike, check_output
from actionrec.media.container import LIMITS, Container
from actionrec.media.kinds import HEAD_BYTES, STDIN, open_input
from actionrec.media.seeking import INDEXED
from actionrec.media.sound import Sound
from actionrec.media.source import Source
from actionrec.media.span import Span
from actionrec.media.writer import Encoder, open_video

_WORTH_SKIPPING = 10  # seconds; a seek may land this far before its target
_SKIMMING = 100  # a seek may count the frames before it, which is about this much faster than decoding them


@dataclass(frozen=True)
class Cut:
    """The frames from `start` up to `end` seconds, and where to save them."""

    path: PathLike
    start: float
    end: float = math.inf
    box: tuple[float, float, float, float] | None = None  # x, y, width and height, as shares of the picture


@dataclass(frozen=True)
class _Layout:
    """What cutting needs to know of an input."""

    can_seek: bool
    format: str | None = None
    sound_origin: float | None = None  # the first picture's stamp in seconds, if there is sound to go with it


def cut_video(video: PathLike, cuts: Iterable[Cut], *, fps: float | None = None, force: bool = False) -> None:
    """Save each cut as an upright MP4, making its folder. Cuts may overlap; no frame is decoded twice.

    `fps` replaces the video's timing, which the sound then no longer fits, so it is left out.
    """
    ordered = sorted(cuts, key=lambda cut: cut.start)
    if not ordered:
        return
    layout, kind = _survey(video, fps), marks.CLIP.of(video)
    _prepare(ordered, video, kind, force)
    empty = []
    for run in _runs(ordered) if layout.can_seek else [ordered]:
        start, end = run[0].start, max(cut.end for cut in run)
        with Source(video, start=start, end=end, fps=fps) as source, _sound(video, layout, start) as sound:
            empty += _save(source, sound, run, kind, force)
    if empty:
        raise MediaError(f"there is no frame between {empty[0].start:g} and {empty[0].end:g} s")


def _survey(video: PathLike, fps: float | None) -> _Layout:
    if video == STDIN:
        raise MediaError("standard input can't be read again to cut it; save it to a file first")
    with Source(video, fps=fps, threads=False) as source:
        if source.is_still:
            raise MediaError("an image has no spans to cut")
    if Path(video).is_dir():
        return _Layout(can_seek=True)
    if fps:  # time then goes by the count of frames
        return _Layout(can_seek=False)
    with open_input(video) as file:
        head = file.read(HEAD_BYTES)
        file.seek(0)
        with closing(Container(file, head)) as container:
            return _Layout(container.kind in INDEXED, container.kind, _sound_origin(container))


def _sound_origin(container: Container) -> float | None:
    if not container.stream.container.streams.audio:
        return None
    if container.kind == "avi":  # it has no stamps, and its streams start together
        return 0
    codec = container.stream.codec_context
    codec.options = dict(LIMITS)
    # A broadcast may begin with frames that can't be decoded, so the declared start won't do.
    for packet in container.packets():
        with suppress(av.FFmpegError):
            for picture in codec.decode(packet):
                return (picture.pts or 0) * container.tick
    return (container.stream.start_time or 0) * container.tick


@contextmanager
def _sound(video: PathLike, layout: _Layout, start: float) -> Iterator[Sound | None]:
    if layout.sound_origin is None:
        yield None
        return
    with open_input(video) as file, av.open(file, "r", layout.format, options=LIMITS) as media:
        streams = [stream for stream in media.streams.audio if stream.codec_context is not None]
        main = max(streams, key=lambda s: bool(s.disposition & av.stream.Disposition.default), default=None)
        yield main and Sound(media, main, layout.sound_origin, start if layout.can_seek else 0)


def _prepare(cuts: list[Cut], video: PathLike, kind: marks.Kind, force: bool) -> None:
    """Fail before the work, and before any clip is replaced."""
    taken = set()
    for path in (Path(cut.path) for cut in cuts):
        if path in taken:
            raise OutputError(f"cannot write {path}: two clips have that name")
        taken.add(path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(f"cannot make the folder {path.parent}: {error.strerror}") from error
        check_output(path, kind, [video], force=force)


def _runs(cuts: list[Cut]) -> list[list[Cut]]:
    """Cuts in order, grouped so that seeking to each group is quicker than decoding up to it."""
    runs: list[list[Cut]] = []
    reached = -math.inf
    for cut in cuts:
        if cut.start - reached > max(_WORTH_SKIPPING, cut.start / _SKIMMING):
            runs.append([])
        runs[-1].append(cut)
        reached = max(reached, cut.end)
    return runs


@dataclass
class _Clip:
    """A cut that is being written."""

    cut: Cut
    began: float  # the time of its first frame
    encoder: Encoder
    finishing: ExitStack


def _save(source: Source, sound: Sound | None, cuts: list[Cut], kind: marks.Kind, force: bool) -> list[Cut]:
    """Write cuts, given in order, in one pass. Returns those that hold no frame."""
    waiting, empty, shown = deque(cuts), [], 0.0
    clips: list[_Clip] = []
    layout = sound.layout if sound else None

    def play_until(time: float) -> None:
        if sound and clips:
            # A still scene may have no frame for long after a clip's end.
            samples = sound.between(shown, min(time, max(clip.cut.end for clip in clips) + 1 / source.rate))
            for clip in clips:
                clip.encoder.play(samples)

    with ExitStack() as unfinished:
        for time, rgb in source.pictures():
            play_until(time)
            for clip in [clip for clip in clips if Span(end=clip.cut.end).ends_by(time)]:
                clips.remove(clip)
                clip.finishing.close()
            while waiting and Span(waiting[0].start).holds(time):
                cut = waiting.popleft()
                if Span(end=cut.end).ends_by(time):
                    empty.append(cut)
                    continue
                finishing = unfinished.enter_context(ExitStack())
                opening = open_video(cut.path, rate=source.rate, layout=layout, kind=kind, force=force)
                clips.append(_Clip(cut, time, finishing.enter_context(opening), finishing))
            for clip in clips:
                clip.encoder.show(time - clip.began, _cropped(rgb, clip.cut))
            shown = time
        play_until(max(source.end, shown + 1 / source.rate))
    return [*empty, *waiting]


def _cropped(rgb: Array, cut: Cut) -> Array:
    if cut.box is None:
        return rgb
    x, y, width, height = cut.box
    return rgb[_even_range(y, height, rgb.shape[0]), _even_range(x, width, rgb.shape[1])]


def _even_range(start: float, size: float, length: int) -> slice:
    """The pixels of a range of shares, kept inside the picture. An odd number would have to be scaled."""
    first = max(min(round(start * length), length - 2), 0)
    last = min(round((start + size) * length), length)
    return slice(first, first + max((last - first) // 2 * 2, 2))
