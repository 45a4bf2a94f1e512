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
    type=click.IntRange(1),
    metavar="N",
    help="Which folders are the classes: 1 for those directly under PATH.",
)
@options.fps_option
@options.force_option
@options.feature_options
@options.parallel_options
@options.reported
def command(
    paths: tuple[str, ...],
    output: str,
    person: str | None,
    class_level: int | None,
    fps: float | None,
    force: bool,
    jobs: int | None,
    scheduler: str | None,
    **stages: Any,
) -> None:
    """Turn <label>/<clip> folders, KTH files or CSV manifests into features. PATH defaults to data/.

    Run again, it does only the clips that are new or changed.
    """
    settings = options.feature_settings(**stages)
    try:
        re.compile(person or "")
    except re.error as error:
        raise click.BadParameter(str(error), param_hint="--person") from error
    options.start_worker_early("actionrec.features.extraction", wanted=not scheduler)

    from actionrec.cli.console import log, progress
    from actionrec.datasets.discovery import find_clips
    from actionrec.features.extraction import extract_clips
    from actionrec.features.tablefile import kind_of_table
    from actionrec.files import check_output
    from actionrec.text import counted

    check_output(output, kind_of_table(output), paths, force=force)
    clips = find_clips(paths or ["data"], person, class_level=class_level, fps=fps)
    table = extract_clips(
        clips, settings, output, fps=fps, force=force, jobs=jobs, scheduler=scheduler, progress=progress
    )
    sizes = [
        counted(table.row_count, "key frame"),
        counted(len(clips) - len(table.failures), "clip"),
        counted(len(table.people), "known person", "known people"),
    ]
    log.info("wrote %s: %s; classes: %s", output, ", ".join(sizes), ", ".join(table.labels))
    if table.failures:
        sys.exit(1)
