"""File claims: who is editing what."""

from typing import Annotated

from msgspec import Meta, Struct

from memhub.collab import fields, leases, presence
from memhub.collab.file_claims import paths
from memhub.collab.models import Holder, Lease, Presence
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.operation import AllProjects, Effect, Limit, operation
from memhub.projects.models import project_names
from memhub.store.database import sql
from memhub.store.labels import shorten
from memhub.store.records import in_scope
from memhub.system.process_ids import has_ended

CLAIM_SECONDS = 2 * 3600
MAX_PATH_LENGTH = 1000


class FileClaim(Struct):
    path: str
    holder: str
    # The holder's conversation, as the address of a message.
    address: str
    note: str
    # Made by an edit rather than asked for.
    automatic: bool
    # The holder has exited, so the claim stops nobody.
    exited: bool
    project: str
    project_id: str | None
    created_at: str
    expires_at: str


class Claimed(Struct):
    # False if another holds any of them.
    ok: bool
    claimed: list[str]
    conflicts: list[FileClaim]


class Released(Struct):
    released: list[str]


class Board(Struct):
    claims: list[FileClaim]


@operation("file.claim", Effect.WRITE, scoped=True, lock="manual")
def claim(
    call: Call,
    files: Annotated[list[str], Meta(min_length=1, max_length=500), "Files or folders. * stands for any text."],
    *,
    note: Annotated[str, "What you are doing to them."] = "",
    replace: Annotated[bool, "Release your other claims in this project."] = False,
    seconds: fields.Seconds = CLAIM_SECONDS,
) -> Claimed:
    """Say that you are editing files. You get those that are free, and are told who has the rest."""
    wanted = _anchored(call, files)
    with call.transaction():
        me = presence.check_in(call)
        if replace:
            _drop([lease for lease in current(call.scope.project_id) if lease.holder == me.holder])
        held = [lease for lease in facing(me.holder, call.scope.project_id) if lease.is_live]
        conflicts = {path: in_the_way(held, path, me.holder) for path in wanted}
        free = [path for path in wanted if not conflicts[path]]
        for path in free:
            take(call, me, path, seconds, note=shorten(note, 200))
        if free:
            call.touch("claimed", "file", None, call.scope.project_id)
        if len(free) < len(wanted):
            call.notice("{count} of these could not be claimed, since others hold them.", count=len(wanted) - len(free))
        others = {lease.seq: lease for found in conflicts.values() for lease in found}
        return Claimed(not others, free, views(list(others.values())))


@operation("file.release", Effect.WRITE, scoped=True, lock="manual")
def release(
    call: Call,
    files: Annotated[list[str] | None, "Files or folders. Default: all of yours in the project."] = None,
    *,
    holder: Annotated[str | None, "Release this tool's instead. Only the user can."] = None,
) -> Released:
    """Give up claims on files. Given paths, the user can release anyone's."""
    wanted = [paths.comparable(path) for path in _anchored(call, files or [])]
    with call.transaction():
        me, is_user = presence.check_in(call).holder, call.caller.is_user
        if holder and holder != me.name and not is_user:
            raise InvalidInput("Only the user can release another's claims. Message {name} instead.", name=holder)

        def is_meant(lease: Lease) -> bool:
            if wanted and not any(paths.covers(path, lease.subject) for path in wanted):
                return False
            if is_user and (holder or wanted):
                return holder in (None, "", lease.name, lease.holder.address)
            return lease.holder.could_be(me)

        found = list(filter(is_meant, current(call.scope.project_id)))
        _drop(found)
        if found:
            call.touch("released", "file", None, call.scope.project_id)
    return Released([lease.path for lease in found])


@operation("file.list", Effect.READ, scoped=True)
def board(call: Call, *, all_projects: AllProjects = False, limit: Limit = 200) -> Board:
    """List who is editing what, the latest first."""
    scope, values = in_scope(call, all_projects)
    condition = f"kind = 'file' AND expires_at > ? AND {scope} ORDER BY +seq DESC LIMIT ?"
    return Board(views(Lease.where(condition, clock.now(), *values, limit)))


def current(project_id: str | None) -> list[Lease]:
    return Lease.where("kind = 'file' AND expires_at > ? AND project_id IS ?", clock.now(), project_id)


def facing(me: Holder, project_id: str | None) -> list[Lease]:
    """The claims that are news to a conversation. Someone who works in one conversation after another meets none."""

    def is_left_over(lease: Lease) -> bool:
        if not lease.is_live:
            return lease.is_automatic or lease.name == me.name
        return lease.is_automatic and lease.holder in replaced

    claims = current(project_id)
    replaced = {holder for holder in {lease.holder for lease in claims} if presence.has_replaced(me, holder)}
    return [lease for lease in claims if not is_left_over(lease)]


def in_the_way(claims: list[Lease], path: str, me: Holder) -> list[Lease]:
    subject = paths.comparable(path)
    return [lease for lease in claims if not lease.holder.could_be(me) and paths.overlap(lease.subject, subject)]


def take(call: Call, me: Presence, path: str, seconds: int, *, note: str = "", is_automatic: bool = False) -> None:
    """Claim a path that no other running conversation holds."""
    lease = leases.draft(call, me, "file", paths.comparable(path), seconds)
    lease.project_id, lease.path, lease.note, lease.is_automatic = call.scope.project_id, path, note, is_automatic
    for earlier in Lease.where("kind = 'file' AND subject = ? AND project_id IS ?", lease.subject, lease.project_id):
        if earlier.holder.could_be(me.holder) and earlier.is_live:
            lease.created_at, lease.note = earlier.created_at, note or earlier.note
            if is_automatic and not earlier.is_automatic:
                lease.is_automatic, lease.expires_at = False, max(lease.expires_at, earlier.expires_at)
        _drop([earlier])
    if lease.is_automatic:  # A conversation that has called no MCP tool is known only by its tool's process.
        lease.process = me.process or me.host
    lease.insert_row()


def views(claims: list[Lease]) -> list[FileClaim]:
    names = project_names()
    return [
        FileClaim(
            lease.path,
            lease.name,
            lease.holder.address,
            lease.note,
            lease.is_automatic,
            has_ended(lease.process),
            names[lease.project_id],
            lease.project_id,
            lease.created_at,
            lease.expires_at,
        )
        for lease in claims
    ]


def _anchored(call: Call, files: list[str]) -> list[str]:
    if any(not file.strip() or len(file) > MAX_PATH_LENGTH or not file.isprintable() for file in files):
        raise InvalidInput("A path is one line of 1 to {limit} characters. Correct it.", limit=MAX_PATH_LENGTH)
    return list(dict.fromkeys(paths.anchor(call, file) for file in files))


def _drop(claims: list[Lease]) -> None:
    for lease in claims:
        sql("DELETE FROM lease WHERE seq = ?", lease.seq)
