"""Draw docs/timeline.png: what `predict --annotate` makes of a rendered video."""

import contextlib
import tempfile
from pathlib import Path

import cv2
import numpy as np

import actionrec
from actionrec.demo.clips import RATE, render_clips
from actionrec.demo.figure import Performer
from actionrec.media.writer import write_video
from actionrec.recognizer.prediction import Reading, Request
from actionrec.report.annotate import Painter

OUTPUT = Path(__file__).resolve().parents[1] / "docs/timeline.png"
SCENES = {"walking": 3.6, "boxing": 3, "handwaving": 3, "handclapping": 3}
SHOWN = (1.1, 5.0, 8.1, 11.4)  # seconds

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        render_clips(Path("clips"), range(1, 5))
        model, performer = actionrec.train(actionrec.extract("clips")), Performer(7, (320, 280))
        frames = [
            cv2.cvtColor(performer.frame(action, time), cv2.COLOR_GRAY2RGB)
            for action, seconds in SCENES.items()
            for time in np.arange(0, seconds, 1 / RATE)
        ]
        write_video("video.mp4", ((i / RATE, rgb) for i, rgb in enumerate(frames)), rate=RATE)
        reading = Reading("video.mp4", Request(model, segments=True), keep_moments=True)
        segments = reading.finish().segments
    painter = Painter(model.labels, reading.moments, segments)
    panels = [
        np.pad(painter.paint(frames[round(t * RATE)], t), ((0, 0), (2, 2), (0, 0)), constant_values=255)
        for t in SHOWN
    ]
    cv2.imwrite(str(OUTPUT), np.hstack(panels)[..., ::-1])
