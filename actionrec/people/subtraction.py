"""Finding whoever moves, by subtracting the background. It needs no network."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby, islice

import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.media.source import Source
from actionrec.media.ticks import Ticks
from actionrec.people.keyframe import CLIPPED_WEIGHT, KeyFrame
from actionrec.people.sampling import BLUR, Sample, sampling_period, stretches
from actionrec.settings import FeatureSettings
from actionrec.streams import blocks, with_neighbours
from actionrec.vision import motion, silhouette
from actionrec.vision.background import estimate_background
from actionrec.vision.camera import IDENTITY, warp
from actionrec.vision.foreground import Foreground, find_person, find_person_in_still
from actionrec.vision.masks import Region, within
from actionrec.vision.placement import SIZE_SECONDS, Placement, leapt, steady_placement

BACKGROUND_SECONDS = 1.4  # how long one background serves
BACKGROUND_MARGIN_SECONDS = 1.0  # and how far it looks beyond that, each way


@dataclass(eq=False)
class _Key(KeyFrame):
    steadying: Array = field(default_factory=lambda: IDENTITY)
    moments: list[tuple[float, Array]] = field(default_factory=list)  # before, at, after: see body_flow
    shape: Foreground | None = None
    placement: Placement | None = None

    @property
    def gray(self) -> Array:
        return warp(self.frame.gray, self.steadying, self.frame.gray)

    @property
    def to_frame(self) -> Array:
        return self.steadying

    def silhouette(self, region: Region) -> Array:
        assert self.shape
        return within(self.shape.mask, region)

    @cached_property
    def flow(self) -> tuple[Placement, Array] | None:
        if self.placement is None or self.shape is None:
            return None
        return self.placement, motion.body_flow(self.placement, self.shape.mask, self.moments)

    def stages(self) -> dict[str, Array]:
        nothing = np.zeros_like(self.gray)
        return {
            "blur": silhouette.blur(self.gray, BLUR),
            "not background": self.shape.changed if self.shape else nothing,
            "closed": self.shape.mask if self.shape else nothing,
        }

    def accept(self, shape: Foreground) -> None:
        self.track, self.region, self.weight = 1, shape.box, CLIPPED_WEIGHT if shape.clipped else 1


def find_by_subtraction(source: Source, settings: FeatureSettings) -> Iterator[KeyFrame]:
    period = settings.period
    frames = source.frames(Ticks(sampling_period(period), source.rate))
    opening = list(islice(frames, 2))
    if len(opening) == 1:
        yield _still(opening[0], settings)
        return
    is_key, leaps = Ticks(period, source.rate), _Leaps()
    for stretch in stretches(chain(opening, frames)):
        yield from _placed(map(leaps.mark, _subtracted(_keyed(stretch, is_key, settings), period)), period)


def _still(frame: Frame, settings: FeatureSettings) -> _Key:
    key = _Key(frame, settings, shape=find_person_in_still(silhouette.blur(frame.gray, BLUR)))
    if key.shape:
        key.accept(key.shape)
    return key


def _keyed(stretch: Iterable[Sample], is_key: Ticks, settings: FeatureSettings) -> Iterator[_Key]:
    for before, now, after in with_neighbours(stretch):
        if is_key(now.frame.index, now.frame.time):
            moments = [(s.frame.time - now.frame.time, s.blurred) for s in (before, now, after)]
            yield _Key(now.frame, settings, now.shot, moving=True, steadying=now.to_frame, moments=moments)


def _subtracted(keys: Iterable[_Key], period: float) -> Iterator[_Key]:
    size, margin = (
        max(1, round(BACKGROUND_SECONDS / period)),
        max(2, round(BACKGROUND_MARGIN_SECONDS / period)),
    )
    for window, core in blocks(keys, size=size, margin=margin):
        background = estimate_background([image for key in window for _, image in key.moments[1:]])
        for key in window[core]:
            key.shape = find_person(key.moments[1][1], background)
            yield key


def _placed(keys: Iterable[_Key], period: float) -> Iterator[_Key]:
    for seen, run in groupby(keys, lambda key: key.shape is not None):
        if not seen:
            yield from run
            continue
        for window, core in blocks(run, size=1, margin=max(1, int(SIZE_SECONDS / period))):
            for key in window[core]:
                # A lone shape between close key frames is a flicker.
                if key.shape and (len(window) > 1 or period > 0.5):
                    key.placement = steady_placement(
                        [
                            (k.frame.time - key.frame.time, k.shape)
                            for k in window
                            if k.shape and k.shot == key.shot
                        ]
                    )
                    key.accept(key.shape)
                yield key


class _Leaps:
    """Starts a new shot where the person is suddenly elsewhere: a cut that the scene doesn't show."""

    def __init__(self) -> None:
        self._count = 0
        self._last: _Key | None = None

    def mark(self, key: _Key) -> _Key:
        if self._last and self._last.shape and key.shape:
            self._count += leapt(self._last.shape, key.shape, key.frame.time - self._last.frame.time)
        self._last = key
        key.shot += self._count
        return key
