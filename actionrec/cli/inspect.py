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
@options.span_options
@options.fps_option
@options.force_option
@options.feature_options
@options.reported
def command(
    path: str,
    output: str,
    count: int,
    frames: tuple[int, ...],
    start: float,
    end: float | None,
    fps: float | None,
    force: bool,
    **stages: Any,
) -> None:
    """Draw every stage, from frame to features."""
    settings = options.feature_settings(**stages)
    start, end = options.span(start, end)
    if len(frames) > MOST:
        raise click.UsageError(f"a sheet holds at most {MOST} frames")

    from actionrec import marks
    from actionrec.cli.console import log, naming, warn_about
    from actionrec.features.keyframes import key_frames
    from actionrec.files import check_output
    from actionrec.media.source import Source
    from actionrec.report.stages import choose, write_sheet

    check_output(output, marks.SHEET, [path], force=force)
    with naming(path), Source(path, start=start, end=end, fps=fps) as source:
        keys = choose(key_frames(source, settings), count, frames)
    warn_about(path, source.damage, source.assumed_fps)
    write_sheet(keys, settings, path, output, force=force)
    log.info("wrote %s", output)
