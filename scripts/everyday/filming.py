"""Joints in space become the rows that the tracker would give, with the pose network's habits and errors."""

import numpy as np
from numpy.random import Generator

from actionrec.arrays import Array
from actionrec.features.rows import row_type
from actionrec.people.skeleton import (
    ANKLES,
    ELBOWS,
    HANDS,
    HIPS,
    JOINTS,
    KNEES,
    OTHER_SIDE,
    SHOULDERS,
    WRISTS,
)
from everyday.puppet import RATE, SIZES, TIMES, wander
from everyday.takes import SETTINGS

NEAREST = 1.3  # metres from the lens to the hips of a whole figure
FOLLOWED = 0.3  # the chance that the camera goes along with the figure, or that it is on a treadmill
ZOOMED = 0.08  # or that it zooms
FOREARMS, LEGS = [*WRISTS, *HANDS], [*KNEES, *ANKLES]
ARMS = [*ELBOWS, *FOREARMS]
SHAKINESS = 0.014  # the median error of a shoulder from pose to pose, in trunks; UTD-MHAD has about that
# How much each joint shakes, beside a shoulder.
SHAKE = np.ones(len(JOINTS))
SHAKE[[*ELBOWS, *KNEES]], SHAKE[[*FOREARMS, *ANKLES]] = 1.4, 1.9


def film(
    points: Array, random: Generator, *, cropped: float, close: float, facing: float, hands: bool
) -> Array:
    """`points` are times × joints × 3. For the rest, see Movement."""
    crop = random.random() < cropped
    near = crop and random.random() < close
    seen, depth = _projected(points, random, near=near, facing=max(facing, 0.7 * near))
    unit = SIZES["trunk"] / depth[:, HIPS].mean(axis=1, keepdims=True)
    visibility = _unoccluded(seen, depth, unit, random)
    if crop:
        trunks = random.uniform(0.3, 0.85) if near else random.uniform(1.05, 1.8)
        if hands:
            reach = (seen[:, WRISTS].imag.min(axis=1) - seen[:, SHOULDERS].imag.mean(axis=1)) / unit[:, 0]
            trunks = max(trunks, np.quantile(reach, 0.2) + 0.15)
        visibility *= above(seen.imag, unit, trunks)
    # The network knows upright people best.
    spine = (points[:, SHOULDERS] - points[:, HIPS]).mean(axis=1)
    level = random.lognormal(np.log(SHAKINESS), 0.7) * np.where(spine[:, 1:2] < 0.2, 1.8, 1)
    joints = seen + unit * _errors(visibility, level, random)
    joints = _confused(np.stack([joints.real, joints.imag, visibility], axis=-1), unit, random)
    return _as_rows(joints)


def _confused(joints: Array, unit: Array, random: Generator) -> Array:
    """From the side the network mixes up left and right, and from any side it may for a moment."""
    edge_on = np.abs(np.diff(joints[:, SHOULDERS, 0])) < 0.35 * unit
    everything = list(range(len(JOINTS)))
    for chosen, chance, when in ((LEGS, 0.5, edge_on), (ARMS, 0.3, edge_on), (everything, 0.08, True)):
        if random.random() < chance:
            swapped = when & (wander(random, 0.15)[: len(joints), None] > random.uniform(0.3, 1.6))
            joints[:, chosen] = np.where(swapped[..., None], joints[:, OTHER_SIDE[chosen]], joints[:, chosen])
    return joints


def above(heights: Array, unit: Array, trunks: float) -> Array:
    """The visibility of joints in a picture whose bottom edge is so many trunks below the shoulders."""
    shoulders = heights[:, SHOULDERS].mean(axis=1, keepdims=True)
    edge = (shoulders + np.median(shoulders)) / 2 if np.ptp(unit) < 0.3 * unit.mean() else shoulders
    return np.interp((heights - edge) / unit - trunks, [-0.05, 0.15], [1, 0])


def _projected(points: Array, random: Generator, *, near: bool, facing: float) -> tuple[Array, Array]:
    """Points in the picture, as x + iy, and their distances."""
    u = random.uniform
    hips = points[:, HIPS].mean(axis=1, keepdims=True) * (1, 0, 1)
    if random.random() < FOLLOWED and np.ptp(hips, axis=0).max() > 1.5:
        points = points - hips * u(0.6, 1)
    points = points - points[:, HIPS].mean(axis=(0, 1)) * (1, 0, 1)
    if random.random() < facing:
        around = random.normal(0, 0.3)
    else:
        around = (
            u(-np.pi, np.pi)
            if random.random() < 0.7
            else random.normal(np.pi / 2 * random.integers(1, 4), 0.2)
        )
    towards = np.array([np.sin(around), 0, np.cos(around)])
    target = points[:, SHOULDERS if near else [*SHOULDERS, *KNEES], 1].mean()
    distance = u(0.75, 1.5) if near else NEAREST + random.gamma(2, 1.1)
    distance += max((points[:, HIPS] @ towards).max(), 0)
    height = (
        target + u(-0.2, 0.35)
        if near
        else random.choice([u(0.1, 0.8), u(0.7, 1.6), u(0.9, 1.6), u(1.4, 2.5)])
    )
    eye = distance * towards + (0, height, 0)
    forward = np.array([0, target, 0]) - eye
    forward /= np.linalg.norm(forward)
    right = np.array([towards[2], 0, -towards[0]])
    x, y, depth = np.moveaxis((points - eye) @ np.array([right, np.cross(forward, right), forward]).T, -1, 0)
    depth = np.maximum(depth, 0.3)
    zoom = np.exp(0.15 * wander(random, 1.2)[: len(depth), None] * (random.random() < ZOOMED))
    seen = (x * random.lognormal(0, 0.07) + 1j * y) / depth * np.exp(1j * random.normal(0, 0.045))
    return seen * zoom, depth / zoom


def _unoccluded(seen: Array, depth: Array, unit: Array, random: Generator) -> Array:
    """The far arm is mostly lost from the side, and hands behind the trunk from the back."""
    visibility = np.ones(seen.shape)
    farther = (depth[:, SHOULDERS] - depth[:, SHOULDERS[::-1]]) / SIZES["shoulders"]
    onset, least = random.uniform(0.6, 0.9), random.choice([0.02, 0.06, 0.15, 0.5])
    for pair in (ELBOWS, WRISTS, HANDS):
        visibility[:, pair] = least ** np.interp(farther, [onset - 0.2, onset + 0.1], [0, 1])
    if random.random() < 0.15:
        for pair in (KNEES, ANKLES):
            visibility[:, pair] = 0.15 ** np.interp(farther, [0.7, 1], [0, 1])
    raised = seen[:, WRISTS].imag < seen[:, SHOULDERS].imag
    for pair in (ELBOWS, WRISTS, HANDS):
        visibility[:, pair] = np.maximum(visibility[:, pair], 0.4 * raised)
    chest = [*SHOULDERS, *HIPS]
    behind = depth[:, FOREARMS] > depth[:, chest].mean(axis=1, keepdims=True) + 0.1
    behind &= np.abs(seen[:, FOREARMS] - seen[:, chest].mean(axis=1, keepdims=True)) < 0.45 * unit
    visibility[:, FOREARMS] *= np.where(behind, least, 1)
    if random.random() < 0.08:  # feet out of the picture, or behind furniture
        visibility[:, ANKLES] = 0.02
    return visibility * np.exp(0.35 * wander(random, 0.3, len(JOINTS))[: len(seen)]).clip(max=1)


def _errors(visibility: Array, level: Array, random: Generator) -> Array:
    """In trunks: a bias, a drift, a shake and rare leaps for each joint, and a shake of the whole picture."""

    def noise(*shape: int) -> Array:
        return random.standard_normal((*shape, 2)) @ (1, 1j)

    def drift(seconds: float, count: int) -> Array:
        return wander(random, seconds, count, 2)[: len(visibility)] @ (1, 1j)

    own = level * (noise(*visibility.shape) + 1.3 * drift(0.3, len(JOINTS))) * (2 - visibility)
    own += 10 * level * noise(*visibility.shape) * (random.random(visibility.shape) < level / 2)
    own = (own + (0.012 + 0.6 * level) * noise(len(JOINTS))) * SHAKE
    own[:, HANDS] = own[:, WRISTS] + own[:, HANDS] / 2
    slide = noise(1) * TIMES[: len(own), None] * random.choice([0, 0, 0.04, 0.15])
    shake = drift(0.3, 1) * random.choice([0, 0.01, 0.03, 0.07]) + 0.7 * level * noise(len(own), 1)
    return own + slide + shake


def _as_rows(joints: Array) -> Array:
    """Every second pose is a key frame's, and the one before it is its earlier pose."""
    rows = np.zeros((len(joints) + 1) // 2, row_type(SETTINGS))
    rows["time"], rows["joints"] = TIMES[: len(joints) : 2], joints[::2]
    rows["earlier_joints"][1:], rows["delay"][1:] = joints[1:-1:2], 1 / RATE
    for name in ("track", "weight", "presence", "moving", "aspect"):
        rows[name] = 1
    return rows
