"""Poses that people hold, each in a random style. The angles are judged by eye, not measured."""

import numpy as np
from numpy.random import Generator

from actionrec.arrays import Array
from everyday.puppet import limbs, pose, wander

# Limbs, as puppet.LIMBS lays them out.
ARMS = {
    "hanging": (0, 9, 12, 5),
    "pockets": (-12, 15, 25, -10),
    "behind": (-20, 10, -20, -40),
    "hips": (-20, 38, 25, -38),
    "crossed": (22, 5, 105, -68),
    "clasped": (8, 5, 45, -35),
    "holding": (10, 8, 100, -22),
    "lap": (15, 10, 65, -15),
    "knees": (30, 10, 55, 0),
    "desk": (28, 15, 88, -18),
    "spread": (-5, 35, 60, 20),
    "face": (40, 12, 170, -22),
    "cup": (70, 25, 195, -35),
    "brow": (95, 45, 200, -50),
    "chest": (25, 10, 150, -28),
    "ahead": (85, 5, 90, -3),
    "head": (150, 55, 200, -55),
    "barbell": (-15, 45, 175, 12),
    "overhead": (165, 15, 175, 5),
}
IDLE = ("hanging",) * 5 + ("pockets", "behind", "hips", "crossed", "clasped", "holding")
SEATED = (
    "lap",
    "lap",
    "knees",
    "knees",
    "desk",
    "desk",
    "holding",
    "crossed",
    "clasped",
    "hanging",
    "spread",
)
EXERCISING = ("hanging", "hips", "chest", "chest", "ahead", "holding", "head", "barbell", "crossed")
BUSY = ("face", "face", "holding", "holding", "chest", "cup", "brow")
LIMB_SPREAD = 7  # degrees between people


def styled(random: Generator, angles: object, spread: float = LIMB_SPREAD) -> Array:
    """Both limbs, nearly alike."""
    return angles + random.normal(0, spread, 4) + random.normal(0, spread / 2, (2, 4))


def arms(random: Generator, choices: tuple[str, ...], busy: float = 0) -> Array:
    """`busy` is the chance that one hand holds a phone or a cup."""
    both = styled(random, ARMS[choices[random.integers(len(choices))]])
    if random.random() < busy:
        both[random.integers(2)] = styled(random, ARMS[random.choice(BUSY)])[0]
    return both


def upright(random: Generator) -> Array:
    """The trunk and legs of someone standing."""
    apart = random.uniform(-2, 9)
    legs = styled(random, (2, apart, -4, apart - 1), 2.5) + limbs(1, 0, 1, 0) * random.normal(0, 4, (2, 1))
    return pose(legs=legs, lean=random.normal(2, 6), tilt=random.normal(0, 2), nod=random.normal(10, 16))


def seated(random: Generator) -> Array:
    """On a chair, a sofa, a stool or the floor."""
    u, kind = random.uniform, random.random()
    legs, lean = styled(random, (u(58, 98), u(0, 24), u(-28, 30), u(-10, 6)), 5), u(-22, 28)
    if kind < 0.15:  # one knee over the other
        legs[random.integers(2)] = u(100, 115), u(-18, 0), u(10, 40), u(-30, 0)
    elif kind < 0.25:  # cross-legged
        legs = styled(random, (85, 45, -80, -65))
    elif kind < 0.33:  # legs stretched out, or drawn up
        drawn = u(0, 40)
        legs = styled(random, (90 + drawn, 8, 88 - drawn, 3), 4)
    elif kind < 0.45:  # sunk in a sofa
        legs, lean = styled(random, (u(85, 105), u(5, 25), u(5, 45), 0), 5), u(-40, -15)
    elif kind < 0.55:  # each leg its own way
        legs += random.normal(0, (10, 10, 25, 12), (2, 4))
    return pose(legs=legs, lean=lean, tilt=random.normal(0, 5), nod=random.normal(10, 14))


def flat(random: Generator) -> Array:
    """The limbs of someone lying down, who is yet to be tipped over."""
    drawn = random.choice([0, 0, 1]) * random.uniform(15, 65) + random.uniform(0, 14, 2)
    legs = styled(random, (0, 5, 0, 3), 9) + limbs(drawn, 0, -drawn * random.uniform(0.3, 1), 0)
    held = arms(random, ("hanging", "hanging", "clasped", "head", "spread", "chest", "crossed", "face"), 0.3)
    held = held + random.normal(0, random.choice([0, 15, 35]), (2, 4))
    legs[:, 2] -= random.uniform(0, 90, 2) * (random.random() < 0.15)
    return pose(legs=legs, arms=held, lean=random.uniform(-4, 16), look=random.normal(0, 30))


def restless(random: Generator, amount: float = 1) -> Array:
    """The small movements that go with anything."""
    amount *= random.lognormal(-0.3, 0.6)
    lean, tilt, twist, nod, look = (wander(random, 0.9, 5) * amount * (2, 1.2, 4, 6, 14)).T
    return pose(
        lean=lean,
        tilt=tilt,
        twist=twist,
        nod=nod,
        look=look,
        arms=amount * wander(random, 0.6, 2, 4) * np.array([2.5, 1.5, 6, 4]),
        legs=amount * wander(random, 1, 2, 4),
    )
