"""How well everyone is followed: IDF1 at IoU 0.5 on data/street, as it is and altered, and on crossings."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import lap
import numpy as np
from real_sets import folder, print_table

import actionrec
from actionrec.files import scratch_folder
from actionrec.media.source import Source
from actionrec.people.edges import iou

RATE = 25
SIZE = WIDTH, HEIGHT = 640, 480  # the street's


@dataclass
class Scene:
    pictures: list[np.ndarray]  # RGB
    truth: np.ndarray  # rows of frame from 1, person, x, y, width, height

    def mirrored(self) -> "Scene":
        truth = self.truth.copy()
        truth[:, 2] = self.pictures[0].shape[1] - truth[:, 2] - truth[:, 4]
        return Scene([picture[:, ::-1] for picture in self.pictures], truth)

    def played(self, order) -> "Scene":
        """The frames with those indices."""
        rows = [
            [new, *row[1:]] for new, old in enumerate(order, 1) for row in self.truth if row[0] == old + 1
        ]
        return Scene([self.pictures[index] for index in order], np.array(rows))

    def panned(self, reach: int = 60) -> "Scene":
        """As if the camera swung from side to side."""
        shifts = np.rint(reach * np.sin(np.arange(len(self.pictures)) / 12))
        truth = self.truth.copy()
        truth[:, 2] += shifts[truth[:, 0].astype(int) - 1]
        moved = [
            cv2.warpAffine(picture, np.array([[1, 0, shift], [0, 1, 0]]), picture.shape[1::-1])
            for picture, shift in zip(self.pictures, shifts, strict=True)
        ]
        return Scene(moved, truth[np.abs(truth[:, 2] + truth[:, 4] / 2 - WIDTH / 2) < WIDTH / 2])

    def save(self, path: Path) -> Path:
        writer = cv2.VideoWriter(
            str(path), cv2.VideoWriter.fourcc(*"MJPG"), RATE, self.pictures[0].shape[1::-1]
        )
        for picture in self.pictures:
            writer.write(cv2.cvtColor(np.ascontiguousarray(picture), cv2.COLOR_RGB2BGR))
        writer.release()
        return path


def pictures(path: Path) -> list[np.ndarray]:
    with Source(path) as source:
        return [picture.copy() for _, picture in source.pictures()]


def street() -> Scene:
    truth = np.loadtxt(folder("street") / "stadtmitte.txt", delimiter=",")[:, :6]
    return Scene(pictures(folder("street") / "stadtmitte.avi"), truth)


def crossing(seed: int, walkers: int = 7, frames: int = 90) -> Scene:
    """Weizmann's walkers, cut out and enlarged, crossing each other at several depths on a square."""
    random = np.random.default_rng(seed)
    backdrop = cv2.resize(pictures(folder("street") / "stadtmitte.avi")[0][350:], SIZE)
    scene, rows = [backdrop.copy() for _ in range(frames)], []
    clips = random.permutation(sorted((folder("weizmann") / "walk").iterdir()))[:walkers]
    for person, (clip, height) in enumerate(
        zip(clips, np.sort(random.uniform(170, 310, walkers)), strict=True)
    ):
        figures = list(_figures(pictures(clip)))
        x, _, width, tall = np.array([box for box, _ in figures]).T
        scale, way = height / np.median(tall), (-1) ** person
        middles = (x + width / 2) * scale
        stride = middles[-1] - middles[0]
        start = WIDTH / 2 - way * (abs(stride) / len(figures) * frames / 2 + random.uniform(-220, 220))
        for frame, picture in enumerate(scene):
            laps, index = divmod(frame, len(figures) - 1)
            figure = cv2.resize(figures[index][1], None, fx=scale, fy=scale)[:, :: int(way * np.sign(stride))]
            down, across = figure.shape[:2]
            left = start + way * abs(laps * stride + middles[index] - middles[0]) - across / 2
            top = 190 + 0.8 * height - down
            placed = cv2.warpAffine(np.ascontiguousarray(figure), np.array([[1, 0, left], [0, 1, top]]), SIZE)
            alpha = placed[..., 3] / np.float32(255)
            picture[:] = cv2.blendLinear(placed[..., :3].copy(), picture, alpha, 1 - alpha)
            if 0 < left + across / 2 < WIDTH:
                rows.append([frame + 1, person + 1, left, top, across, down])
    return Scene(scene, np.array(rows))


def _figures(clip: list[np.ndarray]) -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
    """The box and the RGBA cut-out of the one who moves, while they are wholly in the picture."""
    background = np.median(clip[::3], axis=0).astype(np.uint8)
    for picture in clip:
        mask = (cv2.absdiff(picture, background).max(axis=2) > 22).astype(np.uint8)
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 3), np.uint8))
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
        largest = np.r_[0, stats[1:, 4]].argmax()
        x, y, width, height = box = tuple(stats[largest, :4])
        if height > len(mask) / 3 and x > 1 and x + width < mask.shape[1] - 1:
            yield (
                box,
                np.dstack([picture, (labels == largest) * np.uint8(255)])[y : y + height, x : x + width],
            )


def tracked(path: Path, scratch: Path) -> np.ndarray:
    actionrec.predict(path, tracks=scratch / "tracks.txt")
    return np.loadtxt(scratch / "tracks.txt", delimiter=",")[:, :6]


def idf1(truth: np.ndarray, found: np.ndarray) -> float:
    """Ristani and others, 2016: the F1 score of boxes, once each person is given their one best track."""
    shared = np.zeros((int(truth[:, 1].max()) + 1, int(found[:, 1].max()) + 1))
    for frame in np.unique(truth[:, 0]):
        here = [rows[rows[:, 0] == frame] for rows in (truth, found)]
        edges = (np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]]) for rows in here)
        shared[np.ix_(*(rows[:, 1].astype(int) for rows in here))] += iou(*edges) >= 0.5
    return -2 * lap.lapjv(-shared, extend_cost=True)[0] / (len(truth) + len(found))


def scenes() -> Iterator[tuple[str, Scene]]:
    whole = street()
    count = len(whole.pictures)
    yield "street", whole
    yield "mirrored", whole.mirrored()
    yield "reversed", whole.played(range(count)[::-1])
    yield "1.5 times as fast", whole.played(np.arange(0, count, 1.5).astype(int))
    yield "swinging camera", whole.panned()
    for seed in range(8):
        yield f"crossing {seed}", crossing(seed)


def row(name: str, scene: Scene, scratch: Path) -> list[object]:
    path = folder("street") / "stadtmitte.avi" if name == "street" else scene.save(scratch / "scene.avi")
    started = time.process_time()
    found = tracked(path, scratch)
    pace = (time.process_time() - started) * RATE / len(scene.pictures)
    return [
        name,
        f"{idf1(scene.truth, found):.3f}",
        *(len(set(r[:, 1])) for r in (scene.truth, found)),
        f"{pace:.2f}",
    ]


def tracking() -> None:
    with scratch_folder() as scratch:
        header = ["Scene", "IDF1", "People", "Tracks", "CPU seconds a second"]
        print_table("Following everyone", header, (row(*each, scratch) for each in scenes()))
