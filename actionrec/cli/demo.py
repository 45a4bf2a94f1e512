import contextlib
import shlex

import click

from actionrec.cli import options
from actionrec.settings import FEATURE_SETS, FeatureSettings

EXAMPLES = """\b
Examples:
  actionrec demo
  actionrec demo --keep try-it        leaves the clips, model and pictures there
  actionrec demo --features motion    with no download"""
NOTICE = "These clips are rendered, not filmed: the figures show that the tool runs, not how accurate it is."
TRAINED, NEW = range(1, 5), range(5, 6)  # the figures' numbers
SHOWN = "new/handwaving/figure5.mp4"
PICTURES = {
    "sheet.png": ["inspect", SHOWN, "--count", "3", "-o"],
    "why.png": ["explain", SHOWN, "--top", "5", "-o"],
    "annotated.mp4": ["predict", "routine.mp4", "--segments", "--annotate"],
}


@click.command("demo", epilog=EXAMPLES)
@click.option("--keep", metavar="FOLDER", type=options.PATH, help="Leave the clips, model and pictures here.")
@click.option(
    "--features",
    type=click.Choice(FEATURE_SETS),
    default=FeatureSettings.features,
    help="As for extract; motion needs no download.",
)
@options.reported
def command(keep: str | None, features: str) -> None:
    """Run every step on rendered clips."""
    from pathlib import Path

    from actionrec.cli.console import log, out
    from actionrec.demo import clips, keeping
    from actionrec.features.keyframes import prepare
    from actionrec.files import scratch_folder

    casts = {Path("clips"): TRAINED, Path("new"): NEW}
    names = [path for folder, people in casts.items() for path in clips.clips_in(folder, people)]
    names += map(Path, ["routine.mp4", options.DEFAULT_FEATURES, options.DEFAULT_MODEL, *PICTURES])
    if keep:
        keeping.check_replaceable(Path(keep), names)
    prepare(FeatureSettings(features))
    chosen = ["--features", features] if options.given("features") else []
    out(NOTICE)
    with scratch_folder() as scratch:
        with contextlib.chdir(scratch):
            for folder, people in casts.items():
                clips.render_clips(folder, people)
            clips.film(Path("routine.mp4"), clips.routine())
            _run("extract", "clips", "--person", clips.PERSON_PATTERN, *chosen)
            _run("train")
            _run("evaluate")
            _run("predict", "new")
            for name, step in PICTURES.items() if keep else ():
                _run(*step, name, *(chosen if step[0] == "inspect" else ()))
        if keep:
            keeping.keep(scratch, Path(keep), names)
            log.info("kept in %s: the clips, %s", keep, ", ".join([options.DEFAULT_MODEL, *PICTURES]))
    out(f"\n{NOTICE}")


def _run(*step: str) -> None:
    from actionrec.cli.console import out

    context = click.get_current_context()
    group = context.find_root().command
    out(f"\n$ actionrec {shlex.join(step)}")
    with group.make_context("actionrec", list(step), parent=context) as inner:
        group.invoke(inner)
