"""Choosing the git remotes to sync with."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, unknown
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.core.paths import typed_path
from memhub.core.redaction import mask_secrets
from memhub.core.text import Text
from memhub.projects.addresses import may_be_one_remote, normalise_remote
from memhub.projects.checkouts import checkouts_of
from memhub.projects.models import Project, all_projects, project_names, refuse_unfiled
from memhub.projects.resolve import identify_project
from memhub.store import local
from memhub.system.files import locked
from memhub.transfer.models import Remote
from memhub.transfer.records import duplicates, ledger
from memhub.transfer.sync.git import Repository

_WAIT_SECONDS = 120
_IS_URL = re.compile(r"(?:https?|ssh|git|file)://\S|(?:[\w.-]+@)?\w[\w.-]+:(?![:\\]|//)\S")

RemoteName = Annotated[str, "The remote's name or address."]


class RemoteView(Struct):
    name: str
    url: str
    # None when everything is synced.
    projects: list[str] | None
    # "failing" passes by itself, as when offline; "blocked" needs a person.
    state: Literal["new", "synced", "failing", "blocked"]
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


@operation("sync.add", Effect.WRITE, person_only=True, lock="manual", about_all_projects=True)
def add(
    call: Call,
    remote: Annotated[str, Verbatim, Meta(max_length=2000), "A git remote: an address, or a bare repository's folder."],
    *,
    name: Annotated[
        Annotated[str, Meta(max_length=64)] | None, "What to call it. Default: the repository's name."
    ] = None,
    projects: Annotated[list[str] | None, "Share only these projects, as with a team. Default: everything."] = None,
    force: Annotated[bool, "Sync everything even to a repository that holds a project's code."] = False,
) -> RemoteView:
    """Sync with a git remote, using your own git credentials. MemHub uses only its branch memhub-sync."""
    url = _address(remote.strip(), call.caller.folder)
    project_refs = [identify_project(project, call.caller.folder) for project in projects or ()]
    if projects is not None and not (project_refs and all(each and (each.name or each.place) for each in project_refs)):
        raise InvalidInput("Choose at least one project. Global memories go only to a remote that syncs everything.")
    if projects is None and not force and (owner := _project_kept_in(url)):
        raise InvalidInput(
            "That repository holds the code of {name}, and whoever can read it would get all your memories. "
            "Use a private one of its own, share only that project, or use it anyway (--force).",
            name=owner.name,
        )
    with call.transaction():
        known = all_remotes()
        if duplicate := next(
            (each for each in known if each.url == url or each.name.lower() == (name or "").lower()), None
        ):
            raise Conflict(
                "There is already a remote '{name}' at {url}. Remove it first.", name=duplicate.name, url=duplicate.url
            )
        ids = [str(each.register(call).project_id) for each in project_refs if each]
        for id in ids:
            refuse_unfiled(id)
        added = Remote(name=(name or "").strip() or _free_name(url, known), url=url, project_ids=ids or None)
        added.insert_row()
        call.touch("added", "remote", None)
    return view(call, added)


@operation("sync.remove", Effect.WRITE, person_only=True, lock="manual")
def remove(call: Call, remote: RemoteName) -> RemoteView:
    """Stop syncing with a remote. What is here and what is there both stay."""
    with exclusively(call):
        with call.transaction():
            found = find_remote(remote)
            ledger.start_over(found)
            found.delete_instance()
            call.touch("removed", "remote", None)
        repository_of(call, found).delete()
    return view(call, found)


@operation("sync.status", Effect.READ)
def status(call: Call) -> SyncStatus:
    """Show each remote, and how its last sync went."""
    return SyncStatus(local.device_id(), local.setting("sync.automatic"), [view(call, each) for each in all_remotes()])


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
        projects=remote.project_ids and [names.get(gone.get(id, id), id) for id in remote.project_ids],
        state="synced" if remote.synced_at else "new",
        synced_at=remote.synced_at,
        problem=Text.from_stored({"template": failure["template"], "values": details}) if failure else None,
        record_type=details.get("what"),
        record_id=details.get("id"),
        skipped=remote.skipped,
    )
    if failure:
        found.state = "blocked" if failure["code"] == "refused" else "failing"
    return found


def _address(given: str, folder: str | None) -> str:
    if mask_secrets(given)[1]:
        raise InvalidInput(
            "The address holds a password or token. Leave it out, and let git's credential helper keep it."
        )
    if _IS_URL.match(given) and given.isprintable() and not given.startswith("-"):
        return given
    path = typed_path(given, folder)
    if not given or not (path.is_dir() or Path(given).is_absolute()):
        raise InvalidInput(
            "'{given}' is neither a git address nor a folder. Give one such as git@github.com:you/memory.git.",
            given=given[:200],
        )
    return str(path.resolve())


def _project_kept_in(url: str) -> Project | None:
    remote = normalise_remote(url)
    for project in all_projects():
        if any(url in (checkout.path, checkout.source) for checkout in checkouts_of(project.id)):
            return project
        if remote and any(may_be_one_remote(remote, known) for known in project.remotes):
            return project
    return None


def _free_name(url: str, known: list[Remote]) -> str:
    base = re.split(r"[/\\:]", url.rstrip("/\\"))[-1].removesuffix(".git")[:60] or "remote"
    taken = {each.name.lower() for each in known}
    names = (base, *(f"{base}-{number}" for number in range(2, len(known) + 3)))
    return next(name for name in names if name.lower() not in taken)
