"""A window's joints as a figure of standard size, in which nothing rests on a hidden joint."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from actionrec.arrays import Array
from actionrec.cues.body.windows import CHAINS, Windows
from actionrec.people.skeleton import ELBOWS, HIPS, KNEES, NOSE, SHOULDERS, WRISTS

# Below the first visibility a joint is only the network's guess; from the second it is taken as it is.
HIDDEN, TRUSTED = 0.05, 0.3
# In trunks, from the middle of the shoulders to that of the hips.
BONE_LENGTHS = (0.52, 0.48, 0.15, 0.75, 0.72)  # of the CHAINS
SHOULDER_WIDTH, WIDEST_SHOULDERS, NECK_TO_NOSE = 0.69, 0.83, 0.4


@dataclass(frozen=True, eq=False)
class Figure:
    """Windows × times × (left, right) or 1, in trunks. Arms start at the neck, legs at the hips."""

    trunk: Array
    nose: Array
    shoulders: Array
    upper_arms: Array
    forearms: Array
    hands: Array
    hips: Array
    thighs: Array
    shins: Array
    place: Array  # of the chest in the scene
    size: Array  # at each time, as a share of the window's
    has_legs: Array  # for each window

    @cached_property
    def knees(self) -> Array:
        return self.hips + self.thighs

    @cached_property
    def ankles(self) -> Array:
        return self.knees + self.shins


def figure(windows: Windows) -> Figure:
    """A hidden limb hangs at rest, or goes on as the one above it points."""
    points = windows.points
    trust = ((windows.visibility - HIDDEN) / (TRUSTED - HIDDEN)).clip(0, 1)
    # Close to a webcam a raised hand's elbow is out of the picture, but the wrist shows where it must be.
    trust[..., ELBOWS] = np.maximum(trust[..., ELBOWS], trust[..., WRISTS])
    neck, pelvis = (points[..., pair].mean(axis=2, keepdims=True) for pair in (SHOULDERS, HIPS))
    width = np.abs(np.diff(points[..., SHOULDERS]))
    nose = points[..., [NOSE]] - neck
    # Decided for a whole window, or a waist at the picture's edge would seem to twitch.
    has_hips, has_legs = (windows.mean(trust[..., pair]).max(axis=1) > 0.5 for pair in (HIPS, KNEES))
    upright = 1j * np.maximum(width / SHOULDER_WIDTH, np.abs(nose) / NECK_TO_NOSE)
    trunk = np.where(has_hips[:, None, None], pelvis - neck, upright)
    size = np.maximum(np.abs(trunk), width / WIDEST_SHOULDERS) + np.float32(1e-6)
    unit = windows.mean(size)[:, None]
    down = trunk / (np.abs(trunk) + np.float32(1e-6))
    bones: list[Array] = []
    for (upper, lower), length in zip(CHAINS, BONE_LENGTHS, strict=True):
        rest = length * (down if upper in (SHOULDERS, HIPS) else bones[-1] / (np.abs(bones[-1]) + 0.05))
        bones.append(rest + trust[..., lower] * ((points[..., lower] - points[..., upper]) / unit - rest))
    upper_arms, forearms, hands, thighs, shins = bones
    return Figure(
        trunk / unit,
        nose / unit,
        (points[..., SHOULDERS] - neck) / unit,
        upper_arms,
        forearms,
        hands,
        (points[..., HIPS] - pelvis) / unit,
        thighs,
        shins,
        (neck + trunk / 2) / unit,
        size / unit,
        has_legs & has_hips,
    )
