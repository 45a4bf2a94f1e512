"""The one path from frames to features, for training, prediction, streams and pictures alike."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby, islice

import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame, View
from actionrec.media.source import Source
from actionrec.settings import FeatureSettings
from actionrec.streams import blocks, with_neighbours
from actionrec.vision import motion, silhouette
from actionrec.vision.background import estimate_background
from actionrec.vision.camera import IDENTITY, Steadier, is_cut, warp
from actionrec.vision.masks import Region, within
from actionrec.vision.person import Sighting, find_person, find_person_in_still
from actionrec.vision.track import SIZE_SECONDS, Body, steady_body

FLOW_SECONDS = 0.1  # the longest step over which flow is measured
BLUR = 3
BACKGROUND_SECONDS = 1.4  # how long one background serves
BACKGROUND_MARGIN_SECONDS = 1.0  # and how far it looks beyond that, each way
CLIPPED_WEIGHT = 0.1  # the say of a key frame in which the person is partly outside the picture


@dataclass
class KeyFrame:
    """A key frame and what was found in it. `counts` is None when nobody was."""

    frame: Frame
    shot: int = 0
    to_frame: Array = field(default_factory=lambda: IDENTITY)
    moments: list[tuple[float, Array]] = field(default_factory=list)  # before, at, after: see body_flow
    sighting: Sighting | None = None
    body: Body | None = None
    box: Region | None = None
    crop: Array | None = None
    counts: Array | None = None
    flow: Array | None = None
    motion: Array | None = None

    @property
    def gray(self) -> Array:
        """The steadied picture, in whose pixels `box`, `sighting` and `body` are."""
        return warp(self.frame.gray, self.to_frame, self.frame.gray)

    @property
    def weight(self) -> float:
        return CLIPPED_WEIGHT if self.sighting and self.sighting.clipped else 1

    def outline(self, box: Region, cropped: Array) -> None:
        self.box, self.crop = box, silhouette.normalise(cropped)
        self.counts = silhouette.count(self.crop)

    def box_in_picture(self) -> View:
        """The box as shares of the original upright picture."""
        x, y, width, height = self.box or (0, 0, 0, 0)
        (a, b, c), (d, e, f) = self.to_frame.tolist()
        left, top, across, down = self.frame.view
        across, down = across / self.frame.gray.shape[1], down / self.frame.gray.shape[0]
        x_in, y_in = a * x + b * y + c, d * x + e * y + f
        return left + x_in * across, top + y_in * down, a * width * across, e * height * down


def key_frames(source: Source, settings: FeatureSettings) -> Iterator[KeyFrame]:
    """Every key frame of an input, in order, holding only a few seconds of it in memory."""
    if settings.is_paper:
        return (_published(frame, settings) for frame in source.frames(_EveryNth(settings.step)))
    return _followed(source, settings.period)


def _published(frame: Frame, settings: FeatureSettings) -> KeyFrame:
    key = KeyFrame(frame)
    if found := silhouette.edge_silhouette(frame.gray, settings):
        key.outline(*found)
    return key


def _followed(source: Source, period: float) -> Iterator[KeyFrame]:
    slack = min(0.5 / source.rate, 0.04) + 1e-4
    frames = source.frames(_Ticks(period / math.ceil(period / FLOW_SECONDS - 1e-6), slack))
    opening = list(islice(frames, 2))
    if len(opening) == 1:
        yield _still(opening[0])
        return
    for stretch in _stretches(_samples(chain(opening, frames)), _Ticks(period, slack)):
        yield from _measured(_sighted(stretch, period), period)


def _still(frame: Frame) -> KeyFrame:
    key = KeyFrame(frame, sighting=find_person_in_still(silhouette.blur(frame.gray, BLUR)))
    if key.sighting:
        key.outline(key.sighting.box, within(key.sighting.mask, key.sighting.box))
    return key


@dataclass
class _Sample:
    frame: Frame
    blurred: Array  # steadied
    view: int
    to_frame: Array
    change: list[float]
    shot: int = 0


def _samples(frames: Iterable[Frame]) -> Iterator[_Sample]:
    steady = Steadier()
    samples = (
        _Sample(frame, steady(silhouette.blur(frame.gray, BLUR)), steady.view, steady.to_frame, steady.change)
        for frame in frames
    )
    for before, now, after in with_neighbours(samples):
        now.shot = before.shot + (now is not before and is_cut(before.change, now.change, after.change))
        yield now


def _stretches(samples: Iterable[_Sample], is_key: "_Ticks") -> Iterator[Iterator[KeyFrame]]:
    """The key frames of each unbroken view, with the frames just before and after them."""
    for _, stretch in groupby(samples, lambda sample: (sample.shot, sample.view)):
        yield (
            KeyFrame(now.frame, now.shot, now.to_frame, [(s.frame.time - now.frame.time, s.blurred) for s in (before, now, after)])
            for before, now, after in with_neighbours(stretch)
            if is_key(now.frame.index, now.frame.time)
        )


def _sighted(keys: Iterable[KeyFrame], period: float) -> Iterator[KeyFrame]:
    size, margin = (
        max(1, round(BACKGROUND_SECONDS / period)),
        max(2, round(BACKGROUND_MARGIN_SECONDS / period)),
    )
    for window, core in blocks(keys, size=size, margin=margin):
        background = estimate_background([image for key in window for _, image in key.moments[1:]])
        for key in window[core]:
            key.sighting = find_person(key.moments[1][1], background)
            yield key


def _measured(keys: Iterable[KeyFrame], period: float) -> Iterator[KeyFrame]:
    for seen, run in groupby(keys, lambda key: key.sighting is not None):
        if not seen:
            yield from run
            continue
        for window, core in blocks(run, size=1, margin=max(1, int(SIZE_SECONDS / period))):
            for key in window[core]:
                if len(window) > 1 or period > 0.5:  # a lone sighting between close key frames is a flicker
                    _measure(key, window)
                yield key


def _measure(key: KeyFrame, neighbours: list[KeyFrame]) -> None:
    assert key.sighting
    key.body = steady_body([(k.frame.time - key.frame.time, k.sighting) for k in neighbours if k.sighting])
    key.outline(key.sighting.box, within(key.sighting.mask, key.sighting.box))
    key.flow = motion.body_flow(key.body, key.sighting.mask, key.moments)
    key.motion = motion.summarise(key.flow, key.body.speed)


class _EveryNth:
    """Chooses every nth frame, starting with the first that it is shown."""

    def __init__(self, step: int) -> None:
        self._step, self._seen = step, -1

    def __call__(self, index: int, time: float) -> bool:
        self._seen += 1
        return self._seen % self._step == 0


class _Ticks:
    """Chooses the first frame at each multiple of `period` seconds, or up to `slack` before it."""

    def __init__(self, period: float, slack: float) -> None:
        self._period, self._slack, self._last = period, slack, -1

    def __call__(self, index: int, time: float) -> bool:
        tick, last = int((time + self._slack) / self._period), self._last
        self._last = tick
        return tick > last
