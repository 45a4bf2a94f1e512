"""Every speed and memory figure in the docs, from whole processes. Name sections to run only those."""

import compileall
import contextlib
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import bench_inputs
import psutil
from bench_classifiers import classifiers
from real_sets import SHARED, folder, print_table

ACTIONREC = str(Path(sys.executable).with_name("actionrec"))
DECODE = """
import sys, numpy, cv2, av
with av.open(sys.argv[1]) as container:
    container.streams.video[0].thread_type = sys.argv[2]
    for _ in container.decode(video=0): pass
"""
FLOW_FEATURES = """
import sys, pathlib
sys.path.insert(0, sys.argv[1])
from flow_words import flows
for path in pathlib.Path(sys.argv[2]).rglob("person*"): flows(path)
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
    process = psutil.Popen([str(part) for part in command], stdout=subprocess.DEVNULL)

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
    return [sys.executable, SHARED / "yardsticks" / f"{name}.py", *arguments]


def made(make, name, *arguments) -> Path:
    if not Path(name).exists():
        make(Path(name), *arguments)
    return Path(name)


def extraction() -> None:
    def row(name, clips):
        plain, *others = race(
            yardstick("plain_script", clips, "plain.npz"),
            yardstick("decode_floor", clips),
            extract(clips, "--features", "paper"),
            extract(clips),
            api(f"extract({str(clips)!r})"),
        )
        defaults.append(others[2])
        return [name, plain, *(f"{cost}, {plain.seconds / cost.seconds:.1f}×" for cost in others)]

    defaults, five = [], made(bench_inputs.kth_five_times, "kth5")
    header = ["Clips", "plain_script.py", "decode_floor.py", "`--features paper`", "default", "default, API"]
    inputs = {"KTH × 5": five, "UTD-MHAD": folder("utd"), "Weizmann": folder("weizmann")}
    print_table(
        "extract, and how many times faster than plain_script.py", header, map(row, inputs, inputs.values())
    )
    flow = once(python(FLOW_FEATURES, SHARED / "yardsticks", five))
    ratio = flow.seconds / defaults[0].seconds
    print(f"\nflow_words.py's features on KTH × 5: {flow}, {ratio:.0f}× our default's time")


def versus(name, ours, beside, theirs, repeats=3):
    mine, other = race(ours, theirs, repeats=repeats)
    return [name, mine, f"{mine.cores:.1f}", beside, other, f"{mine.seconds / other.seconds:.2f}×"]


def prediction() -> None:
    def rows():
        video = folder("kth") / "walking/person01_walking_d1_uncomp.avi"
        yield versus("`--help`", [ACTIONREC, "--help"], "`import click`", python("import click"), 21)
        floor = "importing numpy, cv2 and av, and decoding", python(DECODE, video, "NONE")
        yield versus("`predict`, one KTH video", cli("predict", video), *floor, 15)
        yield versus("the same, API", api(f"predict({str(video)!r})"), *floor, 15)
        published = made(paper_model, "paper.joblib")
        yield versus("the same, paper model", cli("predict", video, "-m", published), *floor, 15)
        large = made(bench_inputs.full_hd, "1080p.mp4")
        yield versus(
            "`predict`, 60 s of 1080p",
            cli("predict", large),
            "decoding on all cores",
            python(DECODE, large, "AUTO"),
        )
        for name, many in (
            ("1,000 clips", made(bench_inputs.short_clips, "clips")),
            ("10,000 images", made(bench_inputs.images, "images")),
        ):
            yield versus(f"`predict`, {name}", cli("predict", many), "extracting them", extract(many))

    print_table("predict", ["Work", "Time", "Cores busy", "Beside", "Time", "Ratio"], rows())


def paper_model(path: Path) -> None:
    once(cli("extract", folder("kth"), "--features", "paper", "-o", "paper.npz"))
    once(cli("train", "paper.npz", "--model", "spode", "-o", path))


def alone(name, command):
    cost = once(command)
    return [name, cost, f"{cost.megabytes:.0f} MB" if cost.megabytes else "–"]


def scale() -> None:
    def rows():
        clips = made(bench_inputs.kth_sized, "599")
        yield alone("`extract`, 599 videos", cli("extract", clips, "-o", "599.npz"))
        yield alone("`extract` again, nothing changed", cli("extract", clips, "-o", "599.npz"))
        yield alone("`train`", cli("train", "599.npz", "-o", "599.joblib"))
        yield alone("`train`, API", api("train('599.npz')"))
        yield alone("`evaluate --model all`", cli("evaluate", "599.npz", "--model", "all"))
        yield alone(
            "`predict --segments`, two hours",
            cli("predict", "--segments", made(bench_inputs.two_hours, "2h.avi")),
        )

    print_table("At the size of all KTH", ["Work", "Time", "Peak memory"], rows())


def tenfold() -> None:
    def rows():
        yield alone(
            "`extract`, 5,990 videos",
            cli("extract", made(bench_inputs.kth_sized, "5990", 10), "-o", "5990.npz"),
        )
        yield alone("`train` on them", cli("train", "5990.npz", "-o", "5990.joblib"))

    print_table("Ten times that", ["Work", "Time", "Peak memory"], rows())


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


SECTIONS = [extraction, prediction, scale, others, classifiers]

if __name__ == "__main__":
    named = [section for section in [*SECTIONS, tenfold] if section.__name__ in sys.argv]
    compileall.compile_dir(Path(__file__).parents[1] / "actionrec", quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for section in named or SECTIONS:
            section()
