"""Where the window was, and where it can be now."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct, structs

from memhub.system.files import write_atomically

MINIMUM_SIZE = (760, 480)
_FILE = "placement.json"
# Room for a title bar and a panel.
_MARGIN = 80


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Placement(Struct, frozen=True):
    """The size and place are those that it has when it is not maximized. With no place, it is centred."""

    size: tuple[int, int] = (1180, 760)
    place: tuple[int, int] | None = None
    is_maximized: bool = False


def load(folder: Path) -> Placement:
    try:
        return msgspec.json.decode((folder / _FILE).read_bytes(), type=Placement)
    except (OSError, ValueError):
        return Placement()


def save(folder: Path, placement: Placement) -> None:
    with suppress(OSError):
        write_atomically(folder / _FILE, msgspec.json.encode(placement))


def fitted(placement: Placement, monitors: Sequence[Box]) -> Placement:
    """Wholly on the monitor that has most of it, or centred on the first if none has any."""
    if not monitors:
        return structs.replace(placement, size=_at_least_minimum(*placement.size), place=None)
    x, y = placement.place or (0, 0)
    window = Box(x, y, *placement.size)
    monitor = max(monitors, key=lambda each: _overlap(window, each))
    is_lost = placement.place is None or not _overlap(window, monitor)
    if is_lost:
        monitor = monitors[0]
    width, height = _at_least_minimum(
        min(window.width, monitor.width),
        window.height if window.height <= monitor.height else monitor.height - _MARGIN,
    )
    if is_lost:
        x, y = monitor.x + (monitor.width - width) // 2, monitor.y + (monitor.height - height) // 2
    x = max(monitor.x, min(x, monitor.x + monitor.width - width))
    y = max(monitor.y, min(y, monitor.y + monitor.height - height))
    return Placement((width, height), (x, y), placement.is_maximized)


class Tracker:
    """Follows the window from what it reports.

    Systems report a size or place that differs from the one asked for by a frame or a shadow. So what was asked for
    stands until the report changes, or the window would creep at each opening.
    """

    def __init__(self, asked: Placement) -> None:
        self.placement = self._asked = asked
        self._first: Box | None = None

    def observe(self, box: Box, *, is_maximized: bool) -> None:
        if is_maximized:
            self.placement = structs.replace(self.placement, is_maximized=True)
            return
        first = self._first = self._first or box
        size = _meant((box.width, box.height), (first.width, first.height), self._asked.size)
        self.placement = Placement(size, _meant((box.x, box.y), (first.x, first.y), self._asked.place))


def _meant(now: tuple[int, int], first: tuple[int, int], asked: tuple[int, int] | None) -> tuple[int, int]:
    if asked and now == first and all(abs(one - other) <= _MARGIN for one, other in zip(first, asked, strict=True)):
        return asked
    return now


def _at_least_minimum(width: int, height: int) -> tuple[int, int]:
    return max(width, MINIMUM_SIZE[0]), max(height, MINIMUM_SIZE[1])


def _overlap(one: Box, other: Box) -> int:
    width = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    height = min(one.y + one.height, other.y + other.height) - max(one.y, other.y)
    return max(width, 0) * max(height, 0)
