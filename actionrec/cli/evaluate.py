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
@click.argument("features", default=options.DEFAULT_FEATURES, type=options.PATH)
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
    default=PROTOCOLS[0],
    help="people: leave one person out. official: KTH's split. paper: its 100-image experiment.",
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
    features: str,
    classifiers: tuple[str, ...],
    model_file: str | None,
    protocol: str,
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
        raise click.UsageError("--report needs --protocol people or official")
    default = ("nb", "spode") if protocol == "paper" else (None,)
    names = CLASSIFIERS if "all" in classifiers else dict.fromkeys(classifiers) or default
    recipes = [options.checked(Recipe, name, **choices) for name in names]

    from actionrec import marks
    from actionrec.cli.console import log, out, progress
    from actionrec.evaluation.paper import run_experiment
    from actionrec.evaluation.scoring import cross_validate, score_model
    from actionrec.features.tablefile import load_features
    from actionrec.files import check_output
    from actionrec.recognizer.modelfile import load_model, model_path
    from actionrec.report.tables import format_evaluation

    if report:
        check_output(report, marks.REPORT, [features, model_file or features], force=force)
    table = load_features(features)
    if protocol == "paper":
        found: Any = run_experiment(table, recipes, seed=seed)
    elif model_file:
        found = score_model(table, load_model(model_path(model_file)))
    else:
        found = cross_validate(table, recipes, protocol, progress)
    if report:
        from actionrec.report.page import write_report

        write_report(found, report, force=force)
        log.info("wrote %s", report)
    if style == "csv":  # which has no place for them
        for note in found.notes:
            log.warning("%s", note)
    out(format_evaluation(found, style))
