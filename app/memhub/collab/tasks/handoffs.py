"""Handing work to another tool. What the first did not say is gathered from its notes, claims and checkout."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Struct

from memhub.collab import addresses, fields, leases, presence
from memhub.collab.delivered import assignment_of, mark_delivered
from memhub.collab.models import Handoff, Holder, Lease, Task, find_task
from memhub.collab.tasks.claim import claim
from memhub.collab.tasks.status import accept_handoff, close_handoffs, move, open_handoffs, require_unfinished
from memhub.collab.tasks.views import HandoffDetail, HandoffView, handoff_detail, handoff_view, notes_of
from memhub.core import clock
from memhub.core.call import PERSON, Call
from memhub.core.errors import Conflict, InvalidInput, Refused
from memhub.core.operation import AllProjects, Deleted, Effect, Limit, RevisionRead, operation
from memhub.core.redaction import mask_secrets
from memhub.history import database as history
from memhub.projects.models import GLOBAL, folders_of
from memhub.store import people
from memhub.store.database import sql
from memhub.store.labels import shorten
from memhub.store.records import in_scope
from memhub.system.git import git_output

if TYPE_CHECKING:
    from memhub.history.brief import Brief

_MAX_FILES = 50
_MAX_MEMORIES = 4
_NOTES_GATHERED = 8

HandoffId = Annotated[str, "The handoff's id, or the start of it."]
HandoffStatus = Literal["waiting", "taken", "closed"]
Files = Annotated[list[str] | None, "The files that matter."]


class Handoffs(Struct):
    handoffs: list[HandoffView]


@operation("handoff.add", Effect.WRITE, scoped=True, lock="manual")
def add(
    call: Call,
    goal: Annotated[str | None, "What the work is for. Default: the task's title."] = None,
    *,
    to: Annotated[str, f"Who continues: {addresses.HELP}."],
    task: Annotated[str | None, "The id of the task to hand over."] = None,
    done: Annotated[str, "What is done. Default: the task's notes."] = "",
    next: Annotated[str, "What is next. Default: the task's details."] = "",
    files: Annotated[list[str] | None, "Files that matter, besides those that were claimed."] = None,
    branch: Annotated[str, "The branch. Default: the one that is checked out."] = "",
    source: Annotated[str | None, "Whose work it was. Default: the task's holder, else yours."] = None,
    conversation: Annotated[
        str | None, "The conversation in History to fill it in from. Default: the giver's latest, if History is on."
    ] = None,
) -> HandoffDetail:
    """Have another tool continue a task or a piece of work. It is told at its next start or prompt.

    The first tool's claims are released. It need not take part: one that stopped without warning left notes and claims.
    """
    found = find_task(task) if task else None
    project_id = found.project_id if found else call.scope.project_id
    giver, root = _giver(call, found, source, project_id)
    # A person's own words need no more. Work that they pass on without any is taken from where it was done.
    recipient = addresses.recipient(call, to)
    # A conversation is one's own, so a teammate gets nothing of it unasked.
    is_wanted = conversation or not (
        done or people.is_teammates(recipient) or (giver.name == PERSON and (goal or found))
    )
    brief = _brief(call, conversation, giver, project_id) if is_wanted else None
    if not (found or brief or fields.tidy(goal or "")):
        raise InvalidInput("There is nothing to hand over. Give the goal, or the id of a task.")
    if brief and not (source or found) and giver.name == PERSON:
        giver, root = _giver(call, None, brief.client, project_id)
    earlier = _earlier(found, recipient) or Handoff()
    is_untouched = bool(earlier.seq and earlier.status == "waiting")  # Then its next steps and branch still hold.
    gathered = (_notes(found) if found else "", brief.summary if brief else "")
    handoff = Handoff(
        title=fields.one_line(
            "goal", fields.tidy(goal or "") or (found.title if found else shorten(brief.title if brief else "", 200))
        ),
        done=fields.tidy(done) or _with_news(earlier.done, "\n".join(filter(None, gathered))),
        next=fields.tidy(next) or (earlier.next if is_untouched else "") or (found.details if found else ""),
        branch=fields.tidy(branch)
        or (earlier.branch if is_untouched else "")
        or _git(root, "branch", "--show-current").strip(),
        author=call.caller.name,
        source=earlier.source if is_untouched and giver.name == PERSON else giver.name,
        recipient=recipient,
        participants=list(dict.fromkeys([*earlier.participants, giver.name])),
    )
    handoff.memory_ids = _relevant_memories(call, handoff, project_id)
    changed = _uncommitted(root)
    files = [_from_top(path, root) for path in files or ()]
    if brief and people.is_teammates(recipient):
        handoff.done = _without_untracked(handoff.done, [*changed, *brief.files], root)
    with call.transaction():
        mark_delivered(presence.check_in(call).holder.address, [assignment_of(handoff)])
        handoff.project_id = found.project_id if found else call.scope.project_id
        claimed = _give_up_files(call, giver, handoff.project_id)
        passed = [*files, *earlier.files, *(brief.files if brief else ()), *(claimed or changed)]
        handoff.files = _first_files(call, passed)
        if found:
            _pass_task(call, find_task(found.id), handoff)
        handoff.commit(call, "handed over")
        addresses.note_unshared(call, recipient, handoff.project_id)
    return handoff_detail(call, handoff)


@operation("handoff.edit", Effect.WRITE)
def edit(
    call: Call,
    id: HandoffId,
    *,
    goal: Annotated[str | None, "The new goal."] = None,
    done: Annotated[str | None, "What is done now."] = None,
    next: Annotated[str | None, "What is next now."] = None,
    files: Files = None,
    branch: Annotated[str | None, "The branch."] = None,
    to: Annotated[str | None, "Who continues instead."] = None,
    status: Annotated[HandoffStatus | None, "Only one that is waiting is told to tools."] = None,
    revision: RevisionRead = None,
) -> HandoffDetail:
    """Bring a handoff up to date. What you leave out stays."""
    presence.check_in(call)
    handoff = Handoff.find(id)
    handoff.require_revision(revision)
    before = handoff.content()
    if goal is not None:
        handoff.title = fields.one_line("goal", goal)
    for name, text in {"done": done, "next": next, "branch": branch, "status": status}.items():
        if text is not None:
            setattr(handoff, name, fields.tidy(text))
    if files is not None:
        handoff.files = _first_files(call, files)
    if to is not None and to != addresses.shown(handoff.recipient):
        was_private = Handoff.is_private(before)
        handoff.recipient, handoff.assigned_at = addresses.recipient(call, to), clock.now()
        if was_private and people.is_teammates(handoff.recipient):
            raise InvalidInput("{id} was written for your own tools. Make a new handoff for a teammate.", id=handoff.id)
        handoff.status = "waiting"
        if handoff.task_id:
            _pass_task(call, find_task(handoff.task_id), handoff)
    if handoff.content() != before:
        _join(call, handoff)
        handoff.commit(call, "edited")
    return handoff_detail(call, handoff)


@operation("handoff.take", Effect.WRITE)
def take(call: Call, id: HandoffId) -> HandoffDetail:
    """Say that you are continuing this work, so that no other conversation is told to. Its task is claimed."""
    presence.check_in(call)
    handoff = Handoff.find(id)
    if handoff.status == "closed" or (
        handoff.status == "taken" and not handoff.task_id and handoff.participants[-1] != call.caller.name
    ):
        raise Conflict(
            "{id} is already {status}; {name} had it last. Take other work.",
            id=handoff.id,
            status=handoff.status,
            name=people.shown(handoff.participants[-1]),
        )
    accept_handoff(call, handoff)
    if handoff.task_id:
        call.run(claim, handoff.task_id)
    return handoff_detail(call, handoff)


@operation("handoff.show", Effect.READ)
def show(call: Call, id: HandoffId) -> HandoffDetail:
    """Show a handoff with the memories that bear on it."""
    return handoff_detail(call, Handoff.find(id))


@operation("handoff.list", Effect.READ, scoped=True)
def list_handoffs(
    call: Call,
    *,
    status: Annotated[HandoffStatus | None, "Only these."] = None,
    all_projects: AllProjects = False,
    limit: Limit = 20,
) -> Handoffs:
    """List handoffs, newest first."""
    scope, values = in_scope(call, all_projects)
    condition = f"{scope} AND status = coalesce(?, status) ORDER BY seq DESC LIMIT ?"
    return Handoffs([handoff_view(each) for each in Handoff.where(condition, *values, status, limit)])


@operation("handoff.delete", Effect.DESTROY, person_only=True)
def delete(call: Call, id: HandoffId) -> Deleted:
    """Erase a handoff. Its task stays."""
    handoff = Handoff.find(id)
    handoff.erase(call)
    return Deleted([handoff.id])


def _join(call: Call, handoff: Handoff) -> None:
    if call.caller.name not in (PERSON, *handoff.participants):
        handoff.participants = [*handoff.participants, call.caller.name]


def _earlier(task: Task | None, recipient: str) -> Handoff | None:
    """The handoff that a new one replaces and takes over from. One written for one's own tools goes to no teammate."""
    last = next(reversed(open_handoffs(task)), None) if task else None
    return None if last and people.is_teammates(recipient) and Handoff.is_private(last.content()) else last


def _with_news(told: str, gathered: str) -> str:
    known = set(told.splitlines())
    return "\n".join([told, *(line for line in gathered.splitlines() if line not in known)]).strip()


def _first_files(call: Call, paths: list[str]) -> list[str]:
    files = list(dict.fromkeys(filter(None, paths)))
    if len(files) > _MAX_FILES:
        call.notice("Only the first {most} of {count} files are listed.", most=_MAX_FILES, count=len(files))
    return files[:_MAX_FILES]


def _giver(call: Call, task: Task | None, source: str | None, project_id: str | None) -> tuple[Holder, str | None]:
    """Whose work it is, and the checkout that it was done in."""
    here = call.scope.root if call.scope.project_id == project_id else None
    here = here or next(iter(folders_of(project_id or "")), None)
    if lease := task and leases.find("task", task.id):
        return lease.holder, lease.root or here
    name = addresses.resolve(call, source) if source else task and task.worker
    if not name or name == call.caller.name:
        return presence.identify(call), here
    last = presence.latest(name, project_id)
    return (last.holder, last.root or here) if last else (Holder(name), here)


def _brief(call: Call, id: str | None, giver: Holder, project_id: str | None) -> "Brief | None":
    if not (id or history.is_on()):
        return None
    from memhub.history import brief  # It loads the readers and the catalogue.

    if id:
        return call.run(brief.brief, id)
    session = (call.caller.session or call.session) if giver.name == call.caller.name else None
    return (
        brief.latest_of(call, None if giver.name == PERSON else giver.name, session)
        if project_id == call.scope.project_id
        else None
    )


def _give_up_files(call: Call, giver: Holder, project_id: str | None) -> list[str]:
    """The giver's claimed files, even lapsed ones. Only it or the user ends a claim that still holds."""
    claims = Lease.where("name = ? AND session = ? AND +kind = 'file' AND project_id IS ?", *giver, project_id)
    may_release = call.caller.is_user or giver.could_be(presence.identify(call))
    for lease in claims:
        if may_release or not lease.is_live:
            sql("DELETE FROM lease WHERE seq = ?", lease.seq)
    return [lease.path for lease in claims]


def _pass_task(call: Call, task: Task, handoff: Handoff) -> None:
    require_unfinished(task)
    close_handoffs(call, task, sparing=handoff.id)
    task.assignee, task.assigned_at, handoff.task_id = handoff.recipient, handoff.assigned_at, task.id
    addresses.require_shared(task)
    move(call, task, "open", action="reassigned")


def _notes(task: Task) -> str:
    return "\n".join([shorten(note.text, 1000) for note in notes_of(task) if note.text][-_NOTES_GATHERED:])


def _relevant_memories(call: Call, handoff: Handoff, project_id: str | None) -> list[str]:
    from memhub.memory.recall import recall  # It loads the search, which only saving a handoff needs.

    query = f"{handoff.title}\n{handoff.next[:300]}".strip()
    try:
        hits = call.quietly().within(project_id or GLOBAL).run(recall, query, limit=_MAX_MEMORIES).results
    except Refused:
        return []
    return [hit.id for hit in hits if hit.strength == "strong"] or [hit.id for hit in hits[:2]]


def _from_top(path: str, root: str | None) -> str:
    return Path(path).relative_to(root).as_posix() if root and Path(path).is_relative_to(root) else path


def _without_untracked(text: str, paths: list[str], root: str | None) -> str:
    tracked = set(_git(root, "ls-files", "-z").split("\0"))
    for path in sorted(set(paths) - tracked - {""}, key=len, reverse=True):
        text = re.sub(rf"(?<![\w.-]){re.escape(path)}(?![\w-])", "(an untracked file)", text)
    return text


def _uncommitted(root: str | None) -> list[str]:
    changed = _git(root, "diff", "--name-only", "-z", "HEAD")
    new = _git(root, "ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
    return [*changed.split("\0"), *new.split("\0")]


def _git(root: str | None, *arguments: str) -> str:
    return mask_secrets((git_output(Path(root), *arguments) if root else None) or "")[0]
