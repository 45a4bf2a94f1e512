"""A take is a stretch of one person's joints with a label, filmed or made."""

from dataclasses import dataclass

from actionrec.arrays import Array
from actionrec.features.footage import Footage
from actionrec.settings import FeatureSettings

SETTINGS = FeatureSettings("body")
ANIMATED = "animated"  # the source of the takes that no person performed
RESTING = ("standing", "sitting", "lying")
POSTURES = (*RESTING, "bending", "squatting", "lunging")  # what a photo can show


@dataclass(frozen=True, eq=False)
class Take:
    label: str
    source: str
    rows: Array
    shown: Array  # the indexes of the rows that teach the action
    held: Array  # and of those that teach what it looks like in a photo
    person: str = ""
    footage: Footage | None = None  # None if it was made, and so is never tested on
    also_right: str = ""
    name: str = ""
    close_up: bool = False  # cut from another take, and so reported apart
    aside: bool = False  # plays no part in tuning or calibration
    filmed: bool = True  # or a photo
