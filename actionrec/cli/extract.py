import re
import sys
from typing import Any

import click

from actionrec.cli import options

EXAMPLES = """\b
Examples:
  actionrec extract data/kth
  actionrec extract clips/ --person '^[a-z]+' -o mine.npz
  actionrec extract labels.csv          columns: path,label[,person,start,end]
  actionrec extract data/kth --features paper -o counts.csv"""


@click.command("extract", epilog=EXAMPLES, short_help="Turn labelled clips into features.")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=options.PATH)
@click.option(
    "-o",
    "--output",
    default=options.DEFAULT_FEATURES,
    type=options.PATH,
    callback=options.ending_in(".npz", ".csv"),
    help="A .npz feature file, or a .csv export.",
)
@click.option(
    "--person", metavar="REGEX", help="Finds the person in a file's name (in its path, if it has a /)."
)
@click.option(
    "--class-level",
    type=click.IntRange(0),
    metavar="N",
    help="Which folders are the classes: 0 for each PATH, 1 for those directly under it.",
)
@click.option(
    "--descriptors", is_flag=True, help="In a CSV export, also the numbers that the classifiers see."
)
@options.fps_option
@options.force_option
@options.feature_options
@options.parallel_options
@options.reported
def command(paths: tuple[str, ...], output: str, **asked: Any) -> None:
    """Turn <label>/<clip> folders, KTH files or CSV manifests into features. PATH defaults to data/.

    Run again, it does only the clips that are new or changed.
    """
    options.check_features(asked)
    try:
        re.compile(asked["person"] or "")
    except re.error as error:
        raise click.BadParameter(str(error), param_hint="--person") from error
    if asked["descriptors"] and not output.lower().endswith(".csv"):
        raise click.UsageError("--descriptors needs an output whose name ends in .csv")
    options.start_worker_early("actionrec.features.extraction", wanted=not asked["scheduler"])

    from actionrec.api.extracting import extract
    from actionrec.cli.console import log, progress
    from actionrec.text import counted

    table = extract(paths or "data", output, progress=progress, **asked)
    sizes = [
        counted(table.row_count, "key frame"),
        counted(len(table.clips) - len(table.failures), "clip"),
        counted(len(table.people), "known person", "known people"),
    ]
    log.info("wrote %s: %s; classes: %s", output, ", ".join(sizes), ", ".join(table.labels))
    if table.failures:
        sys.exit(1)
