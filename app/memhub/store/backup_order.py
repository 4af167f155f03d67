"""The order in which backups were made and restored. Their names cannot tell it, since a clock can be wrong."""

import os
from collections.abc import Iterable
from typing import Literal, NamedTuple

from memhub.core.paths import Home

BEFORE_RESTORE = "before-restore"
# Beside the backups, since it is needed when the store is lost; and named like them, so that it is purged with them.
_FILE = "00000000T000000.000Z-order.txt"


class Order(NamedTuple):
    # Oldest first, with those that are gone.
    names: list[str]
    # Those that lead up to the store as it is. The others hold a state that a restore turned away from.
    accepted: set[str]


def note(home: Home, event: Literal["made", "restored"], name: str) -> None:
    """Appending needs no lock. The line break comes first, so that a line that was cut short spoils no other."""
    with os.fdopen(os.open(home.backups / _FILE, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
        file.write(f"\n{event} {name}".encode())
        file.flush()
        os.fsync(file.fileno())


def events(home: Home) -> list[tuple[str, str]]:
    try:
        lines = (home.backups / _FILE).read_text(encoding="utf-8", errors="replace").splitlines()
    except FileNotFoundError:
        return []
    return [(event, name) for event, _, name in (line.partition(" ") for line in lines)]


def replay(history: Iterable[tuple[str, str]]) -> Order:
    """Each backup follows the one last made or restored. So undoing a restore accepts again what it had rejected."""
    follows: dict[str, str | None] = {}
    latest: str | None = None
    for event, name in history:
        if event == "restored":
            latest = name if name in follows else None
        elif event == "made" and name not in follows:
            follows[name] = latest
            if not name.endswith(BEFORE_RESTORE):
                latest = name
    accepted = set()
    while latest:
        accepted.add(latest)
        latest = follows[latest]
    return Order(list(follows), accepted)
