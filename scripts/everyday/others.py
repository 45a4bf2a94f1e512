"""Animated movements that are none of the model's actions."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from actionrec.arrays import Array
from everyday.movements import TURN, Movement, cycles, gesturing, repeated
from everyday.postures import ARMS, EXERCISING, IDLE, arms, restless, styled, upright
from everyday.puppet import LIMBS, TIMES, limbs, pose, through, wander


def _between(random: Generator, first: Array, second: Array, quickest: float = 1.1) -> Array:
    return first + repeated(random, quickest, 3, 0.5)[0] * (second - first) + restless(random)


def push_ups(random: Generator) -> Movement:
    """On the toes, on the knees, or against a bench or a wall."""
    u = random.uniform
    high = u(64, 74) if random.random() < 0.7 else u(10, 55)
    legs = styled(random, (u(0, 14), 3, -u(30, 90) * (random.random() < 0.2), 2), 2)
    top = pose(pitch=high, legs=legs, arms=styled(random, (u(65, 85), 10, 78, 5), 4), nod=-10)
    low = pose(
        pitch=high + u(10, 17), legs=legs, arms=styled(random, (u(-25, 10), u(20, 60), 85, -5)), nod=-10
    )
    return Movement(_between(random, top, low, 0.9), cropped=0.08, facing=0.15)


def floor_exercise(random: Generator) -> Movement:
    """Sit-ups, leg raises and bridges."""
    u = random.uniform
    held, bent = arms(random, ("head", "crossed", "knees", "hanging")), styled(random, (50, 6, -50, 0), 5)
    down = pose(pitch=-90, arms=held, legs=bent, lean=u(0, 10))
    kind = random.random()
    if kind < 0.6:
        up = down + pose(lean=u(30, 85))
    elif kind < 0.85:
        down = pose(pitch=-90, arms=styled(random, ARMS["hanging"]), legs=(8, 2, 5, 2))
        up = down + pose(legs=limbs(u(50, 90), 0, u(20, 85), 0))
    else:
        up = down + pose(pitch=-28, legs=(-48, 0, -45, 0))
    return Movement(_between(random, down, up), cropped=0.08, facing=0.1)


def crawling(random: Generator) -> Movement:
    step = np.sin(TURN * (cycles(random, 0.5, 1.4)[:, None] + (0, 0.5))) * random.uniform(5, 30)
    poses = pose(
        pitch=80, legs=limbs(75 + step, 6, -10 + step / 2, 0), arms=limbs(80 - step, 8, 85 - step, 0)
    )
    return Movement(poses + restless(random), cropped=0.05, facing=0.1)


# Where the arms go from and to: curls, presses, raises to the side and the front, rows, flies and stretches.
_LIFTS = (
    (ARMS["hanging"], (12, 8, 150, 0)),
    ((20, 60, 178, 5), ARMS["overhead"]),
    (ARMS["hanging"], (0, 88, 10, 88)),
    (ARMS["hanging"], ARMS["ahead"]),
    (ARMS["clasped"], (0, 80, 60, -50)),
    (ARMS["hanging"], ARMS["overhead"]),
    ((160, 15, 290, -10), ARMS["overhead"]),
)


def lifting(random: Generator) -> Movement:
    first, second = (styled(random, end) for end in _LIFTS[random.integers(len(_LIFTS))])
    depth = repeated(random, 1.6, 3.4)[0]
    share = np.hstack([depth, (depth, depth, 1 - depth, 0 * depth)[random.integers(4)]])
    moved = gesturing(random, first + share[..., None] * (second - first))
    return Movement(moved.poses, held=np.zeros(len(depth), bool), cropped=0.3, hands=True, close=0.2)


def pull_ups(random: Generator) -> Movement:
    legs = styled(random, (10, 2, -random.uniform(0, 70), 0))
    hanging = pose(arms=styled(random, (172, 20, 178, 10), 4), legs=legs, afloat=1)
    up = pose(arms=styled(random, (30, 35, 172, 0)), legs=legs, afloat=1, rise=random.uniform(0.3, 0.5))
    return Movement(_between(random, hanging, up, 1.5), cropped=0.3)


def kicking(random: Generator) -> Movement:
    u, legs = random.uniform, np.zeros((2, 4))
    ahead, out = (u(55, 105), 0) if random.random() < 0.6 else (0, u(35, 80))
    legs[random.integers(2)] = ahead, out, ahead * u(0.6, 1), out
    rest = upright(random) + pose(arms=arms(random, EXERCISING), afloat=1)
    poses = rest + repeated(random, 0.7, 1.8)[0] * pose(legs=legs, lean=-u(0, 15)) + restless(random, 2)
    return Movement(poses, held=np.zeros(len(poses), bool), cropped=0)


def limbering(random: Generator) -> Movement:
    """Side bends and twists."""
    swing = np.sin(TURN * cycles(random, 0.25, 0.7))
    moved = pose(tilt=swing * random.uniform(18, 40)) if random.random() < 0.5 else pose(twist=swing * 60)
    poses = upright(random) + pose(arms=arms(random, ("hips", "head", "overhead", "ahead"))) + moved
    return Movement(poses + restless(random), held=np.zeros(len(poses), bool))


def dancing(random: Generator) -> Movement:
    """Large movements of no pattern."""
    u, seconds = random.uniform, random.uniform(0.2, 0.6)
    lean, tilt, twist, turn = (wander(random, seconds, 4) * (8, 8, 20, 25) * u(0.3, 1.2)).T
    moved = arms(random, IDLE + EXERCISING) + wander(random, seconds, 2, 4) * (40, 30, 50, 35) * u(0.7, 1.3)
    legs = wander(random, seconds, 2, 4) * (14, 8, 14, 8) * u(0, 1.2)
    poses = upright(random) + pose(arms=moved, legs=legs, lean=lean, tilt=tilt, twist=twist, turn=turn)
    return Movement(poses, held=np.zeros(len(poses), bool), cropped=0.25, close=0.2)


def reaching(random: Generator) -> Movement:
    """One arm rises, makes a stroke or two and drops, as in a swipe, a throw or pointing."""
    u, rest, which = random.uniform, arms(random, ("hanging", "hanging", "lap")), random.integers(2)
    stops = [rest.copy() for _ in range(random.integers(3, 6))]
    for stop in stops[1:-1]:
        ahead, out = u(20, 140), u(-35, 70)
        stop[which] = ahead, out, ahead + u(0, 70), out - u(0, 45)
    moments = u(0.3, 1.5) + np.cumsum([0, *u(0.45, 1, len(stops) - 1)])
    moved = through(moments, [pose(arms=stop) for stop in stops])[:, LIMBS["arms"]].reshape(-1, 2, 4)
    shown = np.abs(TIMES - moments.mean()) < 0.25 * np.ptp(moments)
    return replace(gesturing(random, moved, shown), held=np.zeros(len(TIMES), bool))


def grooming(random: Generator) -> Movement:
    """A close-up of a hand busy at the face or in the hair."""
    which = np.eye(2)[random.integers(2)] if random.random() < 0.75 else np.ones(2)
    busy = styled(random, (random.uniform(35, 85), 20, 178, -35))
    busy = busy + wander(random, random.uniform(0.15, 0.5), 2, 4) * (8, 5, 8, 7) * random.uniform(0.7, 1.5)
    moved = np.where(which[:, None], busy, arms(random, IDLE))
    return replace(gesturing(random, moved), held=np.zeros(len(TIMES), bool), cropped=1, close=1)


def holding(random: Generator) -> Movement:
    """A plank, a downward dog, or a balance on one leg."""
    u, kind = random.uniform, random.random()
    if kind < 0.35:
        elbows = styled(random, (80, 8, random.choice([78, 170]), 0), 4)
        held = pose(pitch=u(66, 80), legs=styled(random, (u(0, 14), 2, 2, 2), 2), arms=elbows)
    elif kind < 0.7:
        fold = u(80, 108)
        held = pose(
            pitch=u(32, 46),
            lean=fold,
            legs=styled(random, (3, 4, -3, 4), 3),
            arms=styled(random, (168, 8, 168, 5), 4),
        )
    else:
        legs = np.zeros((2, 4))
        legs[random.integers(2)] = u(10, 70), u(20, 60), -u(20, 90), -u(20, 70)
        held = pose(legs=legs, arms=arms(random, ("overhead", "chest", "ahead", "head")))
    return Movement(held + restless(random), cropped=0, facing=0.15)
