"""Finding and installing a newer MemHub. Nothing here touches the network until a person asks."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Struct

from memhub import __version__
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, NotFound
from memhub.core.operation import Effect, operation
from memhub.store import local
from memhub.system.files import locked
from memhub.system.installation import Kind, installation
from memhub.upkeep import installers
from memhub.upkeep.feed import Release

_LAST_CHECK = "update:last_check"


class Update(Struct):
    version: str
    kind: Kind
    state: Literal["source", "no_feed", "unchecked", "current", "no_installer", "available", "downloaded", "started"]
    # What that means, and what to do about it.
    detail: str
    # What to run in a terminal, if that is the way on.
    command: str | None = None
    checked_at: str | None = None
    newest: str | None = None
    notes_url: str | None = None
    bytes: int | None = None
    # The verified installer.
    path: str | None = None


class _Check(Struct):
    at: str
    release: Release


@operation("update.show", Effect.READ)
def show(call: Call) -> Update:
    """Show this version, and what the last check for updates found. It does not use the network."""
    install, _ = installation(), call.translate
    if install.kind == "source":
        detail = _("This copy runs from source. Quit the app, then update it in a terminal:")
        return Update(__version__, install.kind, "source", detail, installers.source_command())
    if not install.feed:
        detail = _("This build has no release feed. Get newer versions where you got this one.")
        return Update(__version__, install.kind, "no_feed", detail)
    if (noted := local.get(_LAST_CHECK)) is None:
        return Update(__version__, install.kind, "unchecked", _("MemHub looks for updates only when you ask."))
    return _state(call, msgspec.convert(noted, _Check))


@operation("update.check", Effect.WRITE, person_only=True, lock="manual")
def check(call: Call) -> Update:
    """Ask the release feed whether there is a newer version. A source install is told its own command."""
    if (feed := _feed_url()) and not _ask(call, feed).release.is_newer:
        _clear_downloads(call)
    return show(call)


@operation("update.install", Effect.WRITE, person_only=True, lock="manual")
def install(call: Call, *, download_only: Annotated[bool, "Do not start the installer."] = False) -> Update:
    """Download the newest version, verify its size and checksum, and start its installer."""
    if (feed := _feed_url()) is None:
        return show(call)
    found = _ask(call, feed)
    update, _ = _state(call, found), call.translate
    if update.state == "current":
        return update
    path = _download(call, feed, found.release)
    update.path, update.state = str(path), "downloaded"
    if not download_only and installers.start(update.kind, path):
        update.state = "started"
    if update.kind == "deb":
        update.command = installers.apt_command(path)
    update.detail = {
        ("started", "deb"): _("The package is verified, and open in your system's installer. In a terminal, it is:"),
        ("started", "windows"): _("The installer is verified, and has started."),
        ("started", "macos"): _("The disk image is verified, and open. Quit MemHub, then drag it to Applications."),
        ("downloaded", "deb"): _("The package is verified. Install it in a terminal:"),
    }.get((update.state, update.kind), _("The installer is verified, and ready to be opened."))
    return update


def _feed_url() -> str | None:
    return None if installation().kind == "source" else installation().feed or None


def _ask(call: Call, feed: str) -> _Check:
    from memhub.upkeep.feed import Feed

    found = _Check(clock.now(), Feed(feed).newest(installation().kind))
    with call.transaction():
        local.put(_LAST_CHECK, msgspec.to_builtins(found))
    return found


def _state(call: Call, found: _Check) -> Update:
    release, _ = found.release, call.translate
    update = Update(__version__, installation().kind, "current", _("MemHub is up to date."), checked_at=found.at)
    if release.is_newer:
        update.newest, update.notes_url = release.version, release.notes_url
        if release.download:
            update.state, update.bytes = "available", release.download.size
            update.detail = _("MemHub {version} is available.").format(version=release.version)
        else:
            update.state, update.detail = "no_installer", _no_installer(release).message(_)
    return update


def _no_installer(release: Release) -> NotFound:
    return NotFound("MemHub {version} is out, but has no installer for this system.", version=release.version)


def _download(call: Call, feed: str, release: Release) -> Path:
    from memhub.upkeep.feed import Feed

    if (download := release.download) is None:
        raise _no_installer(release)
    path = call.home.folder("updates") / f"memhub-{release.version}{installers.SUFFIXES[installation().kind]}"
    busy = Conflict("The update is already being downloaded. Wait for that to finish.")
    with locked(call.home.root / "update.lock", 0, busy):
        _clear_downloads(call)
        Feed(feed).download(download, path, lambda done: call.progress(done, download.size))
    return path


def _clear_downloads(call: Call) -> None:
    for path in (call.home.root / "updates").glob("memhub-*"):
        with suppress(OSError):  # On Windows, an installer that is still running.
            path.unlink()
