"""Options that several commands share."""

import functools
import math
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.core import ParameterSource

from actionrec.settings import FEATURE_SETS, FeatureSettings, Recipe
from actionrec.times import seconds

if TYPE_CHECKING:
    from actionrec.recognizer.model import Model

T = TypeVar("T")
Command = Callable[..., Any]
DEFAULT_FEATURES, DEFAULT_MODEL = "features.npz", "model.joblib"
PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")
# Whether a file can be read is found out, and reported, by the work itself.
PATH = click.Path(readable=False)


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


def _set_level(level: int) -> Callable[[click.Context, click.Parameter, bool], None]:
    return lambda context, _, given: context.meta.update(level=level) if given else None


verbosity = together(
    click.option(
        "-q", "--quiet", is_flag=True, expose_value=False, callback=_set_level(40), help="Only errors."
    ),
    click.option(
        "-v", "--verbose", is_flag=True, expose_value=False, callback=_set_level(10), help="Every step."
    ),
)


def reported(command: Command) -> Command:
    """Adds -q and -v, and turns expected failures into a message and exit status 1."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        from actionrec.cli.console import reporting

        with reporting(click.get_current_context().meta.get("level", 20)):
            command(**arguments)

    return verbosity(run)


def checked(kind: Callable[..., T], *arguments: Any, **options: Any) -> T:
    """Settings that refuse their values are a usage error."""
    try:
        return kind(*arguments, **options)
    except ValueError as error:
        raise click.UsageError(str(error)) from error


def given(*names: str) -> list[str]:
    """Those of the named options that the user typed."""
    source = click.get_current_context().get_parameter_source
    return [name for name in names if source(name) is ParameterSource.COMMANDLINE]


def ending_in(*suffixes: str) -> Callable[[click.Context, click.Parameter, str | None], str | None]:
    def check(context: click.Context, parameter: click.Parameter, path: str | None) -> str | None:
        if path is not None and not path.lower().endswith(suffixes):
            raise click.BadParameter(f"the name must end in {' or '.join(suffixes)}")
        return path

    return check


def output_format(*styles: str) -> Callable[[Command], Command]:
    return click.option(
        "--format", "style", type=click.Choice(styles), default=styles[0], help="How to print."
    )


feature_options = together(
    click.option(
        "--features",
        type=click.Choice(FEATURE_SETS),
        default=FeatureSettings.features,
        help="full: body, scene and motion. body: joints, quick. scene: the picture's look. "
        "motion: outline and flow, with no download. paper: the published 50 counts.",
    ),
    click.option(
        "--step",
        default=FeatureSettings.step,
        help="Frames between key frames (at 25 a second, but for paper).",
    ),
    click.option("--blur", default=FeatureSettings.blur, help="paper: size of the Gaussian blur."),
    click.option(
        "--threshold", default=FeatureSettings.threshold, help="paper: share of the strongest upright edge."
    ),
    click.option("--min-edge", default=FeatureSettings.min_edge, help="paper: the lowest threshold."),
    click.option("--closing", default=FeatureSettings.closing, help="paper: size of the closing."),
)


def check_features(options: dict[str, Any]) -> None:
    settings = checked(FeatureSettings, **{name: options[name] for name in vars(FeatureSettings())})
    if settings.features != "paper" and (idle := given("blur", "threshold", "min_edge", "closing")):
        raise click.UsageError(f"--{idle[0].replace('_', '-')} needs --features paper")


recipe_options = together(
    click.option("--alpha", default=Recipe.alpha, help="Laplace smoothing."),
    click.option(
        "--bins", default=Recipe.bins, help="Bins a feature; 0 keeps the raw counts of paper features."
    ),
    click.option("--parent", type=int, help="SPODE's super-parent, from 0.  [default: by cross-validation]"),
)
parallel_options = together(
    click.option("-j", "--jobs", type=click.IntRange(1), help="Clips at a time.  [default: every core]"),
    click.option(
        "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster; files need a shared path."
    ),
)
span_options = together(
    click.option(
        "--start", default="0", type=seconds, metavar="TIME", help="Begin here, such as 65 or 1:05."
    ),
    click.option("--end", type=seconds, metavar="TIME", help="Stop here."),
)


def _rate(text: str) -> float:
    from actionrec.features.timing import check_rate

    check_rate(rate := float(text))
    return rate


fps_option = click.option(
    "--fps", type=_rate, metavar="RATE", help="Frames a second as filmed.  [default: the file's own timing]"
)
track_option = click.option(
    "--track", type=click.IntRange(1), metavar="N", help="This person, as 'predict --everyone' numbers them."
)
force_option = click.option("--force", is_flag=True, help="Let the output replace a file of any kind.")
model_option = click.option(
    "-m",
    "--model-file",
    type=PATH,
    help=f"The model, or 'bundled'.  [default: ./{DEFAULT_MODEL}, else bundled]",
)


def span(start: float, end: float | None) -> tuple[float, float]:
    if end is not None and end <= start:
        raise click.UsageError("--end must be after --start")
    return start, math.inf if end is None else end


def chosen_model(model_file: str | None) -> tuple["Model", str]:
    """The model and its name: a path, or 'bundled'. Says which model that is."""
    from actionrec.api.arguments import load_model
    from actionrec.cli.console import log
    from actionrec.recognizer.modelfile import BUNDLED_NAME

    if model_file is None:
        model_file = f"./{DEFAULT_MODEL}" if os.path.lexists(DEFAULT_MODEL) else BUNDLED_NAME
    model = load_model(model_file)
    if model_file == BUNDLED_NAME:
        log.info("using the bundled model (%s)", ", ".join(model.labels))
    else:
        log.info("using the model %s", model_file)
    return model, model_file


def grouped(groups: dict[str, tuple[str, ...]]) -> type[click.Command]:
    """A command whose help lists the named options under headings, and the rest last."""

    class Grouped(click.Command):
        def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
            records = {
                p.name: p.get_help_record(ctx) for p in self.get_params(ctx) if isinstance(p, click.Option)
            }
            sections = {heading: [records.pop(name) for name in names] for heading, names in groups.items()}
            for heading, own in (sections | {"Running": list(records.values())}).items():
                with formatter.section(heading):
                    formatter.write_dl(list(filter(None, own)))

    return Grouped


def start_worker_early(module: str, *, wanted: bool) -> None:
    """Call it before the command's heavy imports. The worker ends with the command."""
    from actionrec.features.parallel import head_start

    if wanted:
        click.get_current_context().with_resource(head_start(module))
