"""Large inputs made from the real clips. They repeat those clips, so they measure speed only."""

import itertools
import shutil
from pathlib import Path

import av
import cv2
import numpy as np
from real_sets import folder

from actionrec.datasets import kth
from actionrec.media.source import Source
from actionrec.media.writer import write_video


def kth_five_times(target: Path) -> None:
    for number in range(5):
        shutil.copytree(folder("kth"), target / str(number), copy_function=shutil.copyfile)
        for made in [target / str(number), *(target / str(number)).iterdir()]:
            made.chmod(0o755)


def kth_sized(target: Path, times: int = 1) -> None:
    """599 videos of 25 people. A few bytes after the end make each a different file."""
    sources = {
        action: itertools.cycle(sorted((folder("kth") / action).glob("*.avi"))) for action in kth.ACTIONS
    }
    for number, name in itertools.product(range(times), sorted(kth.VIDEOS)):
        path = target / str(number) / f"{name}.avi"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(next(sources[name.split("_")[1]]).read_bytes() + f"{number}{name}".encode())


def short_clips(target: Path) -> None:
    _link(itertools.islice(itertools.cycle(sorted(folder("weizmann").glob("*/*"))), 1000), target)


def images(target: Path) -> None:
    originals = target.with_name("frames")
    originals.mkdir()
    for number, rgb in enumerate(itertools.islice(_pictures(folder("weizmann")), 0, None, 6)):
        cv2.imwrite(str(originals / f"{number}.jpg"), rgb[..., ::-1])
    _link(itertools.islice(itertools.cycle(sorted(originals.iterdir())), 10_000), target)


def full_hd(target: Path) -> None:
    """A minute at 30 frames a second, with a little sensor noise."""
    random = np.random.default_rng(0)
    noise = [random.integers(0, 4, (1080, 1920, 3), np.uint8) for _ in range(7)]
    frames = (
        cv2.add(cv2.resize(rgb, (1920, 1080)), noise[i % 7]) for i, rgb in enumerate(_pictures(folder("utd")))
    )
    write_video(target, ((i / 30, rgb) for i, rgb in enumerate(itertools.islice(frames, 1800))), rate=30)


def two_hours(target: Path) -> None:
    """One KTH video's packets over and over."""
    with (
        av.open(folder("kth") / "boxing/person01_boxing_d1_uncomp.avi") as source,
        av.open(target, "w") as output,
    ):
        stream = output.add_stream_from_template(source.streams.video[0])
        packets = [(bytes(p), p.is_keyframe, p.time_base) for p in source.demux(video=0) if p.size]
        for number, (data, is_key, tick) in zip(range(2 * 3600 * 25), itertools.cycle(packets)):
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, tick, is_key
            packet.pts = packet.dts = number
            output.mux(packet)


def _pictures(clips: Path):
    for path in sorted(clips.glob("*/*")):
        with Source(path) as source:
            yield from (rgb for _, rgb in source.pictures())


def _link(sources, target: Path) -> None:
    for number, source in enumerate(sources):
        path = target / "ab"[number % 2] / f"{number}{source.suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(source.absolute())
