"""Ways to make a real clip harder. Each takes RGB frames, their rate, the clip's features and a generator."""

import cv2
import numpy as np


def _warped(frames, maps):
    size = frames[0].shape[1::-1]
    return [
        cv2.warpAffine(f, m, size, borderMode=cv2.BORDER_REFLECT) for f, m in zip(frames, maps, strict=True)
    ]


def shake(frames, rate, entry, random):
    """A wander of about 1.5% of the height, several times a second."""
    wander = cv2.GaussianBlur(random.normal(size=(len(frames), 2)), (1, 0), 0, sigmaY=rate / 15)
    wander *= 0.015 * len(frames[0]) / wander.std()
    return _warped(frames, [np.array([[1, 0, x], [0, 1, y]]) for x, y in wander]), rate


def zoom(frames, rate, entry, random):
    """In and out by 20% every four seconds."""
    middle = frames[0].shape[1] / 2, 0.7 * len(frames[0])
    scales = 1.1 - 0.1 * np.cos(np.arange(len(frames)) / rate * np.pi / 2)
    return _warped(frames, [cv2.getRotationMatrix2D(middle, 0, scale) for scale in scales]), rate


def dim(frames, rate, entry, random):
    """A quarter of the light, with sensor noise."""
    return [
        (f / 4 + random.normal(0, 1.5, (*f.shape[:2], 1))).clip(0, 255).astype(np.uint8) for f in frames
    ], rate


def haze(frames, rate, entry, random):
    """A third of the contrast, and bright."""
    return [f // 3 + 140 for f in frames], rate


def mirror(frames, rate, entry, random):
    return [f[:, ::-1].copy() for f in frames], rate


def slow_camera(frames, rate, entry, random):
    """12 frames a second."""
    return [frames[round(i)] for i in np.arange(0, len(frames) - 0.5, rate / 12)], 12


def waist_up(frames, rate, entry, random):
    """Cut off at the waist; as tight as a webcam for someone who stays in place."""
    height, width = frames[0].shape[:2]
    x, y, w, h = (entry.found["box"][entry.found["weight"] == 1] * (width, height, width, height)).T
    size, feet, middle = np.median(h), np.median(y + h), x + w / 2
    rows = slice(max(0, int(feet - 1.2 * size)), int(feet - 0.45 * size))
    left, right = np.quantile(middle, [0.2, 0.8])
    return [f[rows, max(0, int(left - 0.5 * size)) : int(right + 0.5 * size)].copy() for f in frames], rate


def followed(frames, rate, entry, random):
    """A camera that keeps the person in the middle. Beyond the picture lies the empty scene, mirrored."""
    width, scene = frames[0].shape[1], np.median(frames[:: 1 + len(frames) // 15], axis=0).astype(np.uint8)
    boxes = entry.found["box"]
    middles = np.interp(np.arange(len(frames)), entry.found["frame"], (boxes[:, 0] + boxes[:, 2] / 2) * width)
    if np.ptp(middles) < 0.2 * width:
        return frames, rate
    wide = (np.hstack([scene[:, ::-1], frame, scene[:, ::-1]]) for frame in frames)
    return [f[:, round(x + width / 2) :][:, :width].copy() for f, x in zip(wide, middles, strict=True)], rate


def clutter(frames, rate, entry, random):
    """Forty translucent rectangles, fixed in the picture."""
    height, width = frames[0].shape[:2]
    shades = np.zeros((height, width, 1))
    for x, y, w, h in (random.random((40, 4)) * (width, height, 0.25 * height, 0.4 * height)).astype(int):
        shades[y : y + h + 2, x : x + w + 2] = random.uniform(-60, 60)
    return [(0.7 * f + 35 + shades).clip(0, 255).astype(np.uint8) for f in frames], rate


# Each with whether the model is trained on altered clips too.
HARDSHIPS = {
    "shake": (shake, False),
    "zoom": (zoom, False),
    "followed": (followed, False),
    "dim": (dim, False),
    "haze": (haze, False),
    "mirror": (mirror, False),
    "12 fps": (slow_camera, False),
    "clutter": (clutter, False),
    "waist up": (waist_up, True),
}
