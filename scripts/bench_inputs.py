"""Large inputs made from the real clips. They repeat those clips, so they measure speed only."""

import itertools
import shutil
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
from real_sets import folder, save, table

import actionrec
from actionrec.datasets.clip import Clip
from actionrec.media.source import Source


def kth_five_times(target: Path) -> None:
    for number in range(5):
        shutil.copytree(folder("kth"), target / str(number), copy_function=shutil.copyfile)
        for made in [target / str(number), *(target / str(number)).iterdir()]:
            made.chmod(0o755)


def one_video(target: Path) -> None:
    (target / "walking").mkdir(parents=True)
    shutil.copyfile(folder("kth") / "walking/person01_walking_d1_uncomp.avi", target / "walking/video.avi")


def mix(target: Path) -> None:
    """Every third clip of UCF101, all of KTH, and eight phone-sized clips of ten seconds."""
    for path in [*sorted(folder("ucf").glob("*/*"))[2::3], *folder("kth").glob("*/*")]:
        (target / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target / path.parent.name / path.name)
    (target / "phone").mkdir()
    pictures = _pictures(sorted(folder("home").glob("*.mp4")), (1920, 1080))
    for number in range(8):
        save(target / f"phone/{number}.mp4", itertools.islice(pictures, 300), 30)


def full_hd(target: Path, seconds: int) -> None:
    """A minute at 30 frames a second, over and over."""
    pictures = _pictures(sorted(folder("home").glob("*.mp4")), (1920, 1080))
    _repeat(save(target.with_name("minute.mp4"), itertools.islice(pictures, 1800), 30), target, seconds)


def webcam(target: Path) -> None:
    with av.open(target, "w") as output:
        stream = output.add_stream("rawvideo", 30, width=640, height=480, pix_fmt="yuv420p")
        for rgb in itertools.islice(_pictures(sorted(folder("home").glob("*.mp4")), (640, 480)), 1800):
            output.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))


def looped(target: Path, minutes: int) -> None:
    _repeat(folder("kth") / "boxing/person01_boxing_d1_uncomp.avi", target, 60 * minutes)


def many_classes(target: Path) -> None:
    """HMDB51's rows under 100 labels, each with its own tilt so that the classes differ."""
    whole, random = table("hmdb"), np.random.default_rng(0)
    sources, clips = itertools.cycle([entry for entry in whole.clips if len(entry.found)]), []
    for label in range(100):
        tilts = {
            name: random.normal(0, 0.01, whole.clips[0].rows[name].shape[1:]) for name in ("joints", "scene")
        }
        for number, entry in enumerate(itertools.islice(sources, 100)):
            rows, name = entry.rows[:12].copy(), f"{label}/{number}"
            for column, tilt in tilts.items():
                rows[column] += tilt
            clips.append(
                replace(entry, clip=Clip(name, str(label), str(number % 20)), rows=rows, content=name)
            )
    actionrec.save_features(replace(whole, clips=clips), target)


def _repeat(path: Path, target: Path, seconds: int) -> None:
    """One video's packets over and over."""
    with av.open(path) as source, av.open(target, "w") as output:
        video = source.streams.video[0]
        stream = output.add_stream_from_template(video)
        packets = [
            (bytes(p), p.is_keyframe, p.dts, p.dts if p.pts is None else p.pts)
            for p in source.demux(video)
            if p.size
        ]
        frames = round(seconds * video.guessed_rate)
        span = round(len(packets) / video.guessed_rate / video.time_base)
        for number, (data, is_key, *stamps) in zip(range(frames), itertools.cycle(packets)):
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, video.time_base, is_key
            packet.dts, packet.pts = (stamp + number // len(packets) * span for stamp in stamps)
            output.mux(packet)


def _pictures(paths, size):
    """With a little sensor noise, without which enlarged pictures would decode too quickly."""
    noise = itertools.cycle(np.random.default_rng(0).integers(0, 4, (7, size[1], size[0], 3), np.uint8))
    for path in paths:
        with Source(path) as source:
            yield from (cv2.add(cv2.resize(rgb, size), next(noise)) for _, rgb in source.pictures())
