"""The git remotes that this device syncs with, and how each stands."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.errors import Conflict, unknown
from memhub.core.operation import Effect, operation
from memhub.core.text import Text
from memhub.projects.models import project_names
from memhub.store import local
from memhub.system.files import locked
from memhub.transfer.models import Remote
from memhub.transfer.records import duplicates, ledger
from memhub.transfer.sync.git import Repository

_WAIT_SECONDS = 120

RemoteName = Annotated[str, "The remote's name or address."]


class RemoteView(Struct):
    name: str
    url: str
    # None when everything is synced.
    projects: list[str] | None
    # "waiting" is a team's before the first push. "failing" passes by itself; "blocked" needs a person.
    state: Literal["new", "waiting", "synced", "failing", "blocked"]
    synced_at: str | None
    problem: str | None
    # The record that blocks the push.
    record_type: str | None
    record_id: str | None
    # Lines of the remote that could not be read, as file:line.
    skipped: list[str]


class SyncStatus(Struct):
    device: str
    automatic: bool
    remotes: list[RemoteView]


@operation("sync.remove", Effect.WRITE, person_only=True, lock="manual")
def remove(call: Call, remote: RemoteName) -> RemoteView:
    """Stop syncing with a remote. What is here and what is there both stay."""
    with exclusively(call):
        found = find_remote(remote)
        drop(call, found)
        with call.transaction():
            call.touch("removed", "remote", None)
    return view(call, found)


@operation("sync.status", Effect.READ)
def status(call: Call) -> SyncStatus:
    """Show each remote, and how its last sync went."""
    return SyncStatus(local.device_id(), local.setting("sync.automatic"), [view(call, each) for each in all_remotes()])


def drop(call: Call, remote: Remote) -> None:
    with call.transaction():
        ledger.start_over(remote)
        remote.delete_instance()
    repository_of(call, remote).delete()


def all_remotes() -> list[Remote]:
    return Remote.where("1 ORDER BY created_at")


def find_remote(name: str) -> Remote:
    known = all_remotes()
    if found := next((each for each in known if name.lower() == each.name.lower() or name == each.url), None):
        return found
    raise unknown("remote", name, (each.name for each in known))


def repository_of(call: Call, remote: Remote) -> Repository:
    return Repository(call.home.folder("sync") / f"{remote.id}.git", remote.url)


@contextmanager
def exclusively(call: Call) -> Iterator[None]:
    """One sync at a time for a home, whichever process runs it."""
    busy = Conflict("A sync is still running. Try again when it has finished.")
    with locked(call.home.folder() / "sync.lock", _WAIT_SECONDS, busy):
        yield


def view(call: Call, remote: Remote) -> RemoteView:
    names, gone, failure = project_names(), duplicates.survivors(), remote.failure
    details = failure["details"] if failure else {}
    found = RemoteView(
        name=remote.name,
        url=remote.url,
        projects=remote.project_ids
        and [names.get(id, id) for id in dict.fromkeys(gone.get(id, id) for id in remote.project_ids)],
        state="waiting" if remote.stage == "waiting" else "synced" if remote.synced_at else "new",
        synced_at=remote.synced_at,
        problem=Text.from_stored({"template": failure["template"], "values": details}) if failure else None,
        record_type=details.get("what"),
        record_id=details.get("id"),
        skipped=remote.skipped,
    )
    if failure:
        found.state = "blocked" if failure["code"] == "refused" else "failing"
    return found
