from typing import Any

import click

from actionrec.cli import options
from actionrec.settings import CLASSIFIERS, Recipe

EXAMPLES = """\b
Examples:
  actionrec train
  actionrec train mine.npz --model spode -o mine.joblib"""


@click.command("train", epilog=EXAMPLES)
@click.argument("features", default=options.DEFAULT_FEATURES, type=options.PATH)
@click.option(
    "--model",
    "classifier",
    type=click.Choice(CLASSIFIERS),
    help="The classifier.  [default: gaussian; aode for paper features]",
)
@click.option("-o", "--output", default=options.DEFAULT_MODEL, type=options.PATH, help="The model file.")
@options.force_option
@options.recipe_options
@options.reported
def command(features: str, output: str, force: bool, **choices: Any) -> None:
    """Learn a model from a feature file."""
    from actionrec.media.kinds import is_media

    recipe = options.checked(Recipe, **choices)
    if recipe.parent is not None and recipe.classifier not in (None, "spode"):
        raise click.UsageError("--parent needs --model spode")
    if output.lower().endswith((".npz", ".csv")) or is_media(output):
        raise click.UsageError("-o names the model to write, such as model.joblib; the features go before it")

    from actionrec import marks
    from actionrec.cli.console import log, out
    from actionrec.features.tablefile import load_features
    from actionrec.files import check_output
    from actionrec.recognizer.modelfile import save_model
    from actionrec.recognizer.summary import summarise_head
    from actionrec.recognizer.training import train_model
    from actionrec.text import counted

    table = load_features(features)
    check_output(output, marks.MODEL, [features, *(entry.clip.path for entry in table.clips)], force=force)
    model = train_model(table, recipe)
    save_model(model, output, force=force)
    clips = counted(len(model.trained_on), "clip")
    log.info("wrote %s: %s, from %s of %s", output, model.recipe.classifier, clips, ", ".join(model.labels))
    if parent := summarise_head(model.heads[0]).get("super_parent"):
        out(f"super-parent: {parent}")
