"""Whose a remote's branch is, one person's or a team's, and holding this device to that."""

from pathlib import Path

import msgspec

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Refused
from memhub.core.text import flag
from memhub.projects.models import Project, project_names
from memhub.store import local, people
from memhub.transfer import identity
from memhub.transfer.models import Remote
from memhub.transfer.records import duplicates, names, wire
from memhub.transfer.sync import layout
from memhub.transfer.sync.git import Repository
from memhub.transfer.sync.scope import is_kin

# A sync with nothing to send makes a commit only this often, to say that it took place.
_SIGN_SECONDS = 3600
_ONLY_PERSONAL = ("agent", "role", "team")


def check_kind(remote: Remote, manifest: layout.Manifest, repository: Repository, tip: str | None) -> None:
    """Refuse a branch that is not what the person took it for, where going on could send too much."""
    if manifest.person and remote.project_ids is not None:
        raise Refused(
            "{url} is one person's remote, and holds all that they have. Use another repository for a team.",
            url=remote.url,
        )
    is_unmarked = tip and not manifest.person and manifest.projects is None
    if (
        tip
        and is_unmarked
        and remote.project_ids is None
        and remote.stage == "new"
        and not _has_globals(repository, tip)
    ):
        raise Refused(
            "{url} does not say whether it is a team's or your own. To join a team, add it with the projects "
            "to share ({projects}). If it is your own, use it anyway ({option}).",
            projects=flag("--projects"),
            option=flag("--force"),
            url=remote.url,
        )


def adopt(call: Call, remote: Remote, manifest: layout.Manifest) -> None:
    """Before anything is read. A team's branch makes it a team's remote, whatever it was added as."""
    with call.transaction():
        if manifest.projects is not None and remote.project_ids is None:
            if remote.pushed_seq:
                call.notice(
                    "{name} is a team's remote. From now on only {projects} goes there, and the rest is withdrawn.",
                    name=remote.name,
                    projects=list(manifest.projects.values()),
                )
            remote.stage = "chosen" if remote.pushed_seq else "joining"
            remote.project_ids = list(manifest.projects)
            remote.save()
        if remote.project_ids is not None:
            identity.introduce(call)
        if remote.project_ids is None and (homes := sorted(set(manifest.homes))) != local.get(names.HOMES, []):
            local.put(names.HOMES, homes)
        if remote.stage == "chosen" and remote.project_ids is not None:
            identity.tell_apart(call)


def settle(call: Call, remote: Remote, manifest: layout.Manifest) -> None:
    """After everything is read."""
    if remote.stage == "new" and remote.project_ids and manifest.projects is not None:
        _refuse_other_projects(remote.project_ids, manifest.projects)
    with call.transaction():
        identity.introduce(call, manifest.person)  # Only now is the person's own record here, with their name.
        if remote.stage == "chosen" and remote.pushed_seq:
            identity.own_this_device(call)
        identity.reconcile(call)
        stored = Remote.where("id = ?", remote.id)[0]
        was = (stored.stage, stored.seen)
        if remote.project_ids is not None and remote.stage not in ("waiting", "running"):
            if remote.stage == "chosen" and remote.pushed_seq:  # Look at everything again, for what is now private.
                stored.stage, stored.pushed_seq = "running", 0
            else:
                stored.stage = "waiting"
        stored.seen = manifest.seen
        if was != (stored.stage, stored.seen):
            stored.save()
        remote.stage, remote.pushed_seq, remote.project_ids = stored.stage, stored.pushed_seq, stored.project_ids


def sign(remote: Remote, manifest: layout.Manifest, *, is_pushing: bool) -> bool:
    """Bring the manifest up to date. Returns whether there is anything to commit."""
    before, me = msgspec.json.encode(manifest), people.my_id() or ""
    if remote.project_ids is None:
        manifest.person, manifest.homes = me, sorted({*manifest.homes, str(Path.home())})
    else:
        if manifest.projects is None:
            gone, known = duplicates.survivors(), project_names()
            manifest.projects = {gone.get(id, id): known.get(gone.get(id, id), id) for id in remote.project_ids}
        if is_pushing or manifest.seen.get(me, "") < clock.now(-_SIGN_SECONDS):
            manifest.seen = manifest.seen | {me: clock.now()}
    return is_pushing or msgspec.json.encode(manifest) != before


def _refuse_other_projects(chosen: list[str], theirs: dict[str, str]) -> None:
    gone = duplicates.survivors()
    known = [project for id in theirs if (project := Project.ever_with_id(gone.get(id, id)))]
    for project in (Project.find(gone.get(id, id)) for id in chosen):
        if not any(is_kin(each, project) for each in known):
            raise Refused(
                "That team shares {projects}, and not {name}. Join it by its address alone, "
                "or use another repository for {name}.",
                projects=list(theirs.values()),
                name=project.name,
            )


def _has_globals(repository: Repository, tip: str) -> bool:
    """No team's branch was meant to hold what belongs to no project. Nor is an empty one anybody's."""
    files = layout.in_order(repository.changed_files(None, tip))
    for data in repository.read([file.blob for file in files], layout.MAX_FILE_BYTES) if files else ():
        for line in (data or b"").splitlines():
            try:
                entry = msgspec.json.decode(line, type=wire.Entry)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                continue
            contents = [step.content for step in entry.revisions if step.content]
            if entry.type in _ONLY_PERSONAL or any(each.get("project_id", "") is None for each in contents):
                return True
    return not files
