"""Nothing is lost when a run is stopped, repeated, starved or spread over machines."""

import itertools
import logging
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster
from shadow import Shadow
from support import COMMAND, MOTION, encode, extract, perform, records, run, spawn

import actionrec
from actionrec.features import extraction, stamps


@pytest.fixture
def decoded(caplog):
    """The names of the files that extraction finishes."""
    names, handler = [], logging.Handler()
    handler.emit = lambda record: record.msg == "%s: done" and names.append(Path(record.args[0]).name)
    caplog.set_level(logging.DEBUG, extraction.log.name)
    extraction.log.addHandler(handler)
    yield names
    extraction.log.removeHandler(handler)


@pytest.fixture
def many(clips):
    for number, clip in itertools.product(range(6), clips.glob("*/*")):
        Path("many", clip.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(clip, f"many/{clip.parent.name}/{number}{clip.name}")
    return "many"


def test_results_are_identical_for_any_number_of_jobs(clips, model):
    for jobs in (1, 3):
        extract(clips, f"{jobs}.npz", jobs=jobs)
    assert Path("1.npz").read_bytes() == Path("3.npz").read_bytes()
    assert actionrec.predict(clips, model, jobs=1) == actionrec.predict(clips, model, jobs=3)


def test_a_second_run_does_only_new_or_changed_clips(own_clips, decoded, monkeypatch):
    extract("clips/boxing", "f.npz")
    decoded.clear()
    changed = encode("new.mp4", perform("walking")).replace("clips/boxing/figure2.mp4")
    encode("clips/boxing/added.avi", perform("boxing"))
    Path("clips/boxing/figure1.mp4").unlink()
    extract("clips/boxing", "f.npz", jobs=1)
    assert decoded == ["added.avi", changed.name]
    extract("clips/boxing", "fresh.npz")
    assert Path("f.npz").read_bytes() == Path("fresh.npz").read_bytes()
    decoded.clear()
    extract("clips/boxing", "f.npz", step=10, jobs=1)
    monkeypatch.setattr(stamps, "__version__", "99")
    extract("clips/boxing", "f.npz", step=10, jobs=1)
    assert len(decoded) == 8
    assert sorted(path.name for path in Path().iterdir()) == ["clips", "f.npz", "fresh.npz"]


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_stopped_extraction_leaves_no_workers_and_resumes(many, decoded, stop, status):
    Path("f.npz").write_text("earlier output")
    command = [*COMMAND, "extract", *MOTION, many, "-v", "-j", "2", "-o", "f.npz", "--force"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        for _ in range(10):
            assert process.stderr.readline().endswith("done\n")
        workers = psutil.Process(process.pid).children()
        process.send_signal(stop)
        assert process.wait(30) == status
        assert "Traceback" not in process.stderr.read()  # it ends only once the workers have let go of it
    assert len(workers) == 2
    assert Path("f.npz").read_text() == "earlier output"
    assert len(extract(many, "f.npz", force=True).clips) == 120
    assert len(decoded) <= 111
    assert sorted(path.name for path in Path().iterdir()) == ["f.npz", "many"]


@pytest.mark.parametrize("command", ["extract", "train", "annotate"])
def test_a_full_disk_leaves_the_earlier_output_whole(clips, features_file, model_file, command):
    *arguments, output = {
        "extract": ["extract", *MOTION, clips / "boxing", "-o", "out.npz"],
        "train": ["train", features_file, "-o", "out.joblib"],
        "annotate": ["predict", clips / "boxing/figure1.mp4", "-m", model_file, "--annotate", "out.mp4"],
    }[command]
    Path(output).write_text("earlier output")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    result = spawn("-q", *arguments, output, "--force", preexec_fn=limit, text=True)
    blamed = f"{arguments[1]}: " * (command == "annotate")  # a batch goes on after such an input
    assert (result.returncode, result.stderr) == (
        1,
        f"error: {blamed}cannot write {output}: File too large\n",
    )
    assert Path(output).read_text() == "earlier output"
    assert [path.name for path in Path().iterdir()] == [output]


def test_a_closed_pipe_is_silent(clips, model_file):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run(
        [*COMMAND, "predict", "-q", clips, "-m", model_file],
        stdout=writer,
        stderr=subprocess.PIPE,
        timeout=60,
    )
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


def test_an_unwritable_output_is_found_before_the_work(clips, decoded):
    result = run("extract", *MOTION, clips, "-j", "1", "-o", "absent/f.npz")
    assert (result.exit_code, decoded) == (1, [])
    assert "cannot write" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "predict a.mp4 --annotate ./a.mp4",
        "predict a.mp4 --annotate link.mp4",
        "train f -o f",
        "extract list.csv -o list.csv",
        "inspect a.png -o a.png",
        "explain a.png -o a.png",
    ],
)
def test_no_output_overwrites_an_input(features_file, arguments):
    shutil.copy(features_file, "f")
    for name in ("a.mp4", "a.png", "list.csv"):
        Path(name).write_text("mine")
    Path("link.mp4").symlink_to("a.mp4")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "also an input" in run(*arguments.split()).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_bad_file_fails_alone_in_an_extraction(own_clips):
    Path("clips/boxing/bad.avi").touch()
    result = run("extract", *MOTION, "clips")
    assert result.exit_code == 1
    assert "clips/boxing/bad.avi: the file is empty" in result.stderr
    assert len(actionrec.train("features.npz").trained_on) == 20


@pytest.mark.parametrize(("codec", "container"), [("rawvideo", "nut"), ("libx264", "mpegts")])
def test_a_stream_prints_a_segment_before_it_ends(model_file, codec, container):
    frames = perform("boxing", 3) + 400 * [Shadow(7).scene]
    data = encode("stream", frames, codec, format=container).read_bytes()
    command = [*COMMAND, "predict", "-q", "-", "-m", model_file, "--format", "json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(data)
        process.stdin.flush()
        (segment,) = records(process.stdout.readline())
        assert (segment["path"], segment["label"], segment["start"]) == ("-", "boxing", 0)
        process.send_signal(signal.SIGINT)  # while it waits for more
        assert process.wait(30) == 130


@pytest.mark.parametrize("container", ["matroska", "avi"])
def test_a_part_of_a_pipe(model_file, container):
    data = encode("stream", perform("handwaving", 6) + perform("boxing", 4), format=container).read_bytes()
    result = spawn("predict", "-", "-m", model_file, "--start", 7, input=data)
    assert result.stdout.split()[1:4] == [b"7.00", b"10.00", b"boxing"]
    assert b"warning" not in result.stderr


def test_a_cluster_gives_the_local_results_and_survives_losing_a_worker(many, model):
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        address, workers = cluster.scheduler_address, list(client.run(os.getpid).values())
        command = [*COMMAND, "extract", *MOTION, many, "-v", "-o", "cluster.npz", "--scheduler", address]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            for _ in range(10):
                assert process.stderr.readline().endswith("done\n")
            os.kill(workers[0], signal.SIGKILL)
            process.stderr.read()
        assert process.returncode == 0
        remote = actionrec.predict("many/boxing", model, scheduler=address)
    extract(many, "local.npz")
    assert Path("cluster.npz").read_bytes() == Path("local.npz").read_bytes()
    assert remote == actionrec.predict("many/boxing", model)


def test_with_networks_a_killed_run_a_full_disk_and_a_cluster_give_the_same_table(demo):
    clips = [demo / "clips/boxing", demo / "clips/walking"]
    actionrec.extract(clips, "local.npz")

    command = [*COMMAND, "extract", *clips, "-v", "-o", "resumed.npz"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        for _ in range(2):
            assert process.stderr.readline().endswith("done\n")
        process.kill()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    starved = spawn("extract", *clips, "-o", "resumed.npz", preexec_fn=limit, text=True)
    assert (starved.returncode, "reusing" in starved.stderr, "too large" in starved.stderr) == (1, True, True)
    actionrec.extract(clips, "resumed.npz")

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        # The caller has no weights, and may fetch none.
        nowhere = os.environ | {"ACTIONREC_WEIGHTS": "nowhere"}
        remote = spawn(
            "extract", *clips, "-o", "cluster.npz", "--scheduler", cluster.scheduler_address, env=nowhere
        )
    assert remote.returncode == 0
    assert len({Path(f"{name}.npz").read_bytes() for name in ("local", "resumed", "cluster")}) == 1
