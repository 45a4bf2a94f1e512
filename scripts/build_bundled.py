"""Rebuild the bundled model, and measure its recipe on sources left out of it.

Extracted joints are kept in build/everyday. Delete that folder after a change to how people are found.
"""

from collections import Counter

import numpy as np
from everyday import figures, made
from everyday.recorded import is_aside, recorded
from everyday.takes import SETTINGS
from everyday.trial import trained
from threadpoolctl import threadpool_limits

import actionrec
from actionrec.cues.registry import CUES
from actionrec.datasets.clip import UNKNOWN
from actionrec.recognizer.model import Model
from actionrec.recognizer.modelfile import BUNDLED
from actionrec.settings import Recipe


def main() -> None:
    random = np.random.default_rng(0)
    takes = [*recorded(), *made.animated(random), *made.kinect(random)]
    aside = np.array([take.footage is not None and is_aside(take) for take in takes])
    (video, videos), (photo, photos) = (trained(takes, CUES[cue], aside) for cue in ("body", "posture"))
    real = [take for take in takes if take.footage and len(take.shown)]
    counts, labels = Counter(take.label for take in real), tuple(k for k in video.labels if k != UNKNOWN)
    footage = tuple(take.footage for take in real)
    model = Model(
        SETTINGS, Recipe("gaussian"), labels, tuple(counts[k] for k in labels), video, photo, footage
    )
    actionrec.save_model(model, BUNDLED)
    print(f"wrote {BUNDLED.name}: {BUNDLED.stat().st_size / 1e6:.2f} MB", flush=True)
    figures.print_left_out("Video", video, videos)
    figures.print_left_out("Photos", photo, photos)
    figures.print_nobody(model)
    figures.print_extension(model, takes)


if __name__ == "__main__":
    with threadpool_limits(1):  # sums come out the same whatever the number of cores
        main()
