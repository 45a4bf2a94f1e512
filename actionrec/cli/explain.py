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
@options.span_options
@options.fps_option
@options.force_option
@options.reported
def command(
    path: str,
    model_file: str | None,
    output: str | None,
    top: int,
    style: str,
    start: float,
    end: float | None,
    fps: float | None,
    force: bool,
) -> None:
    """Tell why the best action beat the next best."""
    if output and path == "-":
        raise click.UsageError("-o needs a file, not standard input")

    from actionrec import marks
    from actionrec.cli.console import log, naming, out, warn_about
    from actionrec.files import check_output
    from actionrec.recognizer.explanation import explain_input
    from actionrec.report.records import provenance
    from actionrec.report.tables import format_explanation

    request, model = options.make_request(model_file, start, end, fps=fps)
    if output:
        check_output(output, marks.EXPLANATION, [path, model], force=force)
    with naming(path):
        explanation = explain_input(path, request)
        assumed_fps = None
        if path != "-":
            with request.open(path) as source:
                assumed_fps = source.assumed_fps
        warn_about(path, explanation.warning, assumed_fps)
        if output:
            from actionrec.report.evidence import write_evidence

            write_evidence(explanation, request, output, force=force)
            log.info("wrote %s", output)
    out(format_explanation(explanation, style, top, provenance(model, assumed_fps)))
