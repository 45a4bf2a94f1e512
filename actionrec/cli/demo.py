import contextlib
import shlex

import click

from actionrec.cli import options

EXAMPLES = """\b
Examples:
  actionrec demo
  actionrec demo --keep try-it     leaves the clips, features and model there"""
NOTICE = "These clips are rendered, not filmed: the figures show that the tool runs, not how accurate it is."


@click.command("demo", epilog=EXAMPLES)
@click.option("--keep", metavar="FOLDER", type=options.PATH, help="Work in this new folder, and keep it.")
@options.reported
def command(keep: str | None) -> None:
    """Run every step on rendered clips, offline."""
    from pathlib import Path

    from actionrec.cli.console import out
    from actionrec.demo.clips import PERSON_PATTERN, render_clips
    from actionrec.errors import OutputError
    from actionrec.files import scratch_folder

    if keep and Path(keep).exists() and any(Path(keep).iterdir()):
        raise OutputError(f"{keep} is not empty; give a new folder")
    context = click.get_current_context()
    group = context.find_root().command
    with contextlib.nullcontext(Path(keep)) if keep else scratch_folder() as folder:
        out(NOTICE)
        render_clips(folder / "clips", range(1, 5))
        render_clips(folder / "new", range(5, 6))
        with contextlib.chdir(folder):
            for step in (
                ["extract", "clips", "--person", PERSON_PATTERN],
                ["train"],
                ["evaluate"],
                ["predict", "new"],
            ):
                out(f"\n$ actionrec {shlex.join(step)}")
                with group.make_context("actionrec", step, parent=context) as inner:
                    group.invoke(inner)
        out(f"\n{NOTICE}")
