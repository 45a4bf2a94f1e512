"""Local workers and clusters: a file fails alone, and a broken cluster is one clear message."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from chores import Chore
from distributed import LocalCluster
from support import COMMAND, MOTION, extract

import actionrec
from actionrec.errors import ActionrecError
from actionrec.features import cluster, extraction
from actionrec.features.parallel import run_all
from actionrec.recognizer import prediction

LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "silence_logs": 50,
    "threads_per_worker": 1,
}


def do(items, **options):
    return list(run_all(Chore(), items, lambda item, cause: f"{item}: {cause}", **options))


@pytest.fixture(scope="module")
def one_worker():
    with LocalCluster(n_workers=1, **LOOPBACK) as local:
        yield local.scheduler_address


@pytest.fixture(params=["one job", "two jobs", "cluster"])
def workers(request):
    if request.param == "cluster":
        return {"scheduler": request.getfixturevalue("one_worker")}
    return {"jobs": 1 if request.param == "one job" else 2}


def test_work_goes_once_to_each_worker_and_comes_back_in_order(workers):
    *results, threads = do([*range(30), "threads"], **workers)
    assert [(item, arrivals) for item, arrivals, _ in results] == [(item, 1) for item in range(30)]
    assert os.getpid() not in {process for *_, process in results}
    assert threads == {1}


def test_an_expected_failure_in_a_worker_arrives_as_itself(workers):
    with pytest.raises(ActionrecError, match=r"^the weights are missing$"):
        do([1, "refuse", 2], **workers)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_killed_worker_fails_only_its_own_item(jobs):
    items = [0, "die", 2, "die", "die", 5]
    for item, result in zip(items, do(items, jobs=jobs), strict=True):
        assert result.startswith("die: its worker was killed") if item == "die" else result[0] == item
    assert do(["die"], jobs=jobs, isolated=True)[0].startswith("die: its worker was killed")


@pytest.mark.parametrize(
    "exhaust",
    [
        lambda *_, **__: np.empty(2**60, np.uint8),
        lambda *_, **__: cv2.resize(np.zeros((2, 2)), (2**29, 2**29)),
    ],
    ids=["numpy", "opencv"],
)
def test_running_out_of_memory_is_the_error_of_the_file(clips, model, monkeypatch, caplog, exhaust):
    for module in (extraction, prediction):
        monkeypatch.setattr(module, "KeyFrames", exhaust)
    monkeypatch.setattr(extraction.log, "handlers", [caplog.handler])
    video = clips / "boxing/figure1.mp4"
    assert actionrec.predict(video, model)[0].error.startswith("out of memory")
    Path("list.csv").write_text(f"path,label\n{video},boxing\n")
    with pytest.raises(ActionrecError, match="no clip could be read"):
        extract("list.csv")
    assert f"{video}: out of memory" in caplog.text


def test_a_script_needs_no_main_guard(clips):
    call = f"actionrec.extract({str(clips / 'boxing')!r}, features='motion', jobs=2)"
    Path("script.py").write_text(f"import actionrec\nprint(len({call}.clips))")
    result = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout, result.stderr) == (0, "4\n", "")


def test_an_item_that_kills_a_clusters_workers_fails_alone():
    with LocalCluster(n_workers=1, **LOOPBACK) as local:
        local.scheduler.allowed_failures = 1
        first, lost, *rest = do([0, "die", 2, 3, 4], scheduler=local.scheduler_address)
    assert lost.startswith("die: each worker that tried it died")
    assert [result[0] for result in (first, *rest)] == [0, 2, 3, 4]


def test_workers_of_another_version_are_refused(one_worker, monkeypatch):
    monkeypatch.setattr(cluster, "__version__", "99")
    with pytest.raises(ActionrecError, match=f"has actionrec {actionrec.__version__}, but this is 99"):
        do([1, 2], scheduler=one_worker)


def test_losing_every_worker_is_told(monkeypatch):
    monkeypatch.setattr(cluster, "NO_WORKER_SECONDS", 1)
    with LocalCluster(n_workers=0, **LOOPBACK) as empty, pytest.raises(ActionrecError, match="no worker"):
        do([1, 2], scheduler=empty.scheduler_address)


def test_losing_the_scheduler_is_one_line_and_the_run_resumes(clips):
    options = LOOPBACK | {"n_workers": 1, "processes": False, "protocol": "tcp"}
    code = f"import distributed; c = distributed.LocalCluster(**{options})"
    host = [sys.executable, "-c", f"{code}; print(c.scheduler_address, flush=True); input()"]
    with subprocess.Popen(host, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as scheduler:
        address = scheduler.stdout.readline().strip()
        command = [*COMMAND, "extract", *MOTION, clips, "-v", "--scheduler", address]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            first = process.stderr.readline()
            scheduler.send_signal(signal.SIGKILL)
            rest = [line for line in process.stderr if not line.endswith("done\n")]
    assert first.endswith("done\n")
    assert (process.returncode, len(rest)) == (1, 1), "".join(rest)
    assert rest[0].startswith(f"error: lost the Dask scheduler at {address}")
    assert "reusing" in subprocess.run(command[:-2], capture_output=True, text=True).stderr
