"""Writing rendered clips in the layout that `extract` reads."""

from pathlib import Path

import cv2

from actionrec.demo.figure import ACTIONS, Performer
from actionrec.media.writer import write_video

RATE = 25
SECONDS = {"running": 1.0}  # by then a runner has crossed the picture
PERSON_PATTERN = r"figure\d+"


def render_clips(folder: Path, people: range) -> None:
    """One clip of each action by each figure, as <action>/figure<number>.mp4."""
    for action in ACTIONS:
        (folder / action).mkdir(parents=True, exist_ok=True)
        times = [frame / RATE for frame in range(round(SECONDS.get(action, 2.4) * RATE))]
        for person in people:
            performer = Performer(person)
            pictures = (
                (time, cv2.cvtColor(performer.frame(action, time), cv2.COLOR_GRAY2RGB)) for time in times
            )
            write_video(folder / action / f"figure{person}.mp4", pictures, rate=RATE)
