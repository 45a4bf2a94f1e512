"""Checking that values read from a file have the types that our dataclasses declare."""

import dataclasses
import math
import types
import typing
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
_hints = cache(typing.get_type_hints)


def parse(kind: type[T], value: Any) -> T:
    """`value`, made of dicts, lists and scalars, as a `kind`. Raises ValueError if it isn't one."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is types.UnionType:  # only ever X | None
        return typing.cast(T, None) if value is None else parse(arguments[0], value)
    if dataclasses.is_dataclass(kind):
        hints = _hints(kind)
        if isinstance(value, dict) and value.keys() == hints.keys():
            return kind(**{name: parse(hints[name], item) for name, item in value.items()})
    elif origin is dict:
        if isinstance(value, dict):
            items = {parse(arguments[0], k): parse(arguments[1], v) for k, v in value.items()}
            return typing.cast(T, items)
    elif origin in (list, tuple):
        fixed = origin is tuple and ... not in arguments
        if isinstance(value, list | tuple) and (not fixed or len(value) == len(arguments)):
            return origin(parse(arguments[0], item) for item in value)
    elif (type(value) in (int, float) and math.isfinite(value)) if kind is float else type(value) is kind:
        return typing.cast(T, value)
    raise ValueError(f"expected {kind.__name__}, got {type(value).__name__}")
