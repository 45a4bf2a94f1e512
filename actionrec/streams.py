"""Looking ahead and behind in an endless stream, in constant memory."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def blocks(items: Iterable[T], *, size: int, margin: int) -> Iterator[tuple[list[T], slice]]:
    """Yield `(window, core)`: each item once in `window[core]`, with neighbours on both sides.

    A core has up to `margin` items before and after it. The last core takes all that is left.
    """
    window: list[T] = []
    start = 0
    for item in items:
        if len(window) == start + size + margin:
            yield window, slice(start, start + size)
            dropped = max(0, start + size - margin)
            window, start = window[dropped:], start + size - dropped
        window.append(item)
    if start < len(window):
        yield window, slice(start, len(window))


def with_neighbours(items: Iterable[T]) -> Iterator[tuple[T, T, T]]:
    """Each item between the one before and the one after. At either end it is its own neighbour."""
    items = iter(items)
    for now in items:
        before = now
        for after in items:
            yield before, now, after
            before, now = now, after
        yield before, now, now
