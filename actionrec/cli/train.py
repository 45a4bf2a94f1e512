from typing import Any

import click

from actionrec.cli import options
from actionrec.settings import CLASSIFIERS, Recipe

EXAMPLES = """\b
Examples:
  actionrec train
  actionrec train mine.npz --model spode -o mine.joblib
  actionrec train monday.npz tuesday.npz
  actionrec train gestures.npz --extend bundled"""


@click.command("train", epilog=EXAMPLES)
@click.argument("features", nargs=-1, type=options.PATH)
@click.option(
    "--model",
    "classifier",
    type=click.Choice(CLASSIFIERS),
    help="The classifier.  [default: gaussian; aode for paper features]",
)
@click.option("-o", "--output", default=options.DEFAULT_MODEL, type=options.PATH, help="The model file.")
@options.force_option
@click.option(
    "--extend", metavar="MODEL", type=options.PATH, help="Add the classes to this model's, or to 'bundled'."
)
@options.recipe_options
@options.reported
def command(features: tuple[str, ...], output: str, force: bool, extend: str | None, **choices: Any) -> None:
    """Learn a model from feature files. FEATURES defaults to features.npz."""
    from actionrec.media.kinds import is_media

    recipe = options.checked(Recipe, **choices)
    if recipe.parent is not None and recipe.classifier not in (None, "spode"):
        raise click.UsageError("--parent needs --model spode")
    if output.lower().endswith((".npz", ".csv")) or is_media(output):
        raise click.UsageError("-o names the model to write, such as model.joblib; the features go before it")

    from actionrec.api.learning import train
    from actionrec.cli.console import log, out
    from actionrec.recognizer.summary import summarise_head
    from actionrec.text import counted

    tables = features or options.DEFAULT_FEATURES
    typed = {name: choices[name] for name in options.given("alpha", "bins", "parent")}
    model = train(tables, recipe.classifier, extend=extend, output=output, force=force, **typed)
    clips = counted(sum(model.clip_counts), "clip")
    log.info("wrote %s: %s, from %s of %s", output, model.recipe.classifier, clips, ", ".join(model.labels))
    parents: list[str] = []
    for medium, head in model.heads.items():
        for cue, facts in summarise_head(head)["cues"].items():
            accuracy = facts["held_out_accuracy"]
            if extend:
                log.info("%s, %s cue: weight %.1f, as in the base", medium, cue, facts["weight"])
            else:
                held_out = (
                    "too few clips to hold any out"
                    if accuracy is None
                    else f"{accuracy:.0%} right on held-out clips"
                )
                log.info("%s, %s cue: weight %.1f, %s", medium, cue, facts["weight"], held_out)
            parents += filter(None, [facts.get("super_parent")])
    if extend:
        log.info(
            "its accuracy is not measured; for that, give other clips' features to evaluate -m %s", output
        )
    if parents:
        out(f"super-parent: {parents[0]}")
