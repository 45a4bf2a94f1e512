"""Fetching and keeping the pretrained weights. The sites are on loopback; pip's index is a folder."""

import hashlib
import shutil
import subprocess
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support import COMMAND, run, spawn, watched

import actionrec
from actionrec import fetching
from actionrec.errors import WeightsError
from actionrec.networks import weights

POSE_FILES = (weights.POSE_DETECTOR, weights.POSE)
INSTALLED = {wanted.name: wanted.path for wanted in weights.ALL}


@pytest.fixture
def site(offline, monkeypatch):
    """Serves `files` by address. `faults` says what it does to the next requests instead."""
    site = SimpleNamespace(files={}, faults=[], asked=[], stalled=threading.Event(), over=threading.Event())

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked.append(self.path[1:])
            if (data := site.files.get(self.path[1:])) is None:
                self.send_error(404)
                return
            fault = site.faults.pop(0) if site.faults else None
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % len(data))
            self.wfile.write(data[: len(data) // 2] if fault else data)
            if fault == "stall":
                site.stalled.set()
                site.over.wait()

        def log_message(self, *arguments):
            pass

    monkeypatch.setattr(fetching, "sleep", lambda seconds: None)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        for variable, folder in (("ACTIONREC_STORE", "store"), ("HF_ENDPOINT", "hub/")):
            monkeypatch.setenv(variable, f"http://127.0.0.1:{server.server_port}/{folder}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield site
        site.over.set()
        server.shutdown()


def address(wanted):
    return f"{'store' if wanted.in_wheel else 'hub'}/{wanted.address}"


@pytest.fixture
def small(site, monkeypatch):
    """Small stand-ins for all the weights, on the site. Returns their contents by name."""
    contents = {wanted.name: 1000 * wanted.name.encode() for wanted in weights.ALL}
    stand_ins = [
        replace(wanted, size=len(data), sha256=hashlib.sha256(data).hexdigest())
        for wanted, data in zip(weights.ALL, contents.values(), strict=True)
    ]
    monkeypatch.setattr(weights, "ALL", stand_ins)
    site.files |= {address(wanted): contents[wanted.name] for wanted in stand_ins}
    return contents


@pytest.fixture
def body(demo, site):
    """The real pose files on the site, and a command that needs them alone."""
    site.files |= {address(wanted): INSTALLED[wanted.name].read_bytes() for wanted in POSE_FILES}
    Path("d/wave").mkdir(parents=True)
    shutil.copy(demo / "new/handwaving/figure5.mp4", "d/wave/a.mp4")
    return lambda output: ["extract", "d", "--features", "body", "-o", output]


@pytest.fixture
def publish(offline, monkeypatch):
    """Puts a wheel with the given contents where pip looks."""

    def write(contents):
        Path("wheels").mkdir()
        monkeypatch.setenv("PIP_FIND_LINKS", str(Path("wheels").absolute()))
        with zipfile.ZipFile("wheels/mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl", "w") as wheel:
            about = "mediapipe-0.10.21.dist-info"
            wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\n")
            for wanted in POSE_FILES:
                if wanted.name in contents:
                    wheel.writestr(wanted.in_wheel, contents[wanted.name])

    return write


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_download_says_what_it_fetches_and_then_only_mends(small, site, offline):
    first = run("download", "weights")
    assert (first.exit_code, first.stdout, held(offline)) == (0, f"{offline}\n", small)
    assert all(f"{wanted.purpose} (0 MB)" in first.stderr for wanted in weights.ALL)
    assert (run("download", "weights").stderr, len(site.asked)) == ("", 4)
    spoilt, short = weights.ALL[1:3]
    spoilt.path.write_bytes(bytes(spoilt.size))
    short.path.write_bytes(b"x")
    assert actionrec.download_weights() == offline
    assert (held(offline), site.asked[4:]) == (small, [address(spoilt), address(short)])


@pytest.mark.parametrize("via", ["pip", "store"])
def test_the_pose_files_come_through_pip_if_asked_or_if_the_store_fails(small, site, offline, publish, via):
    publish(small)
    for wanted in POSE_FILES:
        del site.files[address(wanted)]
    assert run("download", "weights", "--via", via).exit_code == 0
    assert held(offline) == small
    assert sum(path.startswith("store") for path in site.asked) == (via == "store")


@pytest.mark.parametrize(("spoilt", "cause"), [(b"other", "digest"), (None, "has no")])
def test_a_wrong_wheel_is_refused(small, offline, publish, spoilt, cause):
    publish(dict.fromkeys(small, spoilt) if spoilt else {})
    result = run("download", "weights", "--via", "pip")
    assert (result.exit_code, cause in result.stderr) == (1, True)
    assert not list(offline.glob("*.tflite"))


def test_a_file_with_the_wrong_digest_is_not_kept(small, site, offline):
    encoder = weights.ALL[2]
    site.files[address(encoder)] = bytes(encoder.size)
    with pytest.raises(WeightsError, match="checksum"):
        actionrec.download_weights()
    assert set(held(offline)) == {wanted.name for wanted in POSE_FILES}


def test_dropped_and_concurrent_downloads_leave_whole_files_only(small, site, offline):
    site.faults += ["cut"] * 3
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: actionrec.download_weights(), range(4))) == {offline}
    assert held(offline) == small


def test_an_interrupted_download_leaves_nothing(site, offline):
    site.files[address(weights.POSE_DETECTOR)] = bytes(2**20)
    site.faults.append("stall")
    with subprocess.Popen([*COMMAND, "download", "weights", "-q"]) as process:
        assert site.stalled.wait(60)
        process.terminate()
    assert (process.returncode, held(offline)) == (143, {})


def test_a_folder_that_cannot_be_written_is_named(small, monkeypatch, tmp_path):
    Path("file").touch()
    monkeypatch.setenv("ACTIONREC_WEIGHTS", "file/weights")
    result = run("download", "weights")
    assert result.exit_code == 1
    assert str(tmp_path / "file/weights") in result.stderr
    assert "ACTIONREC_WEIGHTS" in result.stderr


def test_a_route_that_does_not_exist_is_refused(small):
    with pytest.raises(ValueError, match="store or pip"):
        actionrec.download_weights(via="pipp")


@pytest.mark.parametrize("command", ["extract clips", "inspect clips/boxing/figure1.mp4", "demo"])
def test_offline_the_message_names_both_remedies(own_clips, offline, command):
    result = run("-q", *command.split())
    (message,) = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (1, "")
    assert "actionrec download weights" in message
    assert "--features motion" in message
    assert sorted(path.name for path in Path().iterdir()) == ["clips", "weights"]


def test_first_use_fetches_what_it_needs_and_no_later_run_reaches_out(body, site, offline):
    first = spawn(*body("first.npz"), text=True)
    assert (first.returncode, site.asked) == (0, [address(wanted) for wanted in POSE_FILES])
    assert "MediaPipe's pose network (6 MB)" in first.stderr
    _, reached, modules = watched(" ".join(body("second.npz")))
    assert ("openvino" in modules, "openvino_telemetry" in modules, reached) == (True, False, [])
    assert Path("first.npz").read_bytes() == Path("second.npz").read_bytes()


@pytest.mark.parametrize("damage", ["cut short", "overwritten", "unwritable"])
def test_trouble_with_the_compiled_networks_changes_no_result(body, offline, damage):
    assert spawn(*body("first.npz")).returncode == 0
    blobs = list(offline.glob("compiled/*"))
    assert blobs
    for blob in blobs:
        data, half = blob.read_bytes(), blob.stat().st_size // 2
        blob.write_bytes(data[:half] + (b"" if damage == "cut short" else bytes(9999) + data[half + 9999 :]))
    if damage == "unwritable":  # in a way that binds root too
        shutil.rmtree(offline / "compiled")
        (offline / "compiled").touch()
    assert spawn(*body("second.npz")).returncode == 0
    np.testing.assert_array_equal(np.load("second.npz")["joints"], np.load("first.npz")["joints"])


def test_damaged_weights_are_named_with_the_remedy(body):
    for wanted in POSE_FILES:
        wanted.path.write_bytes(bytes(wanted.size))
    result = spawn("-q", *body("f.npz"), text=True)
    assert result.returncode == 1
    assert result.stderr.endswith("is damaged; run 'actionrec download weights' to fetch it again\n")
