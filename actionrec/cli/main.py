"""The `actionrec` command, and how its process starts and ends."""

import os
import signal
import sys
from typing import NoReturn

import click

from actionrec import __version__
from actionrec.cli import demo, download, evaluate, explain, extract, info, inspect, predict, train
from actionrec.cli.options import verbosity

EXAMPLES = """\b
Examples:
  actionrec predict video.avi     with the bundled model
  actionrec extract clips/        clips/<label>/<video> → features.npz
  actionrec evaluate              accuracy on people left out of training
  actionrec train                 features.npz → model.joblib
  actionrec demo                  all of it, on rendered clips
\b
Exit status: 0 success, 1 an input failed, 2 wrong usage, 130 interrupted."""


@click.group(epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, prog_name="actionrec", message="%(prog)s %(version)s")
@verbosity
def cli() -> None:
    """Tell what a person in a video or image is doing."""


for module in (predict, extract, train, evaluate, explain, inspect, info, download, demo):
    cli.add_command(module.command)


def main() -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _stop_now)
    # The work is shared out by clip; libraries' own threads would only fight over the same cores.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Where standard error is closed, `print` would send messages to standard output.
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115, PTH123
    cli(prog_name="actionrec")


def _stop_now(number: int, frame: object) -> NoReturn:
    """Without unwinding: an exception raised inside one of FFmpeg's callbacks would be lost.

    Workers end by themselves, when their pipes close.
    """
    if cleanup := getattr(sys.modules.get("actionrec.files"), "discard_unfinished", None):
        cleanup()
    os._exit(128 + number)
