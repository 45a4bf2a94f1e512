"""What the image encoder makes of a key frame."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import cv2
import numpy as np

from actionrec.arrays import Array
from actionrec.networks.encoder import PATCH, encode
from actionrec.people.keyframe import KeyFrame
from actionrec.people.sighting import Box, lit_part
from actionrec.people.skeleton import HANDS

SIDE = 16 * PATCH  # few close looks tell more than many at 11 patches, for the same cost
FIRST_LOOKS, FIRST_SECONDS = 3, 0.8  # a shot's first looks, which may be all it has, are this far apart
LATER_SECONDS = 2.6  # and the rest, unless someone comes or goes
HAND_REACH = 0.13  # of the person's size: the surroundings of a hand, in which it holds things
SURROUNDINGS = 1.6  # in a crowd, how much more than the person is looked at
BACKDROP_GRID = 4  # cells along a side, of which the outer ones' colours stand for the background
BACKDROP_SIZE = 3 * 4 * (BACKDROP_GRID - 1)


@dataclass(frozen=True)
class _Glance:
    time: float
    number: int  # in its shot, from 1
    track: int
    values: dict[str, Any]


class Watcher:
    """Measures the key frames of one input. Scenes change slowly, so most repeat the latest look."""

    def __init__(self) -> None:
        self._latest: dict[tuple[int, int], _Glance] = {}

    def __call__(self, key: KeyFrame) -> dict[str, Any]:
        now, subject = key.frame.time, (key.shot, key.track if key.neighbours else 0)
        self._latest = {who: own for who, own in self._latest.items() if own.time > now - 2 * LATER_SECONDS}
        last = self._latest.get(subject)
        if last:
            soon = last.number < FIRST_LOOKS or last.track != key.track
            if now - last.time < (FIRST_SECONDS if soon else LATER_SECONDS) - 0.05:
                return last.values
        rgb = view_of(key)
        tokens = encode(rgb)
        values = {
            "scene": pooled(tokens, key),
            "scene_presence": presence(tokens),
            "backdrop": _backdrop(rgb),
        }
        self._latest[subject] = _Glance(now, last.number + 1 if last else 1, key.track, values)
        return values


def area_of(key: KeyFrame) -> Box:
    """The whole picture or, where several people are judged, this one's surroundings."""
    left, top, across, down = whole = lit_part(key.frame)
    if not key.neighbours:
        return whole
    x, y, width, height = key.box_in_pixels
    side = SURROUNDINGS * max(width, height, PATCH)
    wide, tall = min(side, across), min(side, down)
    x, y = x + (width - wide) / 2, y + (height - tall) / 2
    return min(max(x, left), left + across - wide), min(max(y, top), top + down - tall), wide, tall


def view_of(key: KeyFrame) -> Array:
    """The encoder's input. Neighbours are painted out, so that their actions aren't taken for this one's."""
    area = area_of(key)
    rgb = key.piece(area, (SIDE, SIDE))
    if not key.neighbours:
        return rgb
    hidden = np.zeros((SIDE, SIDE, 1), bool)
    for box in [*key.neighbours, own := key.box_in_pixels]:
        corners = np.array([box[:2], np.add(box[:2], box[2:])])
        (x0, y0), (x1, y1) = ((corners - area[:2]) / area[2:] * SIDE).clip(0, SIDE).astype(int)
        hidden[y0:y1, x0:x1] = box is not own
    return np.where(hidden, rgb.mean(axis=(0, 1)).astype(np.uint8), rgb)


def pooled(tokens: Array, key: KeyFrame) -> Array:
    """The class token, and the patches about the hands or else the middle; each of unit length."""
    count = round((len(tokens) - 1) ** 0.5)
    x, y, width, height = area_of(key)
    centres = (np.arange(count) + 0.5) / count
    patches = ((x + centres * width) + 1j * (y + centres * height)[:, None]).ravel()
    if key.joints is None:
        hands, reach = np.array([complex(x + width / 2, y + height / 2)]), max(width, height) / 4
    else:
        hands = key.joints[HANDS, 0] + 1j * key.joints[HANDS, 1]
        size = np.ptp(key.joints[:, :2], axis=0).max()
        reach = max(HAND_REACH * size, 0.7 * width / count)
    shares = np.exp(-0.5 * np.abs((patches[:, None] - hands) / reach) ** 2).sum(axis=1) + 1e-9
    parts = np.array([tokens[0], shares @ tokens[1:]])
    return (parts / np.linalg.norm(parts, axis=1, keepdims=True)).ravel()


def presence(tokens: Array) -> float:
    """How surely some patch shows part of a person, which finds those whose faces the detector can't."""
    return float(1 / (1 + np.exp(-(tokens[1:] @ _probe()[1:]).max() - _probe()[0])))


@cache
def _probe() -> Array:
    """A bias and a token's coefficients, from scripts/fit_person_probe.py."""
    return np.array(files(__package__).joinpath("person_probe.txt").read_text().split(), np.float32)


def _backdrop(rgb: Array) -> Array:
    cells = cv2.resize(rgb, (BACKDROP_GRID, BACKDROP_GRID), interpolation=cv2.INTER_AREA)
    outer = np.ones(cells.shape[:2], bool)
    outer[1:-1, 1:-1] = False
    return cells[outer].ravel()
