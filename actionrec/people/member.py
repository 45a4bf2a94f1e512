"""What is remembered of one person in a crowd."""

from dataclasses import dataclass

from actionrec.arrays import Array
from actionrec.people.clothes import Clothes
from actionrec.people.course import Course
from actionrec.people.sighting import Sighting


@dataclass(eq=False)
class Member:
    course: Course
    clothes: Clothes
    score: float  # the detector's latest
    seen_at: float
    seen_in: Array  # their edges then
    detections: int = 1
    track: int = 0  # until first reported
    missed: bool = False  # by the detector's last run
    pose: Sighting | None = None
    step: complex = 0  # how far their hips are expected to move by the next frame
    margins: Array | float = 0  # from the edges of the pose's box to the detector's

    @property
    def in_view(self) -> bool:
        return self.pose is not None or not self.missed
