import click

from actionrec.cli import options

EXAMPLES = """\b
Examples:
  actionrec download kth          about 1.1 GB, into data/kth
  actionrec download weizmann -o /srv/clips"""


@click.command("download", epilog=EXAMPLES)
@click.argument("name", type=click.Choice(["kth", "weizmann"]))
@click.option("-o", "--output", default="data", type=options.PATH, help="The folder to put it in.")
@click.option("--url", help="A mirror that holds the same files.  [default: the authors' site]")
@options.reported
def command(name: str, output: str, url: str | None) -> None:
    """Fetch and unpack a public data set."""
    from actionrec.cli.console import out, shows_progress
    from actionrec.datasets.download import download
    from actionrec.text import printable

    out(printable(str(download(name, output, url=url, progress=shows_progress()))))
