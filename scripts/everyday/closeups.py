"""UTD-MHAD's videos cut down to what a webcam would show, for the pose network itself to look at."""

from pathlib import Path

import av
import numpy as np

from actionrec.features.table import ClipFeatures
from actionrec.people.skeleton import HIPS, SHOULDERS

ABOVE = 1.15  # trunks from the shoulders to the picture's top
BELOW = (0.45, 0.65, 0.85, 1.1)  # and to its bottom, in turn
SIZE = 480, 360


def cut(entry: ClipFeatures, number: int, target: Path) -> None:
    heights, neck = entry.found["joints"][..., 1], np.median(entry.found["joints"][:, SHOULDERS], axis=(0, 1))
    trunk = np.median(heights[:, HIPS]) - neck[1]
    with av.open(entry.clip.path) as source, av.open(target, "w") as result:
        video = source.streams.video[0]
        top = max(round((neck[1] - ABOVE * trunk) * video.height), 0)
        bottom = round((neck[1] + BELOW[number % len(BELOW)] * trunk) * video.height)
        width = (bottom - top) * SIZE[0] // SIZE[1]
        left = max(round(neck[0] * video.width) - width // 2, 0)
        stream = result.add_stream("libx264", video.average_rate, {"preset": "ultrafast", "threads": "1"})
        stream.width, stream.height = SIZE
        for frame in source.decode(video):
            picture = frame.to_ndarray(format="rgb24")[top:bottom, left : left + width]
            result.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(picture))))
        result.mux(stream.encode())
