"""What needs the user. Any screen's module can add its own sort of thing to Home."""

from collections.abc import Callable
from typing import Any

Finder = Callable[[], list[Any]]

# Each template, with the function that finds its items and its place on Home.
SOURCES: dict[str, tuple[int, Finder]] = {}


def needs_you(template: str, *, order: int = 50) -> Callable[[Finder], Finder]:
    """Show each item that the function returns on Home, by rendering `template` with `item`. See `ui.need`."""

    def register(finder: Finder) -> Finder:
        SOURCES[template] = (order, finder)
        return finder

    return register


def waiting() -> list[tuple[str, Any]]:
    in_order = sorted(SOURCES.items(), key=lambda source: source[1][0])
    return [(template, item) for template, (_, finder) in in_order for item in finder()]


def with_rest(items: list[dict[str, Any]], total: int, *, or_more: bool = False) -> list[dict[str, Any]]:
    """The last item shown says how many more wait behind it."""
    rest = total - len(items)
    return [item | {"rest": (f"{rest}+" if or_more else rest) if item is items[-1] else 0} for item in items]
