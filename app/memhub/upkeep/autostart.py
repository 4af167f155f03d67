"""Starting the app at login. The system's own entry is the only record of whether it does."""

import shutil
from pathlib import Path

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.core.paths import Home, default_home
from memhub.system.installation import app_command
from memhub.upkeep.login import Entry, login_item


class Autostart(Struct):
    enabled: bool
    # The file or registry value that holds the entry, and whether one for this data folder is there.
    location: str
    has_entry: bool
    # Its program has been moved or removed. The app mends this when it starts, and so does enabling.
    needs_repair: bool
    # A user has one entry. This is its data folder, if that is not this one.
    other_home: str | None


@operation("autostart.show", Effect.READ, lock="manual")
def show(call: Call) -> Autostart:
    """Show whether MemHub starts when you log in."""
    item = login_item()
    entry = item.read()
    if entry is None:
        return Autostart(False, item.location, False, False, None)
    if (other := _home_of(entry)).resolve() != call.home.root.resolve() and entry.command:
        return Autostart(False, item.location, False, False, str(other))
    is_on = entry.is_on and bool(entry.command)
    return Autostart(is_on, item.location, True, is_on and not shutil.which(entry.command[0]), None)


@operation("autostart.enable", Effect.WRITE, person_only=True, lock="manual")
def enable(call: Call) -> Autostart:
    """Start MemHub in the tray when you log in, with this data folder."""
    before = show(call)
    login_item().write(_command(call.home))
    if before.other_home:
        call.notice("MemHub no longer starts at login with the data in {path}.", path=before.other_home)
    return _changed(call, before)


@operation("autostart.disable", Effect.WRITE, person_only=True, lock="manual")
def disable(call: Call) -> Autostart:
    """Stop MemHub from starting when you log in. Your tools keep working without the app."""
    before = show(call)
    if before.has_entry:
        login_item().remove()
    return _changed(call, before)


@operation("autostart.repair", Effect.WRITE, lock="manual", internal=True)
def repair(call: Call) -> Autostart:
    """Point an entry whose program has gone at this one."""
    if show(call).needs_repair:
        login_item().write(_command(call.home))
    return show(call)


def _command(home: Home) -> list[str]:
    # The folder is always named: a login does not have the variables of the user's shell.
    return [*app_command(), "--background", "--home", str(home.root)]


def _home_of(entry: Entry) -> Path:
    named = dict(zip(entry.command, entry.command[1:], strict=False)).get("--home")
    return Path(named) if named else default_home()


def _changed(call: Call, before: Autostart) -> Autostart:
    after = show(call)
    if after != before:
        with call.transaction():
            call.touch("changed", "setting", "autostart")
    return after
