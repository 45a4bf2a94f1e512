"""Writing rendered clips in the layout that `extract` reads."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from actionrec.arrays import Array
from actionrec.demo.actor import Actor
from actionrec.demo.figure import ACTIONS
from actionrec.files import make_folder
from actionrec.media.writer import write_video

RATE = 25
SECONDS = dict.fromkeys(ACTIONS, 2.4) | {"running": 1.0}  # by then a runner has crossed the picture
PERSON_PATTERN = r"figure\d+"
ROUTINE, ROUTINE_SECONDS = ("walking", "boxing", "handwaving", "handclapping"), 4.0
ROUTINE_FIGURE, STAGE = 7, (800, 360)  # a figure that no model is trained on, and room to walk in


def act(actor: Actor, actions: dict[str, float]) -> Iterator[Array]:
    """The pictures of one action after another, each for its seconds."""
    for action, seconds in actions.items():
        for frame in range(round(seconds * RATE)):
            yield actor.frame(action, frame / RATE)


def routine() -> Iterator[Array]:
    """A figure walks in, stops, and does one thing after another."""
    actor = Actor(ROUTINE_FIGURE, STAGE)
    return act(actor, dict.fromkeys(ROUTINE, ROUTINE_SECONDS) | {"walking": actor.arrival})


def film(path: Path, pictures: Iterable[Array]) -> None:
    make_folder(path.parent)
    write_video(path, ((frame / RATE, rgb) for frame, rgb in enumerate(pictures)), rate=RATE)


def clips_in(folder: Path, people: range) -> dict[Path, tuple[str, int]]:
    """One clip of each action by each figure, as <action>/figure<number>.mp4."""
    return {folder / action / f"figure{n}.mp4": (action, n) for action in ACTIONS for n in people}


def render_clips(folder: Path, people: range) -> None:
    for path, (action, person) in clips_in(folder, people).items():
        film(path, act(Actor(person), {action: SECONDS[action]}))
