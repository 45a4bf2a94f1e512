"""The one path from frames to features, for training, prediction, streams and pictures alike."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby, islice

from actionrec.arrays import Array
from actionrec.features.sampling import BLUR, EveryNth, Sample, Ticks, stretches
from actionrec.media.frame import Frame, View
from actionrec.media.source import Source
from actionrec.settings import FeatureSettings
from actionrec.streams import blocks, with_neighbours
from actionrec.vision import motion, silhouette
from actionrec.vision.background import estimate_background
from actionrec.vision.camera import IDENTITY, warp
from actionrec.vision.masks import Region, within
from actionrec.vision.person import Sighting, find_person, find_person_in_still
from actionrec.vision.track import SIZE_SECONDS, Body, leapt, steady_body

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
        return (_published(frame, settings) for frame in source.frames(EveryNth(settings.step)))
    return _followed(source, settings.period)


def _published(frame: Frame, settings: FeatureSettings) -> KeyFrame:
    key = KeyFrame(frame)
    if found := silhouette.edge_silhouette(frame.gray, settings):
        key.outline(*found)
    return key


def _followed(source: Source, period: float) -> Iterator[KeyFrame]:
    frames = source.frames(Ticks.for_flow(period, source.rate))
    opening = list(islice(frames, 2))
    if len(opening) == 1:
        yield _still(opening[0])
        return
    is_key, leaps = Ticks(period, source.rate), _Leaps()
    for stretch in stretches(chain(opening, frames)):
        yield from _measured(map(leaps.mark, _sighted(_keyed(stretch, is_key), period)), period)


def _still(frame: Frame) -> KeyFrame:
    key = KeyFrame(frame, sighting=find_person_in_still(silhouette.blur(frame.gray, BLUR)))
    if key.sighting:
        key.outline(key.sighting.box, within(key.sighting.mask, key.sighting.box))
    return key


def _keyed(stretch: Iterable[Sample], is_key: Ticks) -> Iterator[KeyFrame]:
    for before, now, after in with_neighbours(stretch):
        if is_key(now.frame.index, now.frame.time):
            moments = [
                (sample.frame.time - now.frame.time, sample.blurred) for sample in (before, now, after)
            ]
            yield KeyFrame(now.frame, now.shot, now.to_frame, moments)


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
                    _measure(key, [other for other in window if other.shot == key.shot])
                yield key


def _measure(key: KeyFrame, neighbours: list[KeyFrame]) -> None:
    assert key.sighting
    key.body = steady_body([(k.frame.time - key.frame.time, k.sighting) for k in neighbours if k.sighting])
    key.outline(key.sighting.box, within(key.sighting.mask, key.sighting.box))
    key.flow = motion.body_flow(key.body, key.sighting.mask, key.moments)
    key.motion = motion.summarise(key.flow, key.body.speed)


class _Leaps:
    """Starts a new shot where the person is suddenly elsewhere: a cut that the scene doesn't show."""

    def __init__(self) -> None:
        self._count = 0
        self._last: KeyFrame | None = None

    def mark(self, key: KeyFrame) -> KeyFrame:
        if self._last and self._last.sighting and key.sighting:
            self._count += leapt(self._last.sighting, key.sighting, key.frame.time - self._last.frame.time)
        self._last = key
        key.shot += self._count
        return key
