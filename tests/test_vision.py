import cv2
import numpy as np
import pytest
from scipy import ndimage
from shadow import Shadow
from support import encode, perform

import actionrec
from actionrec.cues.registry import CUES
from actionrec.features.keyframes import KeyFrames
from actionrec.features.rows import as_rows
from actionrec.media.source import Source
from actionrec.settings import FeatureSettings
from actionrec.streams import blocks
from actionrec.vision import motion, silhouette

MOTION, PAPER = FeatureSettings("motion"), FeatureSettings("paper")
CUE = CUES["motion"]


def keys_of(frames, settings=MOTION, rate=25):
    with Source(encode("clip.mkv", frames, "ffv1", "gray", rate)) as source:
        return list(KeyFrames(source, settings))


def describe(rows):
    return CUE.describe(rows, np.arange(len(rows)))


def literal_box(across, level):
    """Around the upright edges in the fullest group's rectangle. One at the side counts a tenth."""
    upright = np.rint(np.abs(across) / 4) > level / 4  # gradients are kept in a byte
    if not upright.any():
        return None
    groups, _ = ndimage.label(ndimage.binary_dilation(upright, np.ones((9, 9))), np.ones((3, 3)))
    points = np.argwhere(upright)
    members = [
        points[((points >= (down.start, over.start)) & (points < (down.stop, over.stop))).all(axis=1)]
        for down, over in ndimage.find_objects(groups)
    ]
    at_side = [member[:, 1].min() < 7 or member[:, 1].max() >= across.shape[1] - 7 for member in members]
    rows, columns = members[np.argmax(np.where(at_side, 0.1, 1) * [len(member) for member in members])].T
    if np.ptp(rows) + 1 < 0.14 * len(across):
        return None
    return columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1


def literal_counts(bgr):
    """The published stages in their published order, each on the whole picture."""
    gray = cv2.cvtColor(cv2.GaussianBlur(bgr, (5, 5), 0), cv2.COLOR_BGR2GRAY)
    across, down = cv2.Sobel(gray, cv2.CV_64F, 1, 0), cv2.Sobel(gray, cv2.CV_64F, 0, 1)
    level = max(0.25 * np.abs(across).max(), 70)
    closed = cv2.morphologyEx(
        np.uint8(255 * (np.hypot(across, down) > level)), cv2.MORPH_CLOSE, np.ones((5, 5))
    )
    box = literal_box(across, level)
    if box is None:
        return None
    x, y, w, h = box
    crop = cv2.resize(closed[y : y + h, x : x + w], (20, 30), interpolation=cv2.INTER_AREA) > 127
    return np.r_[crop.sum(axis=1), crop.sum(axis=0)]


def test_the_fast_path_is_the_literal_method_on_the_same_pixels():
    frames = perform("handwaving") + perform("walking", 3.2)
    keys = keys_of(frames, PAPER)
    assert [key.frame.index for key in keys] == list(range(0, len(frames), 5))
    for key in keys:
        counts = None if key.outline is None else silhouette.count(key.outline)
        np.testing.assert_array_equal(counts, literal_counts(np.dstack([frames[key.frame.index]] * 3)))
    assert sum(key.track for key in keys) > 24


def test_the_fast_path_is_the_literal_method_within_rounding_on_kth(real):
    path = real / "kth/boxing/person01_boxing_d1_uncomp.avi"
    capture = cv2.VideoCapture(str(path))
    literal = [literal_counts(bgr) for bgr in [capture.read()[1] for _ in range(360)][::5]]
    counts = actionrec.extract(path, features="paper").clips[0].rows["counts"]
    assert np.abs(counts - np.array(literal)).mean() < 0.35


@pytest.mark.parametrize("pixels", ["gray", "yuv420p", "bgr0"])
def test_lossless_video_keeps_its_gray_levels(pixels):
    frames = perform("boxing", 0.2)
    with Source(encode("a.mkv", frames, "ffv1", pixels)) as source:
        (key,) = KeyFrames(source, PAPER)
        assert np.abs(key.gray.astype(int) - frames[0]).max() <= 1


def test_counts_are_rows_then_columns():
    crop = np.zeros((30, 20), np.uint8)
    crop[2, :7] = 1
    assert silhouette.count(crop).tolist() == [0, 0, 7] + 27 * [0] + 7 * [1] + 13 * [0]


def test_the_published_box_leaves_out_a_kerb():
    frame = perform("handclapping")[0]
    frame[107:112] = 30
    _, _, width, height = silhouette.Edges(frame, PAPER).person()
    assert width < 60 < height


@pytest.mark.parametrize("settings", [MOTION, PAPER], ids=["motion", "paper"])
@pytest.mark.parametrize("scene", ["noise", "black", "white", "shake", "fading light"])
def test_an_empty_scene_gives_no_rows(settings, scene):
    random, ground = np.random.default_rng(0), Shadow(1).scene
    frames = [
        {
            "noise": ground + random.normal(0, 4, ground.shape),
            "black": 0 * ground,
            "white": 0 * ground + 255,
            "shake": np.roll(ground, random.integers(-2, 3), axis=1),
            "fading light": ground * (1 - number / 150),
        }[scene].astype(np.uint8)
        for number in range(60)
    ]
    assert len(as_rows(keys_of(frames, settings), settings)) == 0


def furnished(frames):
    shelves = cv2.resize(
        np.random.default_rng(0).integers(20, 230, (20, 6), np.uint8), (36, 120), interpolation=0
    )
    return [np.hstack([shelves, frame[:, 36:-36], shelves[::-1]]) for frame in frames]


@pytest.mark.parametrize("shake", [0, 2])
def test_a_standing_person_is_boxed_steadily_between_shelves(shake):
    frames, random = perform("boxing"), np.random.default_rng(0)
    rows = np.flatnonzero((frames[0] < 100).any(axis=1))
    offsets = random.integers(0, 2 * shake + 1, (len(frames), 2))
    padded = [np.pad(frame, shake, "reflect") for frame in furnished(frames)]
    moved = [frame[y : y + 120, x : x + 160] for frame, (y, x) in zip(padded, offsets, strict=True)]
    heights = [key.placement.height for key in keys_of(moved)]
    np.testing.assert_allclose(heights, np.ptp(rows), rtol=0.1)
    assert np.ptp(heights) <= 4


def test_an_empty_furnished_room_gives_no_rows_after_a_walker_has_left():
    frames = furnished(perform("walking", 7))
    assert [key.frame.time for key in keys_of(frames) if key.track and key.frame.time > 3] == []


@pytest.mark.parametrize(("size", "rate"), [((160, 120), 25), ((640, 480), 12), ((427, 240), 60)])
def test_speed_is_in_body_heights_a_second(size, rate):
    def speed(size, rate):
        keys = keys_of(perform("walking", rate=rate, size=size), rate=rate)
        return np.median(as_rows(keys, MOTION)["motion"][:, motion.SPEED])

    assert 0.6 < speed(size, rate) == pytest.approx(speed((320, 240), 30), rel=0.08)


@pytest.mark.parametrize("action", ["boxing", "walking"])
def test_mirroring_descriptors_is_describing_the_mirror_image(action):
    frames = perform(action)
    described, flipped = (
        describe(as_rows(keys_of(f), MOTION)) for f in (frames, [frame[:, ::-1] for frame in frames])
    )
    assert np.abs(CUE.mirror(described) - flipped).mean() < 0.05 * np.abs(flipped).mean()
    np.testing.assert_array_equal(CUE.mirror(CUE.mirror(described)), described)


def test_a_long_clip_is_described_the_same_in_any_stretches(table):
    rows = np.concatenate(30 * [table.clips[0].rows])
    rows["time"] = np.arange(len(rows)) / 5
    one_by_one = np.vstack([CUE.describe(rows, np.array([i])) for i in range(120, 136)])
    np.testing.assert_allclose(describe(rows)[120:136], one_by_one, atol=1e-5)


@pytest.mark.parametrize("seed", range(30))
def test_blocks_give_each_item_once_with_its_margin(seed):
    count, size, margin = np.random.default_rng(seed).integers([0, 1, 0], [40, 8, 8])
    seen = []
    for window, core in blocks(range(count), size=size, margin=margin):
        own = window[core]
        assert window == list(range(max(0, own[0] - margin), min(count, own[-1] + margin + 1)))
        assert len(window) <= size + 2 * margin
        seen += own
    assert seen == list(range(count))


@pytest.mark.parametrize("period", range(5, 20))
def test_a_rhythmic_action_is_seen_at_any_tempo(period):
    poses = perform("handclapping", times=(np.arange(period) / period / 1.1).tolist())
    assert all(key.track for key in keys_of([poses[number % period] for number in range(75)]))
