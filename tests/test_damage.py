"""Damaged and hostile inputs give what can be had, or a named cause."""

import os
import resource
import socket
import struct
import zlib
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
import pillow_heif
import pytest
from PIL import Image
from support import encode, perform, records, silence, spawn

import actionrec
from actionrec.errors import MediaError
from actionrec.media.source import Source

pillow_heif.register_heif_opener()


def cut(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    return path


def test_each_bad_file_is_named_and_the_batch_goes_on(model_file):
    Path("empty.avi").touch()
    Path("page.avi").write_text("<!DOCTYPE html><html><body>404</body></html>")
    Path("noise.mkv").write_bytes(np.random.default_rng(0).bytes(5000))
    cut(encode("no-index.mp4", perform("boxing"), "libx264"), 0.6)
    with av.open("audio.mp4", "w") as container:
        silence(container)()
    Image.fromarray(perform("boxing")[0]).save("half.png")
    cut(Path("half.png"), 0.5)
    os.mkfifo("pipe.avi")
    Path("folder").mkdir()
    causes = {
        "empty.avi": "empty",
        "page.avi": "web page",
        "noise.mkv": "known format",
        "no-index.mp4": "index",
        "audio.mp4": "audio only",
        "half.png": "damaged image",
        "pipe.avi": "not a regular file",
        "absent.avi": "No such file",
        "folder": "no videos",
    }
    good = encode("good.avi", perform("boxing"))
    result = spawn("predict", "-q", "-m", model_file, "--format", "json", *causes, good, text=True)
    *failed, last = records(result.stdout)
    assert (result.returncode, last["label"]) == (1, "boxing")
    for (name, cause), record, line in zip(causes.items(), failed, result.stderr.splitlines(), strict=True):
        assert cause in record["error"]
        assert (record["path"], record["label"], line) == (name, None, f"error: {name}: {record['error']}")


@pytest.mark.parametrize("name", ["a.avi", "a.mkv", "hole.avi", "hole.mkv"])
def test_a_damaged_video_gives_what_decodes_and_one_line(model_file, name):
    path = encode(name, perform("boxing", 8), gop_size=25)
    if name.startswith("hole"):
        data = bytearray(path.read_bytes())
        data[len(data) // 2 : len(data) // 2 + 20_000] = np.random.default_rng(0).bytes(20_000)
        path.write_bytes(data)
    else:
        cut(path, 0.6)
    result = spawn("predict", "-m", model_file, "--format", "json", name, text=True)
    (record,) = records(result.stdout)
    assert (result.returncode, record["label"]) == (0, "boxing")
    assert "frames decoded" in record["warning"]
    assert result.stderr.splitlines()[1:] == [f"warning: {name}: {record['warning']}"]


def test_a_playlist_opens_nothing_else(model):
    encode("other.ts", perform("boxing"), "libx264")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:3,\n{}\n#EXT-X-ENDLIST\n"
        for text in (hls.format(url), hls.format("other.ts"), "ffconcat version 1.0\nfile other.ts\n"):
            for name in ("list.avi", "list.m3u8"):
                Path(name).write_text(text)
                assert "playlist" in actionrec.predict(name, model)[0].error
        assert "No such file" in actionrec.predict(url, model)[0].error
        with pytest.raises(BlockingIOError):
            server.accept()


def test_huge_frames_and_models_are_refused_under_a_memory_cap(model_file):
    Image.new("L", (8, 8)).save("huge.png")
    data = bytearray(Path("huge.png").read_bytes())
    struct.pack_into(">II", data, 16, 13_000, 13_000)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    Path("huge.png").write_bytes(data)
    Path("huge.y4m").write_bytes(b"YUV4MPEG2 W16000 H16000 F25:1 C420\nFRAME\n" + bytes(1000))
    with Path("huge.joblib").open("wb") as file:
        file.truncate(3 * 2**30)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))

    for arguments in ([model_file, "huge.png"], [model_file, "huge.y4m"], ["huge.joblib", "huge.png"]):
        result = spawn("predict", "-m", *arguments, preexec_fn=cap, text=True)
        assert result.returncode == 1
        assert "limit" in result.stderr


@pytest.mark.parametrize(
    "name",
    ["a.avi", "a.mp4", "a.mkv", "a.ts", "a.png", "a.jpg", "a.tiff", "a.webp", "a.bmp", "a.avif", "a.heic"],
)
def test_fuzzed_media_give_a_verdict_or_an_error_and_no_noise(model, name, capfd):
    if name[2:] in ("avi", "mp4", "mkv", "ts"):
        encode(name, perform("boxing", 0.6), "libx264")
    else:
        Image.fromarray(perform("boxing")[0]).save(name)
    original, random = np.fromfile(name, np.uint8), np.random.default_rng(0)
    for trial in range(30):
        data = original.copy()
        data[random.integers(0, min(len(data), 600) if trial % 2 else len(data), 6)] = random.integers(
            0, 256, 6
        )
        data.tofile(name)
        (found,) = actionrec.predict(name, model)
        assert found.error or found.label is None or sum(found.scores.values()) == pytest.approx(1)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_fuzzed_video_that_is_sampled_from_midway_gives_ordered_frames_or_an_error(name):
    encode(name, perform("boxing", 8, 10, (64, 48)), "libx264", rate=10, gop_size=10)
    original, random = np.fromfile(name, np.uint8), np.random.default_rng(0)
    read = 0
    for _ in range(60):
        data = original.copy()
        data[random.integers(0, len(data), 12)] = random.integers(0, 256, 12)
        data.tofile(name)
        with suppress(MediaError), Source(name, start=5.5) as source:
            frames = list(source.sampled(0.3))
            assert all(a.index < b.index and a.time < b.time for a, b in pairwise(frames))
            assert all(frame.crop(np.eye(2, 3), (8, 8)).shape == (8, 8, 3) for frame in frames)
            read += 1
    assert read > 20
