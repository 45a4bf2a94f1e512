"""The model's actions, animated in random styles. The angles and tempos are judged by eye, not measured."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from actionrec.arrays import Array
from everyday.postures import ARMS, EXERCISING, IDLE, SEATED, arms, flat, restless, seated, styled, upright
from everyday.puppet import SIDES, TIMES, limbs, pose, through, wander

TURN = 2 * np.pi
GRAVITY = 9.8


@dataclass(frozen=True, eq=False)
class Movement:
    poses: Array
    # Which times show the action, and which would show it in a photo.
    shown: Array = field(default_factory=lambda: np.ones(len(TIMES), bool))
    held: Array = field(default_factory=lambda: np.ones(len(TIMES), bool))
    cropped: float = 0.15  # the chance that the picture cuts off the legs
    hands: bool = False  # whether the picture must show the higher hand
    close: float = 0  # and, if so, the hips too
    facing: float = 0.35  # the chance that the camera is in front, and not just anywhere


def cycles(random: Generator, slowest: float, fastest: float) -> Array:
    """The phase at each time, in turns, at an uneven rate between these two a second."""
    return random.uniform(slowest, fastest) * (TIMES + 0.03 * wander(random, 0.7)) + random.random()


def bump(phase: Array, middle: float, width: float) -> Array:
    return np.exp(-0.5 * (((phase - middle + 0.5) % 1 - 0.5) / width) ** 2)


def repeated(random: Generator, quickest: float, slowest: float, pause: float = 0.6) -> tuple[Array, Array]:
    """How far into each repetition's deepest pose the figure is, from 0 to 1; and the repetition's number."""
    seconds, (stay, rest) = random.uniform(quickest, slowest), random.uniform(0, pause, 2) ** 2 / pause
    ends = np.cumsum([0, seconds / 2, stay, seconds / 2, rest])
    number, within = np.divmod(TIMES + random.uniform(0, 2 * ends[-1]), ends[-1])
    return (1 - np.cos(np.pi * np.interp(within, ends, [0, 1, 1, 0, 0])))[:, None] / 2, number


def _changing(random: Generator, choices: tuple[str, ...]) -> Array:
    """Arms that stay as they are, or settle elsewhere."""
    first = pose(arms=arms(random, choices, 0.3))
    if random.random() < 0.6:
        return first
    start = random.uniform(0, 3)
    return through([start, start + random.uniform(0.6, 1.8)], [first, pose(arms=arms(random, choices, 0.5))])


def standing(random: Generator) -> Movement:
    sway = pose(
        turn=wander(random, 2) * random.choice([2, 6, 25]), roll=wander(random, 1.2) * random.uniform(0, 1.2)
    )
    return Movement(upright(random) + _changing(random, IDLE) + sway + restless(random), cropped=0.25)


def sitting(random: Generator) -> Movement:
    shift = pose(lean=wander(random, 1.2) * random.choice([0, 0, 3, 8]), afloat=1, rise=-0.33)
    shift += pose(legs=wander(random, 0.7, 2, 4) * (2, 3, 8, 4) * (random.random() < 0.25))
    if random.random() < 0.08:  # reaching for something
        shift += repeated(random, 2, 3.5, 1.5)[0] * pose(lean=random.uniform(20, 55), arms=(35, 0, 0, 0))
    poses = seated(random) + _changing(random, SEATED) + shift + restless(random, 1.2)
    return Movement(poses, cropped=0.3, close=0.75)


def _rising_or_sitting(random: Generator) -> tuple[Array, Array]:
    """Sitting down, or the same backwards; and how far down the figure is."""
    start, seconds = random.uniform(0.6, 2), random.uniform(1.1, 2.2)
    stand = upright(random) + pose(arms=arms(random, ("hanging",)))
    legs = styled(random, (random.uniform(65, 95), 10, random.uniform(-15, 10), 0), 4)
    sit = pose(legs=legs, arms=arms(random, SEATED), lean=random.uniform(-18, 18))
    over = pose(legs=styled(random, (66, 9, -18, 0), 4), arms=arms(random, ("knees", "hanging", "lap")))
    poses = through(
        start + seconds * np.array([0, 0.55, 1]), [stand, over + pose(lean=random.uniform(22, 48)), sit]
    )
    order = random.choice([1, -1])
    return (poses + restless(random))[::order], ((TIMES - start) / seconds)[::order]


def sitting_down(random: Generator) -> Movement:
    poses, down = _rising_or_sitting(random)
    return Movement(poses, (down > 0.3) & (down < 1.6), down > 1, cropped=0.08)


def standing_up(random: Generator) -> Movement:
    poses, down = _rising_or_sitting(random)
    return Movement(poses, down < 0.1, down < 0, cropped=0.08)


def _tipped(random: Generator) -> Array:
    """Flat on the back, the front or a side."""
    way = random.choice(4, p=[0.4, 0.2, 0.2, 0.2])
    amount = random.uniform(78, 94)
    if way < 2:
        return pose(pitch=amount * (2 * way - 1), spin=random.normal(0, 18), lean=-8 * way)
    return pose(roll=amount * (2 * way - 5), spin=random.normal(0, 20), legs=(20, 0, -10, 0))


def lying(random: Generator) -> Movement:
    rolling = pose(spin=wander(random, 1.5) * random.choice([0, 0, 12]))
    return Movement(flat(random) + _tipped(random) + rolling + restless(random), cropped=0.1, facing=0)


def _fall(random: Generator, start: float) -> tuple[Array, float]:
    """The poses, and when the figure is down."""
    u, seconds = random.uniform, random.uniform(0.7, 1.7)
    before = (seated(random) if random.random() < 0.15 else upright(random)) + pose(
        arms=arms(random, IDLE, 0.2)
    )
    tipped, buckle = _tipped(random), u(0.1, 1.1)
    crumpled = pose(
        legs=styled(random, (75 * buckle, 8, -45 * buckle, 0), 12),
        arms=styled(random, (u(0, 80), u(10, 45), u(20, 100), 10), 16),
        lean=u(5, 50) * buckle,
    )
    moments = start + seconds * np.array([0, u(0.45, 0.65), 1])
    poses = through(moments, [before, crumpled + u(0.15, 0.5) * tipped, flat(random) + tipped])
    drift = through(moments[[0, 2]], [pose(), pose(aside=u(-0.4, 0.4), ahead=u(-0.4, 0.4), turn=u(-40, 40))])
    return poses + drift + restless(random, 1.5), moments[-1]


def falling(random: Generator) -> Movement:
    poses, down = _fall(random, start := random.uniform(0, 2))
    return Movement(poses, (start < TIMES) & (down + 0.5 > TIMES), cropped=0.05, facing=0.1)


def fallen(random: Generator) -> Movement:
    poses, down = _fall(random, random.uniform(-0.5, 1))
    return Movement(poses, down + 0.8 < TIMES, down < TIMES, cropped=0.05, facing=0.1)


def _dipping(random: Generator, top: Array, bottom: Array, depth: Array, least: float = 0.12) -> Movement:
    """The top of a repetition belongs to the action if another is close on both sides."""
    low = depth[:, 0] > 0.4
    between = (np.convolve(low, np.ones(8))[: len(low)] > 0) & (np.convolve(low, np.ones(8))[7:] > 0)
    poses = top + depth * (bottom - top) + restless(random)
    return Movement(poses, (depth[:, 0] > least) | between, depth[:, 0] > 0.8, cropped=0.07)


def bending(random: Generator) -> Movement:
    u = random.uniform
    lean, give = u(55, 125), u(0, 1) ** 2
    legs = styled(random, (12 + 45 * give, u(0, 10), 6 - 25 * give, 3), 4)
    reach = styled(random, (lean * u(0.7, 1.05), 6, lean * u(0.8, 1.15), 0))
    if random.random() < 0.4:
        reach[random.integers(2)] = styled(random, (25, 15, 50, 0), 12)[0]
    top = upright(random) + pose(arms=arms(random, ("hanging",)))
    bottom = pose(legs=legs, arms=reach, lean=lean, twist=random.normal(0, 10), nod=u(-25, 15))
    return _dipping(random, top, bottom, repeated(random, 1.5, 3.6, 1.8)[0], 0.2)


def squatting(random: Generator) -> Movement:
    u = random.uniform
    thigh, apart, held = u(62, 122), u(2, 15), arms(random, EXERCISING)
    lean = u(12, 48)
    top = pose(legs=styled(random, (4, apart, -4, apart), 2), lean=u(0, 7))
    swings = random.random() < 0.35
    top += pose(arms=arms(random, ("hanging",)) if swings else held)
    low = arms(random, ("ahead", "ahead", "chest", "knees")) if swings else held
    legs = styled(random, (thigh, apart + u(2, 24), -u(20, 42), u(-6, 8)), 2.5)
    bottom = pose(legs=legs, lean=lean, arms=low + limbs(lean, 0, lean, 0) * u(0.3, 1), nod=-lean / 2)
    return _dipping(random, top, bottom, repeated(random, 1.2, 3.2, random.choice([0.5, 0.5, 1.3]))[0])


def lunging(random: Generator) -> Movement:
    u = random.uniform
    depth, number = repeated(random, 1.5, 3.2, 0.7)
    kind = random.choice(["forward", "back", "split", "walking"], p=[0.35, 0.25, 0.2, 0.2])
    swaps = kind == "walking" or (kind != "split" and random.random() < 0.7)
    side = random.choice(SIDES) * (1 - 2 * (number % 2) * swaps)
    front = (side[:, None] * SIDES > 0)[..., None]
    held = pose(
        arms=arms(random, ("hanging", "hanging", "hips", "hips", "chest", "holding", "barbell", "head"))
    )
    deep = np.where(front, (u(62, 92), u(0, 9), u(-22, 8), 0), (u(-32, 2), u(0, 6), u(-105, -68), 0))
    high = np.where(front, (30, 4, 12, 2), (-20, 4, -38, 2)) if kind == "split" else np.array([2, 3, -4, 2])
    # The step comes first, and the sinking after it.
    stride = np.where(front, (22, 0, 14, 0), (-12, 0, -4, 0)) * (kind != "split")
    legs = high + depth[..., None] * (deep - high) + stride * np.sin(np.pi * depth**0.7)[..., None]
    stance = {"forward": -side, "back": side, "split": 0, "walking": 0}[kind]
    ahead = u(0.25, 0.6) * TIMES * (kind == "walking")
    poses = pose(legs=legs, lean=u(-2, 8) + u(-3, 28) * depth[:, 0], stance=stance, ahead=ahead) + held
    return _dipping(random, poses, poses, depth)


def _gait(random: Generator, phase: Array, thigh: Array, knee: Array, swung: Array, speed: float) -> Array:
    u = random.uniform
    apart, step = u(-3, 3), np.cos(TURN * phase[:, 0])
    turn = wander(random, 2) * random.choice([2, 5, 30])
    travel = np.cumsum(np.exp(1j * np.radians(turn))) * speed * TIMES[1]
    return pose(
        legs=limbs(thigh, apart, thigh - knee, apart - u(0, 3)),
        arms=swung,
        twist=step * u(2, 9),
        tilt=np.sin(TURN * phase[:, 0]) * u(-2.5, 2.5),
        turn=turn,
        ahead=travel.real,
        aside=travel.imag + np.sin(TURN * phase[:, 0]) * u(0.005, 0.03),
        afloat=1,
        nod=random.normal(8, 12),
    ) + restless(random)


def walking(random: Generator) -> Movement:
    u = random.uniform
    vigour = u(0.35, 1.35)
    rate = (0.55 + 0.36 * vigour) * u(0.88, 1.18)
    phase = cycles(random, rate, rate)[:, None] + (0, 0.5)
    thigh = u(5, 11) + 21 * vigour * np.cos(TURN * (phase - 0.95))
    knee = (
        u(2, 9) + 13 * vigour * bump(phase, 0.15, 0.08) + u(28, 42) * (0.5 + vigour) * bump(phase, 0.72, 0.12)
    )
    swing = -u(3, 24) * vigour * np.cos(TURN * phase)
    held = arms(random, ("hanging",) * 12 + ("pockets", "holding", "behind", "clasped"), 0.15)
    swung = held + limbs(swing, 0, 1.5 * swing, 0) * (held[:, 2:3] < 35)
    bounce = pose(rise=-u(0.008, 0.025) * vigour * np.cos(2 * TURN * phase[:, 0]), lean=u(-3, 12))
    poses = _gait(random, phase, thigh, knee, swung, 1.35 * vigour * rate * u(0.85, 1.2))
    return Movement(poses + bounce, cropped=0.22, facing=0.25)


def _run(random: Generator, vigour: float, speed: float) -> Movement:
    u = random.uniform
    phase = cycles(random, 1.15 + 0.25 * vigour, 1.4 + 0.35 * vigour)[:, None] + (0, 0.5)
    thigh = u(10, 18) + (16 + 26 * vigour) * np.cos(TURN * (phase - 0.87))
    knee = u(10, 20) + 24 * bump(phase, 0.15, 0.09) + (45 + 58 * vigour) * bump(phase, 0.64, 0.15)
    swing = -(12 + 30 * vigour) * u(0.7, 1.3) * np.cos(TURN * (phase - 0.9))
    swung = styled(random, (-14, 14, u(55, 95), -18), 5) + limbs(swing, 0, 1.2 * swing, -0.3 * swing)
    bounce = pose(rise=-u(0.025, 0.05) * np.cos(2 * TURN * (phase[:, 0] - 0.15)), lean=u(2, 9) + 8 * vigour)
    return Movement(_gait(random, phase, thigh, knee, swung, speed) + bounce, cropped=0.18, facing=0.25)


def jogging(random: Generator) -> Movement:
    vigour = random.uniform(0, 0.45)
    return _run(random, vigour, (1.7 + 2.9 * vigour) * (random.random() < 0.8))


def running(random: Generator) -> Movement:
    vigour = random.uniform(0.5, 1.1)
    return _run(random, vigour, 1.9 + 3.4 * vigour)


def jumping(random: Generator) -> Movement:
    u = random.uniform
    flight = u(0.18, 0.55)
    ground = u(0.2, 0.4) if random.random() < 0.5 else u(0.4, 1.3)
    number, within = np.divmod(TIMES + u(0, 2), flight + ground)
    aloft = np.minimum(within, flight)
    crouch = np.sin(np.pi * (within - aloft) / ground) * u(0.6, 1.2) * min(20 + 75 * (ground - 0.15), 75)
    tuck = np.sin(np.pi * aloft / flight) * random.choice([5, 10, 45]) * flight / 0.5
    bent, apart = (crouch + tuck + 5)[:, None], u(0, 7)
    swing = np.cos(TURN * (within - flight / 3) / (flight + ground))[:, None] * random.choice([4, 15, 40, 70])
    held = arms(random, ("hanging", "hanging", "hanging", "spread", "holding", "hips"))
    poses = pose(
        legs=limbs(bent, apart, -0.6 * bent, apart) + random.normal(0, 2, (2, 4)),
        arms=held + limbs(swing + 0.4 * swing.max(), 0, swing + 0.7 * swing.max(), 0),
        lean=crouch * u(0.2, 0.7),
        rise=GRAVITY / 2 * aloft * (flight - aloft) + 0.07 * (aloft < flight),
        ahead=(number + aloft / flight) * random.choice([0, 0, 1]) * u(1, 2.4) * flight,
    )
    return Movement(poses + restless(random), cropped=0.12)


def jumping_jack(random: Generator) -> Movement:
    u = random.uniform
    phase = cycles(random, 0.7, 1.25)[:, None]
    out, hop = (1 - np.cos(TURN * phase)) / 2, np.cos(2 * TURN * phase)
    apart, bent = u(-1, 4) + u(10, 22) * (0.5 - 0.5 * np.tanh(2 * np.cos(TURN * phase))), u(5, 14) * (1 + hop)
    upper = u(8, 25) + u(85, 150) * out
    raised = limbs(u(-5, 5), upper, u(-10, 10), upper + u(0, 80) * out) + random.normal(0, 4, (2, 4))
    poses = pose(
        legs=limbs(bent, apart, -bent, apart * 0.8), arms=raised, rise=u(0.02, 0.06) * (1 - hop[:, 0])
    )
    return Movement(poses + restless(random), cropped=0.15, facing=0.6)


def gesturing(random: Generator, moved: Array, shown: Array | None = None) -> Movement:
    """These arms on someone who stands or sits."""
    body = seated(random) * 0.9 if random.random() < 0.35 else upright(random)
    shown = np.ones(len(TIMES), bool) if shown is None else shown
    return Movement(
        body + pose(arms=moved) + restless(random), shown, cropped=0.5, hands=True, close=0.6, facing=0.75
    )


def _for_a_while(random: Generator, moved: Array, rest: Array, which: object) -> Movement:
    """The arms in `which` move throughout, or rise from rest and drop again."""
    start = random.uniform(0.5, 1.8)
    start, end = (-9, 9) if random.random() < 0.5 else (start, start + random.uniform(0.6, 2.4))
    share = np.interp(TIMES, [start - 0.5, start, end, end + 0.6], [0, 1, 1, 0])
    return gesturing(random, rest + (moved - rest) * (share[:, None] * which)[..., None], share > 0.05)


def handwaving(random: Generator) -> Movement:
    u, kind = random.uniform, random.random()
    which = np.ones(2) if random.random() < (0.6 if kind < 0.25 else 0.15) else np.eye(2)[random.integers(2)]
    if kind < 0.25:  # the whole arm, overhead
        swing = np.sin(TURN * cycles(random, 0.45, 1.4))[:, None] * (1, random.choice([1, 1, 1, -1]))
        upper = u(90, 140) + u(15, 55) * swing
        moved = limbs(u(-25, 0), upper, u(-20, 0), upper + u(15, 45) + u(10, 35) * swing)
    else:  # from the elbow, or mostly from the wrist
        wide = u(0, 1)
        swing = np.sin(TURN * cycles(random, 1.3 - 0.65 * wide, 3.2 - wide))[:, None] * (7 + 38 * wide)
        lifted = u(0, 1) ** 1.5
        moved = limbs(
            u(15, 55) + 45 * lifted,
            u(8, 35) + 35 * lifted + swing * u(0, 0.25),
            u(145, 182),
            u(-10, 25) + swing,
        )
    return _for_a_while(
        random,
        moved + np.zeros((1, 2, 4)),
        arms(random, ("hanging", "hanging", "lap", "desk", "hips")),
        which,
    )


def handclapping(random: Generator) -> Movement:
    u = random.uniform
    wide = u(0, 1) ** 2
    phase = cycles(random, 1.2 - 0.5 * wide, 3.8 - 2.4 * wide)[:, None]
    apart = np.abs(np.sin(np.pi * phase)) * (20 + u(40, 95) * wide)
    out = u(2, 16)
    moved = limbs(
        u(10, 45) + 30 * wide, out + apart * u(0.1, 0.6), u(95, 145) - 15 * wide, -31 - 0.85 * out + apart
    )
    moved = moved + random.normal(0, 3, (2, 4))
    return replace(_for_a_while(random, moved, styled(random, ARMS["hanging"]), np.ones(2)), facing=0.88)


def boxing(random: Generator) -> Movement:
    u = random.uniform
    phase = cycles(random, 0.55, 1.5)[:, None] + (0, random.choice([0.5, 0.5, 0.3]))
    punch = bump(phase, 0, u(0.08, 0.17)) * (1, random.choice([1, 1, 1, 0.2]))
    guard = styled(random, (u(0, 40), 12, u(115, 165), -15))
    reach = styled(random, (u(75, 100), -3, u(88, 105), -12), 5)
    stance = limbs(10 + u(0, 16) * SIDES, u(3, 11), -10 + u(0, 10) * SIDES, 5)
    poses = pose(
        arms=guard + punch[..., None] * (reach - guard),
        legs=stance,
        twist=-(punch @ SIDES) * u(5, 30),
        lean=u(0, 14),
        rise=np.sin(TURN * cycles(random, 1, 2.2)) * u(0, 0.02),
        ahead=wander(random, 0.7) * u(0, 0.1),
    )
    return Movement(poses + restless(random, 1.5), cropped=0.35, hands=True, close=0.2)
