import click

from actionrec.cli import options

EXAMPLES = """\b
Examples:
  actionrec info model.joblib
  actionrec info features.npz --format json
  actionrec info                the bundled model"""


@click.command("info", epilog=EXAMPLES)
@click.argument("path", metavar="[FILE]", required=False, type=options.PATH)
@options.output_format("text", "json")
@options.reported
def command(path: str | None, style: str) -> None:
    """Describe a model or feature file."""
    from actionrec.cli.console import naming, out
    from actionrec.features.tablefile import MAGIC, load_features
    from actionrec.media.kinds import open_input
    from actionrec.recognizer.modelfile import BUNDLED_NAME, load_model, model_path
    from actionrec.recognizer.summary import summarise_features, summarise_model
    from actionrec.report.tables import format_summary

    path = str(model_path(path or BUNDLED_NAME))
    with naming(path), open_input(path) as file:
        holds_features = file.read(len(MAGIC)) == MAGIC
    summary = summarise_features(load_features(path)) if holds_features else summarise_model(load_model(path))
    out(format_summary(summary, style))
