"""Every speed and memory figure in the docs, from whole processes. Name sections to run only those."""

import compileall
import contextlib
import os
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import bench_inputs
import psutil
from bench_classifiers import classifiers
from real_sets import BUILD, SHARED, folder, print_table, table

import actionrec

HEADER = ["Work", "Time", "Cores busy", "Peak memory", "Beside", "Faster by"]
ACTIONREC = str(Path(sys.executable).with_name("actionrec"))
DECODE = """
import sys, numpy, cv2, av
with av.open(sys.argv[1]) as container:
    container.streams.video[0].thread_type = sys.argv[2]
    for _ in container.decode(video=0): pass
"""


@dataclass
class Cost:
    seconds: float
    cores: float
    megabytes: float  # the peak of the resident memory of all its processes together

    def __str__(self) -> str:
        return f"{self.seconds:.{3 if self.seconds < 1 else 1}f} s"


def once(command) -> Cost:
    Path("out.npz").unlink(missing_ok=True)  # or `extract` would reuse it
    peak, done = 0, threading.Event()
    before, started = psutil.Process().cpu_times(), time.perf_counter()
    process = psutil.Popen(
        [str(part) for part in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.25):
            with contextlib.suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
                )

    threading.Thread(target=watch, daemon=True).start()
    if process.wait():
        raise SystemExit(f"failed: {command}")
    seconds, after = time.perf_counter() - started, psutil.Process().cpu_times()
    done.set()
    busy = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(seconds, busy / seconds, peak / 1e6)


def race(*commands, repeats: int = 3) -> list[Cost]:
    """Median costs. The commands take turns, so that a change in the machine's mood hits them alike."""
    rounds = [[once(command) for command in commands] for _ in range(repeats)]
    return [
        Cost(median(c.seconds for c in own), median(c.cores for c in own), max(c.megabytes for c in own))
        for own in zip(*rounds, strict=True)
    ]


def cli(*arguments):
    return [ACTIONREC, "-q", *arguments]


def extract(*arguments):
    return cli("extract", *arguments, "-o", "out.npz")


def python(code, *arguments):
    return [sys.executable, "-c", code, *arguments]


def api(call):
    return python(f"import actionrec, logging; logging.disable(30); actionrec.{call}")


def yardstick(name, *arguments):
    """The learned peers need environments of their own: POSE_FOREST and DINO_PROBE name their Pythons."""
    return [os.environ.get(name.upper(), sys.executable), SHARED / "yardsticks" / f"{name}.py", *arguments]


def made(make, name, *arguments) -> Path:
    if not Path(name).exists():
        make(Path(name), *arguments)
    return Path(name)


def in_float32(command):
    return ["env", "ACTIONREC_FLOAT32=1", *command]


def against(theirs, ours: dict, repeats: int = 3):
    """A row for each of our commands: its cost, and how many times faster it is than theirs."""
    peer, *costs = race(theirs, *ours.values(), repeats=repeats)
    for name, cost in zip(ours, costs, strict=True):
        yield [
            name,
            cost,
            f"{cost.cores:.1f}",
            f"{cost.megabytes:.0f} MB",
            peer,
            f"{peer.seconds / cost.seconds:.2f}×",
        ]


def networked(name, command, call):
    return {name: command, f"{name}, API": api(call), f"{name}, float32": in_float32(command)}


def extraction() -> None:
    def rows():
        mix, photos = made(bench_inputs.mix, "mix"), folder("stanford")
        ours = networked("default, mix", extract(mix), "extract('mix')")
        ours |= networked("body, mix", extract(mix, "--features", "body"), "extract('mix', features='body')")
        yield from against(yardstick("pose_forest", mix), ours, 1)
        call = f"extract({str(photos)!r}, features='scene')"
        ours = networked("scene, Stanford", extract(photos, "--features", "scene"), call)
        yield from against(yardstick("dino_probe", photos), ours)
        five = made(bench_inputs.kth_five_times, "kth5")
        ours = {f"{chosen}, KTH × 5": extract(five, "--features", chosen) for chosen in ("paper", "motion")}
        ours["decode_floor.py"] = yardstick("decode_floor", five)
        yield from against(yardstick("plain_script", five, "plain.npz"), ours)

    print_table("extract, beside pose_forest.py, dino_probe.py and plain_script.py", HEADER, rows())


def prediction() -> None:
    def rows():
        video = made(bench_inputs.one_video, "one") / "walking/video.avi"
        ours = networked("one KTH video", cli("predict", video), f"predict({str(video)!r})")
        yield from against(yardstick("pose_forest", "one"), ours, 5)
        large = made(bench_inputs.full_hd, "1080p.mp4", 600)
        ours = {"10 minutes of 1080p": cli("predict", large, "--segments")}
        ours["the same, float32"] = in_float32(cli("predict", large, "--segments"))
        yield from against(python(DECODE, large, "AUTO"), ours, 1)
        yield from against(python("import click"), {"`--help`": [ACTIONREC, "--help"]}, 21)

    print_table("predict, beside pose_forest.py, decoding on all cores, and importing click", HEADER, rows())


def streams() -> None:
    def rows():
        street = cli("predict", folder("street") / "stadtmitte.avi", "--everyone")
        yield alone("`--everyone`, 7.2 s of street", street, 3)
        yield alone("the same, float32", in_float32(street), 3)
        stream = made(bench_inputs.webcam, "webcam.nut")
        live = ["sh", "-c", f"taskset -c 0 {ACTIONREC} -q predict - --live < {stream}"]
        yield alone("`--live`, 60 s of raw 640 × 480 at 30 a second, on one core", live)
        yield alone("the same, float32", in_float32(live))

    print_table("Against the clock", ["Work", "Time", "Peak memory"], rows())


def alone(name, command, repeats: int = 1):
    (cost,) = race(command, repeats=repeats)
    return [name, cost, f"{cost.megabytes:.0f} MB" if cost.megabytes else "–"]


def training() -> None:
    def rows():
        actionrec.save_features(table("hmdb"), "hmdb.npz")
        actionrec.save_features(table("ucf"), "ucf.npz")
        yield alone("`train`, HMDB51's 140 clips", cli("train", "hmdb.npz", "-o", "m.joblib"), 3)
        yield alone(
            "the same, `--model spode`", cli("train", "hmdb.npz", "--model", "spode", "-o", "m.joblib")
        )
        yield alone("`train`, UCF101's 12 classes", cli("train", "ucf.npz", "-o", "m.joblib"))
        yield ["its model", "", f"{Path('m.joblib').stat().st_size / 1e6:.1f} MB on disk"]
        yield alone(
            "`train`, 100 classes of 100 clips",
            cli("train", made(bench_inputs.many_classes, "many.npz"), "-o", "m.joblib"),
        )

    print_table("train", ["Work", "Time", "Peak memory"], rows())


def hours() -> None:
    short, long = (made(bench_inputs.looped, f"{minutes}.avi", minutes) for minutes in (10, 120))
    rows = (
        alone(f"`predict --segments`, {path.stem} minutes", cli("predict", "--segments", path))
        for path in (short, long)
    )
    print_table("Long recordings at 160 × 120", ["Work", "Time", "Peak memory"], rows)


def others() -> None:
    def rows():
        video = folder("kth") / "walking/person01_walking_d1_uncomp.avi"
        once(cli("extract", folder("kth"), "-o", "kth.npz"))
        yield alone("`train`, 23 KTH videos", cli("train", "kth.npz", "-o", "kth.joblib"))
        yield alone("`evaluate --report`, the same", cli("evaluate", "kth.npz", "--report", "report.html"))
        yield alone("`info`", cli("info"))
        yield alone("`explain`, one KTH video", cli("explain", video))
        yield alone("`explain -o`", cli("explain", video, "-o", "why.png"))
        yield alone("`inspect`", cli("inspect", video))
        yield alone("`predict --annotate`", cli("predict", video, "--annotate", "out.mp4"))
        yield alone("`demo`", cli("demo"))

    print_table("The other commands", ["Work", "Time", "Peak memory"], rows())


SECTIONS = [extraction, prediction, streams, training, hours, others, classifiers]

if __name__ == "__main__":
    named = [section for section in SECTIONS if section.__name__ in sys.argv]
    compileall.compile_dir(Path(__file__).parents[1] / "actionrec", quiet=1)  # as installing does
    (BUILD / "bench").mkdir(parents=True, exist_ok=True)  # the large inputs are made once
    with contextlib.chdir(BUILD / "bench"):
        for section in named or SECTIONS:
            section()
