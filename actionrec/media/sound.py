"""A video's sound, on the clock of its pictures."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

import av
import numpy as np
from av.container import InputContainer

from actionrec.arrays import Array
from actionrec.media.writer import SAMPLE_RATE

_RUN_UP = 1  # seconds; a decoder needs some sound before its output is right
_SLACK = SAMPLE_RATE // 50  # samples; stamps are rounded, and following them more closely would click
_RESTART = SAMPLE_RATE  # samples; stamps that go back further are those of a recording joined on


class Sound:
    """One pass over the main sound track, from about `start` seconds after the stamp `origin` (seconds)."""

    def __init__(self, media: InputContainer, stream: av.AudioStream, origin: float, start: float) -> None:
        self._media, self._stream, self._origin = media, stream, origin
        self._channels = 1 if stream.codec_context.channels == 1 else 2
        self.layout = "mono" if self._channels == 1 else "stereo"
        if start > _RUN_UP:
            with suppress(av.FFmpegError):  # then it is read from where it is
                media.seek(round((origin + start - _RUN_UP) * av.time_base))
        self._blocks = self._placed()
        self._block = next(self._blocks, None)

    def between(self, start: float, end: float) -> Array:
        """Channels × samples, silent where the track has none. What lies before `end` is then gone."""
        first, last = round(start * SAMPLE_RATE), round(end * SAMPLE_RATE)
        samples = np.zeros((self._channels, max(last - first, 0)), np.float32)
        while self._block:
            at, block = self._block
            low, high = max(at, first), min(at + block.shape[1], last)
            if low < high:
                samples[:, low - first : high - first] = block[:, low - at : high - at]
            if at + block.shape[1] > last:
                break
            self._block = next(self._blocks, None)
        return np.nan_to_num(samples, posinf=0, neginf=0)  # the encoder refuses what damage may give

    def _placed(self) -> Iterator[tuple[int, Array]]:
        """Each block of samples, after the number of its first."""
        at, shift = None, -round(self._origin * SAMPLE_RATE)
        for frame in self._resampled():
            if frame.time is not None:
                stamped = round(frame.time * SAMPLE_RATE) + shift
                if at is not None and stamped < at - _RESTART:
                    shift += at - stamped
                elif at is None or abs(stamped - at) > _SLACK:
                    at = stamped
            at = at or 0
            yield at, frame.to_ndarray()
            at += frame.samples

    def _resampled(self) -> Iterator[av.AudioFrame]:
        # A broadcast changes between stereo and surround, and a resampler takes one kind of input.
        for _, frames in groupby(self._decoded(), lambda f: (f.format.name, f.layout.name, f.sample_rate)):
            resampler = av.AudioResampler("fltp", self.layout, SAMPLE_RATE)
            with suppress(av.FFmpegError):
                for frame in frames:
                    yield from resampler.resample(frame)
                yield from resampler.resample(None)

    def _decoded(self) -> Iterator[av.AudioFrame]:
        """Damage leaves silence; the pictures are still worth having."""
        with suppress(av.FFmpegError, OSError, IndexError):
            for packet in self._media.demux(self._stream):
                with suppress(av.FFmpegError):
                    yield from self._stream.decode(packet)
