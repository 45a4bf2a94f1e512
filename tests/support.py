"""Making videos, and running the command line."""

import csv
import io
import json
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import numpy as np
from click.testing import CliRunner
from shadow import Shadow

import actionrec
from actionrec.cli.main import cli
from actionrec.features.rows import row_type

ROOT = Path(__file__).resolve().parents[1]
REAL = ROOT.parent / "shared" / "data"
V1 = ROOT / "tests/fixtures/v1"
COMMAND = [sys.executable, "-m", "actionrec"]
# Most tests use motion features, which are quick and need no network.
MOTION = ("--features", "motion")
extract = partial(actionrec.extract, features="motion")


def run(*arguments):
    """In this process, which is quick. An unexpected exception fails the test."""
    return CliRunner().invoke(cli, [str(argument) for argument in arguments], catch_exceptions=False)


def spawn(*arguments, **options):
    """As a real process, so that whatever C libraries print is seen too."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, timeout=120, **options)


def watched(*commands):
    """Run them in one fresh process. Returns their output, the hosts reached for, and the modules loaded."""
    done = subprocess.run(
        [sys.executable, ROOT / "tests/watcher.py", *commands], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    *output, facts = done.stdout.splitlines()
    reached, modules = json.loads(facts)
    return "\n".join(output), reached, set(modules)


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def perform(action, seconds=2.4, rate=25, size=(160, 120), person=7, times=None):
    """Gray frames of a figure that no fixture trains on."""
    performer = Shadow(person, size)
    return [performer.frame(action, time) for time in times or np.arange(round(seconds * rate)) / rate]


def encode(path, frames, codec="mpeg4", pixels="yuv420p", rate=25, times=None, prepare=None, **options):
    """`prepare(container)` may add other streams first; `options` set attributes of the codec."""
    with Path(path).open("wb") as file, av.open(file, "w", format=options.pop("format", None)) as container:
        finish = prepare and prepare(container)
        stream = container.add_stream(codec, rate, options.pop("tuning", {}))
        context = stream.codec_context
        context.height, context.width = frames[0].shape[:2]
        context.pix_fmt, context.bit_rate = pixels, 2 * context.height * context.width * rate
        tick = Fraction(1, 1000 if times else rate)
        context.time_base = tick
        for name, value in options.items():
            setattr(context, name, value)
        full = options.get("color_range") == 2 or not pixels.startswith("yuv") or pixels.startswith("yuvj")
        for number, picture in enumerate(frames):
            rgb = picture if picture.ndim == 3 else np.dstack([picture] * 3)
            frame = av.VideoFrame.from_ndarray(rgb, format="rgb24")
            frame = frame.reformat(format=pixels, dst_color_range=2 if full else 1)
            frame.pts, frame.time_base = round(times[number] * 1000) if times else number, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if finish:
            finish()
    return Path(path)


def silence(container, seconds=4):
    """Add an audio stream, and return the function that fills it."""
    stream = container.add_stream("aac", 8000)

    def fill():
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * seconds), np.float32), "fltp", "mono")
        frame.sample_rate, frame.pts = 8000, 0
        container.mux(stream.encode(frame) + stream.encode())

    return fill


def frames_of(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def rows_in(output):
    return list(csv.DictReader(io.StringIO(output)))


def as_features(table, features):
    """A table of full features, as it would be under a choice that measures less."""
    settings = replace(table.settings, features=features)
    kind, clips = row_type(settings), []
    for entry in table.clips:
        rows = np.zeros(len(entry.rows), kind)
        for name in kind.names:
            if rows[name].size:
                rows[name] = entry.rows[name]
        clips.append(replace(entry, rows=rows))
    return replace(table, settings=settings, clips=clips)


def with_clips(table, change):
    """The table with each clip replaced by `change(clip)`, or dropped where that is None."""
    changed = [(entry, change(entry.clip)) for entry in table.clips]
    return replace(table, clips=[replace(entry, clip=clip) for entry, clip in changed if clip])
