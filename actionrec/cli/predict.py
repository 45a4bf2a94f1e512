import os
import sys
from typing import Any

import click

from actionrec.cli import options

EXAMPLES = """\b
Examples:
  actionrec predict video.mp4
  actionrec predict footage/ --format csv > labels.csv
  actionrec predict street.mp4 --everyone --annotate out.mp4
  actionrec predict gym.mp4 --segments --count --only squatting
  actionrec predict long.mp4 --cut clips/
  ffmpeg -i /dev/video0 -f nut -c:v rawvideo - | actionrec predict - --live"""
GROUPS = {
    "What to read": ("model_file", "start", "end", "fps"),
    "What to tell": ("segments", "everyone", "count", "summary", "live", "closed_set"),
    "What to print": ("style", "only", "min_confidence"),
    "Files to write; for many inputs, name a folder": ("annotate", "subtitles", "tracks", "cut", "force"),
}


@click.command(
    "predict",
    cls=options.grouped(GROUPS),
    epilog=EXAMPLES,
    short_help="Name the action in videos, images or a stream.",
)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=options.PATH)
@options.model_option
@options.span_options
@options.fps_option
@click.option("--segments", is_flag=True, help="Each stretch of one action, with its times.")
@click.option("--everyone", is_flag=True, help="Each person, and not just the main one.")
@click.option("--count", is_flag=True, help="How many times a movement is repeated.")
@click.option("--summary", is_flag=True, help="Only each action's seconds, share and bouts.")
@click.option("--live", is_flag=True, help="Also each action as it begins, with no end yet.")
@click.option("--closed-set", is_flag=True, help="The nearest action in place of 'unknown'.")
@options.output_format("text", "json", "csv", "vtt")
@click.option(
    "--only", metavar="LABEL", multiple=True, help="Keep records of this action; repeat it for more."
)
@click.option(
    "--min-confidence",
    metavar="P",
    type=float,
    default=0.0,
    show_default=False,
    help="Keep records at least this sure.",
)
@click.option("--annotate", type=options.PATH, help="A copy with skeletons and labels: .mp4, .jpg or .png.")
@click.option(
    "-o", "--subtitles", "--output", "subtitles", type=options.PATH, help="The segments as WebVTT: .vtt."
)
@click.option("--tracks", type=options.PATH, help="Everyone's boxes, as MOTChallenge text: .txt.")
@click.option(
    "--cut", metavar="DIR", type=options.PATH, help="Each segment, as DIR/<label>/<video>_<start>.mp4."
)
@options.force_option
@options.parallel_options
@options.reported
def command(
    inputs: tuple[str, ...],
    model_file: str | None,
    style: str,
    summary: bool,
    start: float,
    end: float | None,
    **asked: Any,
) -> None:
    """Name the action in videos, images and folders of them, or in a stream on standard input (-)."""
    streamed = "-" in inputs
    is_batch = len(inputs) > 1 or os.path.isdir(inputs[0])  # noqa: PTH112 (Path.is_dir raises for long names)
    if streamed and (is_batch or asked["scheduler"]):
        raise click.UsageError("standard input must be the only input, and can't go to a cluster")
    if summary and (style == "vtt" or asked["live"] or asked["count"]):
        raise click.UsageError("--summary takes no --format vtt, --live or --count")

    def check_vtt(count: int) -> None:
        if count > 1 and style == "vtt" and not asked["subtitles"]:
            raise click.UsageError("--format vtt takes one input; for many, write WebVTT with -o FOLDER")

    check_vtt(len(inputs))
    start, end = options.span(start, end)
    asked["segments"] |= streamed or summary or style == "vtt"
    options.start_worker_early("actionrec.report.outputs", wanted=is_batch and not asked["scheduler"])

    from actionrec.api.predicting import Batch
    from actionrec.cli.printing import Printer

    model, name = options.chosen_model(model_file)
    batch = options.checked(Batch, inputs, model, start=start, end=end, **asked)
    check_vtt(len(batch.paths))  # a folder may hold many
    silent = style == "vtt" and asked["subtitles"]
    printer = Printer(batch, None if silent else style, name, summary=summary)
    printer.run(in_workers=bool(asked["scheduler"]))
    printer.tell_written([asked[output] for output in ("annotate", "subtitles", "tracks", "cut")])
    if printer.failures:
        sys.exit(1)
