"""Frame rates that the user gives, or that have to be assumed."""

import logging
import math

log = logging.getLogger(__name__)


def check_rate(fps: float | None) -> None:
    if fps is not None and not 0 < fps < math.inf:
        raise ValueError(f"fps must be a positive number, got {fps:g}")


def assumed_rate(fps: float | None) -> str | None:
    if fps is None:
        return None
    return f"it has no timing, so {fps:g} frames a second is assumed; give its true rate with --fps"


def warn_about(path: str, damage: str | None, assumed_fps: float | None) -> None:
    for warning in filter(None, [damage, assumed_rate(assumed_fps)]):
        log.warning("%s: %s", path, warning)
