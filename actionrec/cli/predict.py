import os
import sys
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from actionrec.cli import options

if TYPE_CHECKING:
    from actionrec.recognizer.prediction import Prediction, Request
    from actionrec.recognizer.timeline import Segment
    from actionrec.report.records import Lines

EXAMPLES = """\b
Examples:
  actionrec predict video.avi
  actionrec predict footage/ --format csv > labels.csv
  actionrec predict long.mp4 --format vtt > long.vtt
  actionrec predict video.avi --annotate out.mp4
  ffmpeg -i /dev/video0 -f nut -c:v rawvideo - | actionrec predict -"""


@click.command("predict", epilog=EXAMPLES, short_help="Name the action in videos, images or a stream.")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=options.PATH)
@options.model_option
@options.output_format("text", "json", "csv", "vtt")
@click.option(
    "--segments", is_flag=True, help="Each stretch of one action, with its times. Implied by - and vtt."
)
@options.span_options
@options.fps_option
@click.option("--closed-set", is_flag=True, help="Always name the nearest action; never say 'unknown'.")
@click.option(
    "--annotate", type=options.PATH, callback=options.ending_in(".mp4"), help="Also draw on a copy, as H.264."
)
@options.force_option
@options.parallel_options
@options.reported
def command(
    inputs: tuple[str, ...],
    model_file: str | None,
    style: str,
    segments: bool,
    start: float,
    end: float | None,
    fps: float | None,
    closed_set: bool,
    annotate: str | None,
    force: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Name the action in videos, images and folders of them, or in a stream on standard input (-)."""
    is_batch = len(inputs) > 1 or os.path.isdir(inputs[0])  # noqa: PTH112 (Path.is_dir raises for long names)
    options.start_worker_early("actionrec.recognizer.prediction", wanted=is_batch and not scheduler)

    from actionrec import marks
    from actionrec.cli.console import out, progress
    from actionrec.datasets.folders import expand
    from actionrec.files import check_output
    from actionrec.recognizer.prediction import predict_all
    from actionrec.report.records import Lines

    paths = expand(inputs)
    streamed = "-" in paths
    if len(paths) > 1 and (streamed or annotate or style == "vtt"):
        raise click.UsageError("standard input, --annotate and --format vtt each take one input")
    if streamed and (annotate or scheduler):
        raise click.UsageError("--annotate and --scheduler need a file, not standard input")
    segments = segments or streamed or style == "vtt"
    request, model = options.make_request(
        model_file, start, end, segments=segments, closed_set=closed_set, fps=fps
    )
    if annotate:
        check_output(annotate, marks.ANNOTATED.of(paths[0]), [*paths, model], force=force)

    lines = Lines(style, segments=segments, model=model)
    out(lines.header())
    if annotate:
        failures = _print(_annotated(paths[0], request, annotate, force), lines, segments)
    elif segments and len(paths) == 1 and not scheduler:
        failures = _print_as_they_close(paths[0], request, lines)
    else:
        with closing(predict_all(paths, request, jobs=jobs, scheduler=scheduler)) as predictions:
            failures = sum([_print(found, lines, segments) for found in progress(predictions, len(paths))])
    if failures:
        sys.exit(1)


def _print(prediction: "Prediction", lines: "Lines", segments: bool, *, printed: int = 0) -> int:
    """Returns 1 if the input failed. `printed` segments have gone before."""
    from actionrec.cli.console import log, out, warn_about

    warn_about(prediction.path, prediction.warning, prediction.assumed_fps)
    if prediction.error:
        log.error("%s: %s", prediction.path, prediction.error)
    if prediction.error or not segments:
        out(lines.prediction(prediction))
    elif not prediction.segments and not printed:
        log.info("%s: nobody was found", prediction.path)
        out(lines.no_segments(prediction))
    for segment in prediction.segments if segments else ():
        out(lines.segment(prediction.path, segment, prediction.assumed_fps))
    return int(bool(prediction.error))


def _print_as_they_close(path: str, request: "Request", lines: "Lines") -> int:
    from actionrec.cli.console import out
    from actionrec.recognizer.prediction import Reading

    reading, printed = Reading(path, request), 0

    def show(segment: "Segment") -> None:
        nonlocal printed
        out(lines.segment(path, segment, reading.assumed_fps))
        printed += 1

    prediction = reading.finish(show)
    return _print(prediction, lines, True, printed=printed)


def _annotated(path: str, request: "Request", output: str, force: bool) -> "Prediction":
    from actionrec.cli.console import log, naming
    from actionrec.recognizer.prediction import Reading
    from actionrec.report.annotate import write_annotated

    reading = Reading(path, replace(request, segments=True), keep_moments=True)
    prediction = reading.finish()
    if not prediction.error:
        with naming(path):
            write_annotated(path, request, reading.moments, prediction.segments, output, force=force)
        log.info("wrote %s", output)
    return prediction
