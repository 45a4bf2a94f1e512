from typing import Any

import click

from actionrec.cli import options

EXAMPLES = """\b
Examples:
  actionrec inspect video.avi -o sheet.png
  actionrec inspect video.avi --features paper --frame 0 --frame 120"""
MOST = 24


@click.command("inspect", epilog=EXAMPLES)
@click.argument("path", metavar="INPUT", type=options.PATH)
@click.option(
    "-o",
    "--output",
    default="sheet.png",
    type=options.PATH,
    callback=options.ending_in(*options.PICTURES),
    help="The picture.",
)
@click.option("--count", default=6, type=click.IntRange(1, MOST), help="Key frames to show, evenly spread.")
@click.option(
    "--frame", "frames", multiple=True, type=click.IntRange(0), help="Show the key frame nearest this one."
)
@options.track_option
@options.span_options
@options.fps_option
@options.force_option
@options.feature_options
@options.reported
def command(path: str, output: str, start: float, end: float | None, **asked: Any) -> None:
    """Draw every stage, from frame to features."""
    options.check_features(asked)
    start, end = options.span(start, end)
    if len(asked["frames"]) > MOST:
        raise click.UsageError(f"a sheet holds at most {MOST} frames")

    from actionrec.api.extracting import inspect
    from actionrec.cli.console import log, naming

    with naming(path):
        inspect(path, output, start=start, end=end, **asked)
    log.info("wrote %s", output)
