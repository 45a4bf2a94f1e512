import numpy as np
import pytest

from actionrec.people.repetitions import count_repetitions
from actionrec.people.skeleton import ANKLES, ELBOWS, HANDS, JOINTS, WRISTS

TORSO = 0.2
_SIDE = [(0.4, 0), (0.5, 0.5), (0.5, 1), (0.5, 1.15), (0.25, 1), (0.25, 1.75), (0.25, 2.5)]
STANDING = np.array([(0, -0.35), *((side * x, y) for x, y in _SIDE for side in (1, -1))])


def move(parts, x, y):
    shift = np.zeros_like(STANDING)
    shift[parts] = x, y
    return shift


HOP = move(slice(None), 0, -0.3)
SQUAT = move(slice(0, 11), 0, 0.7)
CURL = move([WRISTS[0], HANDS[0]], 0.1, -0.8)
JACK = move(WRISTS + HANDS, 0, -1.9) + move(ELBOWS, 0, -1) + move(ANKLES[0], 0.4, 0)


def perform(shift, periods, pauses=0.0, seed=0, jitter=0.015, margin=1.0, travel=0.0):
    """One repetition in each of `periods`, sampled unevenly about ten times a second, with some lost."""
    random = np.random.default_rng(seed)
    spans = np.column_stack(np.broadcast_arrays(periods, pauses)).ravel()
    edges = margin + np.r_[0, np.cumsum(spans)]
    times = np.arange(0, edges[-1] + margin, 0.1)
    times = (times + random.uniform(-0.015, 0.015, len(times)))[random.random(len(times)) > 0.02]
    phase = np.interp(times, edges, (np.arange(len(edges)) + 1) // 2)
    depth = random.uniform(0.8, 1.1, len(periods) + 1)[phase.astype(int)] * np.sin(np.pi * phase) ** 2
    places = STANDING + depth[:, None, None] * shift + times[:, None, None] * [travel, 0]
    places += random.normal(0, jitter, places.shape)
    return times, np.dstack([0.3 + TORSO * places, np.ones((len(times), len(JOINTS)))])


MOVEMENTS = pytest.mark.parametrize("shift", [HOP, SQUAT, CURL, JACK], ids=["hop", "squat", "curl", "jack"])


@MOVEMENTS
@pytest.mark.parametrize("period", [0.7, 1.5, 6])
@pytest.mark.parametrize("count", [2, 3, 4, 12])
def test_a_steady_movement_is_counted_exactly(shift, period, count):
    assert count_repetitions(*perform(shift, [period] * count, seed=count)) == count


def test_hundreds_of_fast_skips():
    # One sample in fifty is lost, and at three samples a skip, it may take the skip with it.
    assert count_repetitions(*perform(HOP, [1 / 3] * 400)) == pytest.approx(400, rel=0.03)


@MOVEMENTS
def test_the_tempo_may_change_fourfold(shift):
    assert count_repetitions(*perform(shift, np.geomspace(0.6, 2.4, 20))) == 20


@MOVEMENTS
@pytest.mark.parametrize("seed", range(3))
def test_pauses_of_any_length_add_nothing(shift, seed):
    random = np.random.default_rng(seed)
    assert (
        count_repetitions(*perform(shift, random.uniform(1, 1.6, 15), random.uniform(0, 4, 15), seed)) == 15
    )


def test_sets_add_up():
    assert count_repetitions(*perform(SQUAT, [1.2] * 30, 40 * (np.arange(30) % 10 == 9))) == 30


def test_a_long_recording():
    assert count_repetitions(*perform(JACK, [1.1] * 700)) == pytest.approx(700, abs=1)


def test_travel_and_size_change_nothing():
    times, joints = perform(HOP, [0.6] * 9, travel=2)
    assert count_repetitions(times + 5000, joints * [0.1, 0.1, 1]) == count_repetitions(times, joints) == 9


def test_a_long_absence_costs_nothing():
    times, joints = perform(JACK, [1] * 6)
    assert count_repetitions(np.r_[times, times + 1e9], np.r_[joints, joints]) == 12


@MOVEMENTS
@pytest.mark.parametrize("period", [0.5, 1.5, 6])
def test_once_is_no_repetition(shift, period):
    assert count_repetitions(*perform(shift, [period])) is None


@pytest.mark.parametrize("jitter", [0, 0.01, 0.1])
def test_jitter_is_no_repetition(jitter):
    assert count_repetitions(*perform(0 * HOP, [120], jitter=jitter)) is None


def test_breathing_is_no_repetition():
    assert count_repetitions(*perform(0.05 * SQUAT, [4] * 10, jitter=0.002)) is None


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("count", [2, 4])
def test_a_joint_that_flickers_is_not_what_is_counted(count, seed):
    times, joints = perform(SQUAT, [3] * count, seed=seed)
    joints[np.random.default_rng(seed).random(len(times)) < 0.2, ANKLES[0], 0] += TORSO
    assert count_repetitions(times, joints) == pytest.approx(count, abs=1)


def test_hidden_joints_are_no_evidence():
    times, joints = perform(CURL, [1] * 8)
    joints[:, WRISTS + HANDS, 2] = 0.2
    assert count_repetitions(times, joints) is None
    times, joints = perform(SQUAT, [2] * 5)
    joints[:, ANKLES] = np.sin(9 * times)[:, None, None] * [1, 1, 0]
    assert count_repetitions(times, joints) == 5


def test_too_little_to_judge():
    times, joints = perform(HOP, [1] * 3)
    for length in range(8):
        assert count_repetitions(times[:length], joints[:length]) is None
    for nothing in (0 * joints, joints * [1, 1, 0], joints * np.nan):
        assert count_repetitions(times, nothing) is None
    assert count_repetitions(0 * times, joints) is None
