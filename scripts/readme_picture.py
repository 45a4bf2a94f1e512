"""Draw docs/timeline.png: what `predict --segments --annotate` makes of the demo's rendered routine."""

import contextlib
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import actionrec
from actionrec.demo.clips import PERSON_PATTERN, RATE, film, render_clips, routine
from actionrec.media.source import Source

OUTPUT = Path(__file__).resolve().parents[1] / "docs/timeline.png"
SHOWN = (1.0, 4.4, 8.2, 12.2)  # seconds

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        render_clips(Path("clips"), range(1, 5))
        film(Path("routine.mp4"), routine())
        model = actionrec.train(actionrec.extract("clips", person=PERSON_PATTERN))
        actionrec.predict("routine.mp4", model, segments=True, annotate="annotated.mp4")
        wanted = {round(time * RATE) for time in SHOWN}
        with Source("annotated.mp4") as source:
            frames = [rgb for number, (_, rgb) in enumerate(source.pictures()) if number in wanted]
    panels = [np.pad(rgb, ((3, 3), (3, 3), (0, 0)), constant_values=255) for rgb in frames]
    Image.fromarray(np.vstack([np.hstack(panels[:2]), np.hstack(panels[2:])])).save(OUTPUT, optimize=True)
