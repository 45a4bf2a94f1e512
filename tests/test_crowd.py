"""Following everyone: on painted boxes with a scripted detector, and on real clips with the networks."""

import pickle
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
import pytest

from actionrec.media.frame import Frame
from actionrec.media.geometry import cut_out
from actionrec.media.source import Source
from actionrec.media.ticks import Ticks
from actionrec.people import matching, posing
from actionrec.people.crowd import HIDDEN_SECONDS, MOST_PEOPLE, Crowd
from actionrec.people.edges import area, as_edges, common, iou, stacked
from actionrec.people.sighting import Circle, Sighting
from actionrec.people.skeleton import JOINTS, WRISTS
from actionrec.report import mot

RED, BLUE, GREEN = (200, 30, 30), (30, 30, 200), (30, 160, 30)


@dataclass
class Painted:
    rgb: np.ndarray

    @property
    def size(self):
        return self.rgb.shape[1::-1]

    def reduce(self):
        return self.rgb[..., 1], (0, 0, 1, 1)

    def crop(self, to_picture, size):
        return cut_out(self.rgb, self.size, to_picture, size)


@pytest.fixture
def show(monkeypatch):
    """Shows a crowd its next frame, of (box, colour) from back to front. The half hidden go undetected."""
    monkeypatch.setattr(posing, "found", lambda *_, **__: None)
    crowd, indices = Crowd(), count()

    def show(*people, score=0.99, shift=0j, cut=False):
        rgb = np.full((480, 640, 3), 128, np.uint8)
        edges = stacked(as_edges(box) for box, _ in people).clip(0, [640, 480] * 2)
        for (left, top, right, bottom), (_, colour) in zip(edges.astype(int), people, strict=True):
            rgb[top:bottom, left:right] = colour
        seen = stacked(
            own for n, own in enumerate(edges) if common(own, edges[n + 1 :]).sum() < area(own) / 2
        )
        monkeypatch.setattr(matching, "census", lambda _: (np.full(len(seen), score), seen))
        index = next(indices)
        return crowd.see(Frame(index, index / 10, Painted(rgb)), shift, cut)

    show.crowd = crowd
    return show


def at(x, colour=RED, height=200):
    return (x, 300 - 0.8 * height + height / 10, 0.35 * height, height), colour


def track_of(person, sightings):
    return max(sightings, key=lambda s: iou(as_edges(person[0]), as_edges(s.box)[None])[0]).track


@pytest.mark.parametrize("seed", range(8))
def test_people_keep_their_numbers_through_a_crossing(show, seed):
    random = np.random.default_rng(seed)
    speeds, colour = random.uniform(6, 13, 2), (RED, BLUE)[seed % 2]  # clothes tell only half of them apart
    for step in range(-15, 16):
        x = 280 + step * speeds * (1, -1) + random.normal(0, 2, 2)
        far, near = at(x[0], RED, 180), at(x[1], colour, 230)
        seen = show(far, near)
        assert {sighting.track for sighting in seen} <= {1, 2}
    assert (track_of(far, seen), track_of(near, seen)) == (1, 2)


def test_clothes_tell_who_turned_back(show):
    for gap in np.abs(np.arange(-150, 160, 10)):
        left, right = at(280 - gap, RED), at(280 + gap, BLUE)
        seen = show(left, right)
    assert (track_of(left, seen), track_of(right, seen)) == (1, 2)


def test_the_cameras_shift_is_not_taken_for_a_step(show):
    for pan, shift in [(0, 0j)] * 4 + [(150, 150 + 0j), (150, 0j)]:
        seen = show(at(100 + pan), at(250 + pan), shift=shift)
    assert [(s.track, round(s.box[0])) for s in seen] == [(1, 250), (2, 400)]


@pytest.mark.parametrize("after", [((60, 270, 190, 90), RED), at(450)], ids=["a fall", "a skip in the video"])
def test_nobody_vanishes_in_plain_view(show, after):
    seen = [show(person) for person in [at(100)] * 6 + [after] * 6]
    assert {sighting.track for frame in seen for sighting in frame} == {1}
    assert iou(as_edges(after[0]), as_edges(seen[-1][0].box)[None]) > 0.8


def test_a_photo_is_answered_at_once_but_a_flicker_gets_no_number(show):
    assert [sighting.track for sighting in show(at(400), at(100))] == [1, 2]
    for step in range(20):
        seen = show(at(400), at(100), *[at(250, GREEN)] * (step % 6 == 1))
        assert [sighting.track for sighting in seen] == [1, 2]


def test_a_doubtful_thing_in_plain_view_without_a_pose_gets_no_number(show):
    assert not any(show(at(100), score=0.95) for _ in range(20))


def test_tracks_end_once_when_people_stay_away_or_the_shot_cuts(show):
    show(at(100))
    assert [sighting.track for sighting in show(at(100), cut=True)] == [2]
    for _ in range(round(10 * HIDDEN_SECONDS) + 5):
        show()
    assert [sighting.track for _ in range(10) for sighting in show(at(100))][-1] == 3


def test_those_who_have_left_are_forgotten(show):
    sizes, tracks = [], set()
    for _ in range(6):
        for x in range(-40, 760, 25):
            tracks |= {sighting.track for sighting in show(at(x))}
        sizes.append(len(pickle.dumps(show.crowd)))
    assert sorted(tracks) == [1, 2, 3, 4, 5, 6]
    assert sizes[-1] == sizes[0]


@pytest.mark.parametrize("extra", [0, 4])
def test_the_largest_are_kept(show, extra):
    people = [((n % 8 * 80, n // 8 * 150, 40, 120 - 2 * n), RED) for n in range(MOST_PEOPLE + extra)]
    for _ in range(5):
        seen = show(*people)
    assert sorted(round(s.box[3]) for s in seen) == sorted(box[3] for box, _ in people[:MOST_PEOPLE])
    assert seen[-1].track == MOST_PEOPLE
    assert show.crowd.others == bool(extra)


def upright(box):
    """Every joint on the box's middle line, from head to feet."""
    x, y, width, height = box
    joints = np.array([[x + width / 2, down, 1] for down in np.linspace(y, y + height, len(JOINTS))])
    return Sighting(box, joints, Circle.around(box), 1)


@pytest.mark.parametrize(
    ("who", "x", "hidden"),
    [(0, 150, False), (0, 190, True), (1, 140, False), (1, 130, True)],
    ids=["beside the nearer", "behind the nearer", "before the farther", "strayed onto the farther"],
)
def test_a_joint_on_a_neighbour_is_not_seen(who, x, hidden):
    poses = [upright((100, 100, 70, 150)), upright((138, 90, 104, 200))]
    edges = stacked(as_edges(pose.box) for pose in poses)
    poses[who].joints[WRISTS[0], 0] = x
    assert (posing.uncovered(poses, edges)[who].joints[WRISTS[0], 2] == 0) == hidden


def test_a_pose_that_slid_onto_a_neighbour_is_refused():
    own, neighbour = as_edges((115, 100, 60, 150)), as_edges((130, 90, 80, 200))[None]
    slid = upright((130, 95, 70, 190))
    assert posing.belongs(upright((112, 100, 60, 150)), own, neighbour)
    assert posing.belongs(slid, own, neighbour[:0])
    assert not posing.belongs(slid, own, neighbour)


def test_pedestrians_are_found_and_keep_their_numbers(real, networks):
    truth, crowd, pairs = np.loadtxt(real / "street" / "stadtmitte.txt", delimiter=","), Crowd(), []
    with Source(real / "street" / "stadtmitte.avi") as source:
        for frame in islice(source.frames(Ticks(0.1, source.rate), colour=True), 25):
            people = truth[truth[:, 0] == frame.index + 1]
            for sighting in crowd.see(frame, 0j, False):
                overlaps = iou(as_edges(sighting.box), stacked(map(as_edges, people[:, 2:6])))
                pairs += [(people[overlaps.argmax(), 1], sighting.track)] * int(overlaps.max() > 0.5)
    lasting = {pair for pair in pairs if pairs.count(pair) >= 8}
    assert len(lasting) == len(dict(lasting)) == len({track for _, track in lasting}) == 7


def test_four_clips_in_a_grid_are_four_tracks_with_joints(real, networks):
    clips = []
    for name in ("bend/daria", "jack/eli", "run/lena", "wave2/moshe"):
        with Source(next((real / "weizmann").glob(f"{name}*"))) as source:
            clips.append([picture.copy() for _, picture in islice(source.pictures(), 0, 42, 3)])
    crowd, seen = Crowd(), []
    for index, four in enumerate(zip(*clips, strict=True)):
        grid = np.vstack([np.hstack(four[:2]), np.hstack(four[2:])])
        seen += crowd.see(Frame(3 * index, 0.12 * index, Painted(grid)), 0j, False)
    assert {sighting.track for sighting in seen} == {1, 2, 3, 4}
    assert np.mean([sighting.joints[:, 2].mean() > 0.5 for sighting in seen]) > 0.9


def sample(frame, track=1):
    return mot.Sample(frame, track, (2 * frame, 5, 10, 20 + frame), 0.5)


def test_lines_fill_the_frames_between_samples_and_stop_with_the_video():
    assert list(mot.lines([sample(0), sample(2)], 2.5, 25, 4)) == [
        "1,1,0.00,5.00,10.00,20.00,0.500,-1,-1,-1",
        "2,1,2.00,5.00,10.00,21.00,0.500,-1,-1,-1",
        "3,1,4.00,5.00,10.00,22.00,0.500,-1,-1,-1",
        "4,1,4.00,5.00,10.00,22.00,0.500,-1,-1,-1",
    ]
    assert not list(mot.lines([], 2.5, 25, 4))


@pytest.mark.parametrize("seed", range(5))
def test_lines_are_in_order_and_bridge_only_short_absences(seed):
    random = np.random.default_rng(seed)
    samples = [sample(f, t) for f in range(0, 900, 3) for t in (3, 1, 2) if random.random() < 0.2**t * 4]
    expected = set()
    for track in (1, 2, 3):
        frames = [each.frame for each in samples if each.track == track]
        for first, last in zip(frames, [*frames[1:], 10**6], strict=True):
            end = last if last - first <= mot.LONGEST_GAP * 30 else first + 3
            expected |= {(frame + 1, track) for frame in range(first, end)}
    lines = mot.lines(samples, 3, 30, 900)
    assert [tuple(map(int, line.split(",")[:2])) for line in lines] == sorted(expected)


def test_lines_keep_up_with_an_endless_stream():
    frames = count(0, 3)
    lines = mot.lines((sample(frame, 1 + frame // 30) for frame in frames), 3, 30, 0)
    assert list(islice(lines, 1000))[-1].startswith("1000,34,")
    assert next(frames) < 1000 + 2 * mot.LONGEST_GAP * 30
