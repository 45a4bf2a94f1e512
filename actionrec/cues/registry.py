"""What each choice of `--features` stands for: a way of finding people, and the cues that see them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from actionrec.cues.base import Cue
from actionrec.cues.body import Body, Posture
from actionrec.cues.motion import Motion
from actionrec.cues.outline import Counts, Shape
from actionrec.cues.scene import Scene
from actionrec.media.source import Source
from actionrec.networks.weights import POSE, POSE_DETECTOR, Weights
from actionrec.people.keyframe import KeyFrame
from actionrec.people.published import find_by_edges
from actionrec.people.subtraction import find_by_subtraction
from actionrec.people.tracking import find_nobody
from actionrec.settings import FeatureSettings

CUES: dict[str, Cue] = {cue.name: cue for cue in (Counts(), Shape(), Motion(), Body(), Posture(), Scene())}
POSE_LAG = 0.24  # the pose network needs a trunk, which is the last to come and the first to go


@dataclass(frozen=True)
class FeatureSet:
    # Each cue, the most trusted first, with the weight that it has until held-out clips show otherwise.
    video: dict[str, float]
    photo: dict[str, float]
    find: Callable[[Source, FeatureSettings], Iterator[KeyFrame]] | None = None  # None: by the pose network
    classifier: str = "gaussian"  # the one that measures best on it
    lag: float = 0  # seconds for which someone coming or going is in the picture without being found

    @property
    def cues(self) -> list[Cue]:
        """All that `extract` measures. Every table has the counts."""
        return [CUES[name] for name in dict.fromkeys([*self.video, *self.photo, "counts"])]

    def weights(self, cues: list[Cue] | None = None) -> list[Weights]:
        """What it takes to find people, and to measure these cues or else all."""
        finding = [] if self.find else [POSE_DETECTOR, POSE]
        return list(
            dict.fromkeys(
                [*finding, *(w for cue in (self.cues if cues is None else cues) for w in cue.weights)]
            )
        )


FEATURE_SETS = {
    "full": FeatureSet(
        {"body": 0.6, "motion": 0.4, "scene": 0}, {"posture": 0.5, "scene": 0.5}, lag=POSE_LAG
    ),
    "body": FeatureSet({"body": 1}, {"posture": 1}, lag=POSE_LAG),
    "scene": FeatureSet({"scene": 1}, {"scene": 1}, find_nobody),
    "motion": FeatureSet({"motion": 1}, {"shape": 1}, find_by_subtraction),
    "paper": FeatureSet({}, {"counts": 1}, find_by_edges, "aode"),
}


def feature_set(settings: FeatureSettings) -> FeatureSet:
    return FEATURE_SETS[settings.features]


def serves(given: FeatureSettings, wanted: FeatureSettings) -> bool:
    """Whether a table of the given settings holds all that one of the wanted settings would."""
    ours, theirs = feature_set(given), feature_set(wanted)
    alike = replace(given, features=wanted.features) == wanted
    return alike and ours.find is theirs.find and set(theirs.cues) <= set(ours.cues)
