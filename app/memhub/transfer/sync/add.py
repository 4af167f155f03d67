"""Adding a remote: one's own, a new one for a team, or a team's that is there already."""

import re
from pathlib import Path
from typing import Annotated

from msgspec import Meta, structs

from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, Unavailable
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.core.paths import typed_path
from memhub.core.redaction import mask_secrets
from memhub.core.text import flag
from memhub.projects.addresses import may_be_one_remote, normalise_remote
from memhub.projects.checkouts import checkouts_of
from memhub.projects.models import Project, all_projects, refuse_unfiled
from memhub.projects.resolve import ProjectRef, identify_project
from memhub.store.database import in_bulk
from memhub.transfer.models import Remote
from memhub.transfer.sync.exchange import look, take_in
from memhub.transfer.sync.preview import Preview, preview_of
from memhub.transfer.sync.remotes import RemoteView, all_remotes, drop, exclusively, repository_of, view

_IS_URL = re.compile(r"(?:https?|ssh|git|file)://\S|(?:[\w.-]+@)?\w[\w.-]+:(?![:\\]|//)\S")


class Added(RemoteView):
    # For a team's remote: what its first sync will send.
    preview: Preview | None


@operation("sync.add", Effect.WRITE, person_only=True, lock="manual", about_all_projects=True)
def add(
    call: Call,
    remote: Annotated[str, Verbatim, Meta(max_length=2000), "A git remote: an address, or a bare repository's folder."],
    *,
    name: Annotated[
        Annotated[str, Meta(max_length=64)] | None, "What to call it. Default: the repository's name."
    ] = None,
    projects: Annotated[list[str] | None, "Share these projects with a team. Default: what the remote is for."] = None,
    join: Annotated[bool, "Join a team, and refuse a remote that is no team's."] = False,
    force: Annotated[bool, "Sync everything even to a repository that may not be yours alone."] = False,
) -> Added:
    """Sync with a git remote, using your own git credentials. MemHub uses only its branch memhub-sync.

    A team's remote is joined by its address alone. Nothing goes to a team before your next 'sync now'.
    """
    url = _address(remote.strip(), call.caller.folder)
    project_refs = [identify_project(project, call.caller.folder) for project in projects or ()]
    if projects is not None and not (project_refs and all(each and (each.name or each.place) for each in project_refs)):
        raise InvalidInput("Choose at least one project. Global memories go only to a remote that syncs everything.")
    with exclusively(call), in_bulk():
        added = _insert(call, url, name, [each for each in project_refs if each], force)
        try:
            _meet(call, added, must_be_teams=join, is_forced=force)
        except BaseException:
            drop(call, added)
            raise
        with call.transaction():
            call.touch("added", "remote", None)
    return Added(**structs.asdict(view(call, added)), preview=preview_of(call, added) if added.project_ids else None)


def _meet(call: Call, remote: Remote, *, must_be_teams: bool, is_forced: bool) -> None:
    """Find out whose it is, and read a team's. One that cannot be reached now is met at its first sync."""
    repository, manifest, tip = repository_of(call, remote), None, None
    try:
        tip, manifest = look(call, remote, repository)
    except Unavailable:
        if must_be_teams:
            raise
    is_teams = remote.project_ids is not None or (manifest is not None and manifest.projects is not None)
    if must_be_teams and not is_teams:
        raise InvalidInput(
            "No team shares a project at {url} yet. Ask whoever shares it to sync first.", url=remote.url
        )
    if not (is_teams or is_forced) and (owner := _project_kept_in(remote.url)):
        raise InvalidInput(
            "That repository holds the code of {name}, and whoever can read it would get all your memories. "
            "Use a private one of its own, share only that project, or use it anyway ({option}).",
            option=flag("--force"),
            name=owner.name,
        )
    if is_teams and manifest:
        take_in(call, remote, repository, tip, manifest)
        call.notice("What the team has shared so far is here now.")


def _insert(call: Call, url: str, name: str | None, project_refs: list[ProjectRef], is_forced: bool) -> Remote:
    with call.transaction():
        known = all_remotes()
        if duplicate := next(
            (each for each in known if each.url == url or each.name.lower() == (name or "").lower()), None
        ):
            raise Conflict(
                "There is already a remote '{name}' at {url}. Remove it first.", name=duplicate.name, url=duplicate.url
            )
        ids = [str(each.register(call).project_id) for each in project_refs]
        for id in ids:
            refuse_unfiled(id)
        added = Remote(name=(name or "").strip() or _free_name(url, known), url=url, project_ids=ids or None)
        added.stage = "chosen" if is_forced and not ids else "new"
        added.insert_row()
    return added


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
