"""Times as people write them."""

import math
import re

_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]?\d(?:\.\d*)?)")
_NUMBER = re.compile(r"\+?((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*s?", re.IGNORECASE)


def seconds(text: str) -> float:
    """Seconds from 12.5, 5E-01, 1:05 or 1:02:05.5. Anything else is a ValueError that says so."""
    if clock := _CLOCK.fullmatch(text.strip()):
        hours, minutes, rest = (float(part or 0) for part in clock.groups())
        return 3600 * hours + 60 * minutes + rest
    if (number := _NUMBER.fullmatch(text.strip())) and math.isfinite(value := float(number[1])):
        return value
    raise ValueError(f"expected seconds such as 12.5, 1:05 or 1:02:05.5, got '{text}'")
