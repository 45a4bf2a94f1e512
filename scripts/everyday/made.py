"""Takes that no camera filmed: animated figures, and Kinect's skeletons seen from new viewpoints."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from real_sets import SHARED

from actionrec.arrays import Array
from actionrec.datasets.clip import UNKNOWN
from actionrec.people.skeleton import ANKLES
from everyday import movements, others
from everyday.filming import film
from everyday.puppet import RATE, TIMES, Bones, animate, assemble
from everyday.takes import ANIMATED, Take

# How many takes each animation gives. Those that vary more in style get more.
ANIMATIONS = {
    "standing": {movements.standing: 1400, movements.standing_up: 150},
    "sitting": {movements.sitting: 2200, movements.sitting_down: 600},
    "lying": {movements.lying: 1000, movements.fallen: 250},
    "falling": {movements.falling: 900},
    "bending": {movements.bending: 700},
    "squatting": {movements.squatting: 1200},
    "lunging": {movements.lunging: 1200},
    "walking": {movements.walking: 2000},
    "jogging": {movements.jogging: 500},
    "running": {movements.running: 500},
    "jumping": {movements.jumping: 700},
    "jumping_jack": {movements.jumping_jack: 450},
    "handwaving": {movements.handwaving: 2000},
    "handclapping": {movements.handclapping: 900},
    "boxing": {movements.boxing: 800},
    UNKNOWN: {
        others.push_ups: 600,
        others.floor_exercise: 350,
        others.crawling: 80,
        others.lifting: 500,
        others.pull_ups: 120,
        others.kicking: 180,
        others.limbering: 150,
        others.dancing: 350,
        others.reaching: 160,
        others.grooming: 200,
        others.holding: 300,
    },
}
# UTD-MHAD's actions by number. Those left out are partly one of ours: picking up, rising and sitting down.
KINECT = dict.fromkeys([1, 2, *range(5, 13), *range(14, 21)], UNKNOWN) | {
    3: "handwaving",
    4: "handclapping",
    13: "boxing",
    22: "jogging",
    23: "walking",
    26: "lunging",
    27: "squatting",
}
GLIMPSED, SHORTEST = 0.2, 7  # the share of takes that are cut short, and their fewest rows
VIEWS = 6  # of each recording of a known action; the others get one
SPEEDS = {"walking": 1.1, "jogging": 2.2}  # metres a second, for half of those recorded in place
WHOLE_BODY = (*SPEEDS, "lunging", "squatting")
KINECT_RATES = 20, 30  # published as 30, but the videos of the same takes run as long as at 20
HIPS_BEHIND = 0.05  # metres from Kinect's hips, which lie on the belly, back to the pose network's


def animated(random: Generator, share: float = 1) -> Iterator[Take]:
    for label, kinds in ANIMATIONS.items():
        for kind, count in kinds.items():
            for _ in range(round(count * share)):
                move = kind(random)
                points = animate(move.poses, random)
                rows = film(
                    points,
                    random,
                    cropped=move.cropped,
                    close=move.close,
                    facing=move.facing,
                    hands=move.hands,
                )
                kept = _glimpse(len(rows), random)
                shown, held = (np.flatnonzero(own[::2][kept]) for own in (move.shown, move.shown & move.held))
                rows = rows[kept]
                yield Take(label, ANIMATED, rows, shown, held, name=kind.__name__)


def _glimpse(count: int, random: Generator) -> slice:
    """All the rows or, as where a clip or a track is short, only some."""
    length = random.integers(SHORTEST, 2 * SHORTEST) if random.random() < GLIMPSED else count
    start = random.integers(count - length + 1)
    return slice(start, start + length)


def kinect(random: Generator) -> Iterator[Take]:
    """Their source is UTD-MHAD, whose videos show the same takes."""
    with np.load(SHARED / "data" / "skeletons.npz") as recordings:
        for name in sorted(recordings):
            action, person, _ = name.split("_")
            if label := KINECT.get(int(action[1:])):
                recording = recordings[name]
                for _ in range(1 if label == UNKNOWN else VIEWS):
                    points = _retargeted(recording, random)
                    points[..., 2] += SPEEDS.get(label, 0) * random.integers(2) * TIMES[: len(points), None]
                    rows = film(
                        points,
                        random,
                        cropped=0.05 if label in WHOLE_BODY else 0.35,
                        close=0.4,
                        facing=0.5,
                        hands=True,
                    )
                    middle = np.arange(len(rows) // 4, len(rows) - len(rows) // 4)
                    yield Take(label, "utd", rows, middle, middle[:0], f"_{person}", name=action)


def _retargeted(recording: Array, random: Generator) -> Array:
    """Kinect places joints otherwise than the pose network, so only the bones' directions are kept."""
    frames = np.arange(0, len(recording) - 1, random.uniform(*KINECT_RATES) / RATE)[: len(TIMES)]
    joints = recording[np.round(frames).astype(int)] * (-1, 1, -1)
    shoulders, elbows, hands, hips, knees, ankles = (
        joints[:, [left, left + 4]] for left in (4, 5, 7, 12, 13, 14)
    )
    hips = hips - (0, 0, HIPS_BEHIND)
    spine, across = (shoulders - hips).mean(axis=1), shoulders[:, 0] - shoulders[:, 1]
    ways = spine, across, hips[:, 0] - hips[:, 1], np.cross(across, spine)
    ways += elbows - shoulders, hands - elbows, knees - hips, ankles - knees
    points = assemble(Bones(*(w / (np.linalg.norm(w, axis=-1, keepdims=True) + 1e-6) for w in ways)), random)
    points += hips.mean(axis=1, keepdims=True)
    return points - (0, np.median(points[:, ANKLES, 1].min(axis=1)), 0)
