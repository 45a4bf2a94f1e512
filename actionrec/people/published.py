"""Finding the person as the paper does: by their edges, in every nth frame."""

from collections.abc import Iterator
from itertools import count

from actionrec.media.source import Source
from actionrec.people.keyframe import KeyFrame
from actionrec.settings import FeatureSettings


def find_by_edges(source: Source, settings: FeatureSettings) -> Iterator[KeyFrame]:
    seen = count()
    for frame in source.frames(lambda index, time: next(seen) % settings.step == 0):
        key = KeyFrame(frame, settings)
        key.region = key.edges.person()
        key.track = int(key.region is not None)
        yield key
