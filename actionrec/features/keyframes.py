"""The one path from frames to key frames, for training, prediction, streams and pictures alike."""

from collections.abc import Iterator

from actionrec.cues.base import Cue
from actionrec.cues.registry import feature_set
from actionrec.errors import DataError
from actionrec.media.source import Source
from actionrec.networks import weights
from actionrec.people.follower import Follower
from actionrec.people.keyframe import KeyFrame
from actionrec.people.lookout import Lookout
from actionrec.people.sighting import Tracker
from actionrec.people.tracking import find_by_pose
from actionrec.settings import FeatureSettings


class KeyFrames:
    """Those of one input, in order, a few seconds in memory: of the main person, or of `everyone`."""

    def __init__(
        self, source: Source, settings: FeatureSettings, *, everyone: bool = False, watchful: bool = False
    ) -> None:
        """Being `watchful` for `others` costs time, and changes no key frame."""
        self._source, self._settings = source, settings
        self._tracker: Tracker = Lookout() if watchful else Follower()
        if everyone:
            from actionrec.people.crowd import Crowd

            self._tracker = Crowd()

    def __iter__(self) -> Iterator[KeyFrame]:
        if find := feature_set(self._settings).find:
            return find(self._source, self._settings)
        return find_by_pose(self._source, self._settings, self._tracker)

    @property
    def others(self) -> bool:
        """Whether people have been noticed who aren't followed."""
        return self._tracker.others


def prepare(
    settings: FeatureSettings, cues: list[Cue] | None = None, *, everyone: bool = False, fetch: bool = True
) -> None:
    """Check that the features can do what is asked, and `fetch` the weights that they need."""
    chosen = feature_set(settings)
    if everyone and chosen.find:
        raise DataError(
            f"{settings.features} features see one person only; to tell people apart, extract and train with "
            "--features full or body"
        )
    if fetch:
        weights.provide([*chosen.weights(cues), *everyone * [weights.CROWD_DETECTOR]])
