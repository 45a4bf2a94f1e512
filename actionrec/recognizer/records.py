"""What a prediction says: of an input, of each person in it, and of each stretch of their time."""

from dataclasses import dataclass, field

from actionrec.media.frame import View
from actionrec.recognizer.verdict import Verdict


@dataclass(frozen=True)
class Segment:
    start: float  # seconds after the first frame
    end: float
    label: str
    confidence: float
    reason: str | None = None  # why it is 'unknown'
    box: View | None = None  # the person's median box, as shares of the picture
    track: int | None = None  # from 1, if everyone was asked for
    repetitions: int | None = None  # if they were asked for, and something repeats
    extent: View | None = field(default=None, repr=False)  # the box around all of their boxes
    ongoing: bool = False  # it has only begun, and `end` is how far it has got


@dataclass(frozen=True)
class Person(Verdict):
    track: int = 1
    start: float = 0
    end: float = 0
    box: View | None = None
    repetitions: int | None = None


@dataclass(frozen=True)
class Prediction(Verdict):
    """Its verdict is on the most prominent person."""

    path: str = ""  # as given
    segments: list[Segment] = field(default_factory=list)  # if they were asked for
    warning: str | None = None  # the file is damaged, and this is what could be read
    error: str | None = None  # the file couldn't be read
    assumed_fps: float | None = None  # the file has no timing, and was read at this rate
    box: View | None = None
    repetitions: int | None = None
    people: list[Person] = field(default_factory=list)  # if everyone was asked for
    others: bool = False  # people were noticed who have no record
    seconds: float = 0  # how much of the input was read
