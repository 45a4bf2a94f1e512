"""Rebuild the bundled model, and measure its recipe on sources left out of it.

Extracted joints are kept in build/everyday. Delete that folder after a change to how people are found.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
from everyday import figures, made
from everyday.recorded import recorded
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
    video, photo = (trained(takes, CUES[cue]) for cue in ("body", "posture"))
    real = [take for take in takes if take.footage and len(take.shown) and not take.close_up]
    labels = tuple(label for label in video.head.labels if label != UNKNOWN)
    counts = Counter(take.label for take in real)
    model = Model(
        SETTINGS,
        Recipe("gaussian"),
        labels,
        tuple(counts[label] for label in labels),
        video.head,
        photo.head,
        tuple(take.footage for take in real),
    )
    actionrec.save_model(model, BUNDLED)
    print(f"{BUNDLED.name}: {BUNDLED.stat().st_size / 1e6:.2f} MB, {len(real)} of {len(takes)} takes real")
    figures.print_left_out("Video", video)
    figures.print_left_out("Photos", photo)
    figures.print_nobody(model)
    figures.print_extension("the model", model, takes)
    figures.print_extension("the model without UTD-MHAD", replace(model, video=video.without["utd"]), takes)


if __name__ == "__main__":
    with threadpool_limits(1):  # sums come out the same whatever the number of cores
        main()
