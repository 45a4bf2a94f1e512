from typing import Any

import click

from actionrec.cli import options

EXAMPLES = """\b
Examples:
  actionrec explain video.avi -o why.png
  actionrec explain long.mp4 --start 60 --end 65 --format json"""


@click.command("explain", epilog=EXAMPLES)
@click.argument("path", metavar="INPUT", type=options.PATH)
@options.model_option
@click.option(
    "-o", "--output", type=options.PATH, callback=options.ending_in(*options.PICTURES), help="Also draw it."
)
@click.option("--top", default=10, type=click.IntRange(1), help="Terms to list as text; JSON has all.")
@options.output_format("text", "json")
@options.track_option
@options.span_options
@options.fps_option
@options.force_option
@options.reported
def command(
    path: str, model_file: str | None, top: int, style: str, start: float, end: float | None, **asked: Any
) -> None:
    """Tell why the best action beat the next best."""
    if asked["output"] and path == "-":
        raise click.UsageError("-o needs a file, not standard input")
    start, end = options.span(start, end)

    from actionrec.api.predicting import explain
    from actionrec.cli.console import log, naming, out
    from actionrec.features.timing import warn_about
    from actionrec.report.lines import provenance
    from actionrec.report.tables import format_explanation

    model, name = options.chosen_model(model_file)
    with naming(path):
        explanation = explain(path, model, start=start, end=end, **asked)
    warn_about(path, explanation.warning, explanation.assumed_fps)
    if asked["output"]:
        log.info("wrote %s", asked["output"])
    out(format_explanation(explanation, style, top, provenance(name, explanation.assumed_fps)))
