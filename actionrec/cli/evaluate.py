from typing import Any

import click

from actionrec.cli import options
from actionrec.settings import CLASSIFIERS, PROTOCOLS, Recipe

EXAMPLES = """\b
Examples:
  actionrec evaluate
  actionrec evaluate --model all --report report.html
  actionrec evaluate --model nb --model spode --protocol paper
  actionrec evaluate others.npz -m model.joblib"""


@click.command("evaluate", epilog=EXAMPLES)
@click.argument("features", nargs=-1, type=options.PATH)
@click.option(
    "--model",
    "classifiers",
    multiple=True,
    type=click.Choice([*CLASSIFIERS, "all"]),
    help="A classifier to compare; repeat it for more.  [default: train's]",
)
@click.option(
    "-m", "--model-file", type=options.PATH, help="Score this saved model, or 'bundled', instead of training."
)
@click.option(
    "--protocol",
    type=click.Choice(PROTOCOLS),
    help="people: leave one person out. split: the clips' own. official: KTH's. "
    "paper: its 100-image experiment.  [default: split if the clips have one, else people]",
)
@click.option("--seed", default=0, type=click.IntRange(0), help="For the draws of --protocol paper.")
@click.option(
    "--report", type=options.PATH, callback=options.ending_in(".html", ".htm"), help="Also write a web page."
)
@options.force_option
@options.output_format("text", "json", "csv")
@options.recipe_options
@options.reported
def command(
    features: tuple[str, ...],
    classifiers: tuple[str, ...],
    model_file: str | None,
    protocol: str | None,
    seed: int,
    report: str | None,
    force: bool,
    style: str,
    **choices: Any,
) -> None:
    """Measure accuracy on people left out of training."""
    if model_file and options.given("classifiers", "protocol", *choices):
        raise click.UsageError(
            "-m scores a saved model, so it takes no --model, --protocol or training option"
        )
    if report and protocol == "paper":
        raise click.UsageError("--report needs --protocol people, split or official")
    options.checked(Recipe, **choices)
    names = CLASSIFIERS if "all" in classifiers else tuple(dict.fromkeys(classifiers))

    from actionrec.api.arguments import load_model
    from actionrec.api.learning import evaluate, paper_experiment
    from actionrec.cli.console import log, out, progress
    from actionrec.report.tables import format_evaluation

    tables = features or options.DEFAULT_FEATURES
    if protocol == "paper":
        found: Any = paper_experiment(tables, names or ("nb", "spode"), seed=seed, **choices)
    else:
        model = load_model(model_file) if model_file else names or None
        found = evaluate(
            tables, model, protocol=protocol, report=report, force=force, progress=progress, **choices
        )
    if report:
        log.info("wrote %s", report)
    if style == "csv":  # which has no place for them
        for note in found.notes:
            log.warning("%s", note)
    out(format_evaluation(found, style))
