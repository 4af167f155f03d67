"""Taking a task, moving it along and letting it go."""

from typing import Annotated, Any

from msgspec import Struct

from memhub.collab import addresses, fields, leases, presence
from memhub.collab.models import WORKING, Lease, Presence, Status, Task, find_task
from memhub.collab.tasks import dependencies, reviews
from memhub.collab.tasks.operations import Tasks, by_urgency
from memhub.collab.tasks.status import accept_handoff, move, open_handoffs, require_unfinished
from memhub.collab.tasks.views import TaskDetail, detail, views
from memhub.core.call import Call
from memhub.core.errors import Conflict
from memhub.core.operation import Effect, Limit, operation
from memhub.store.records import in_scope, marks

CLAIM_SECONDS = 30 * 60


class Next(Struct):
    # None when nothing is ready.
    task: TaskDetail | None


@operation("task.claim", Effect.WRITE)
def claim(call: Call, id: fields.TaskId, *, seconds: fields.Seconds = CLAIM_SECONDS) -> TaskDetail:
    """Take a task. Of several that try, one wins.

    The holder's activity renews the claim. Others can take it over only when it has run out or its holder has exited.
    """
    task, me = find_task(id), presence.check_in(call)
    _take(call, me, task, seconds)
    if task.assignee and task.assignee.casefold() not in map(str.casefold, addresses.reaching(me.holder)):
        call.notice("It was meant for {name}. Release it if that still holds.", name=addresses.shown(task.assignee))
    return detail(call, task)


@operation("task.next", Effect.READ, scoped=True)
def show_next(call: Call, *, to: Annotated[str | None, "Whose next task. Default: anyone's."] = None) -> Next:
    """Show the most urgent task that is ready: unclaimed or abandoned, and waiting for no other."""
    holder = presence.identify(call)
    if to:
        holder = holder._replace(name=addresses.resolve(call, to), session="")
    task = _next_ready(call, None if call.caller.is_user and not to else addresses.reaching(holder))
    return Next(detail(call, task) if task else None)


@operation("task.claim_next", Effect.WRITE, scoped=True, lock="manual")
def claim_next(call: Call, *, seconds: fields.Seconds = CLAIM_SECONDS) -> Next:
    """Take the most urgent ready task that is for you or for nobody in particular."""
    with call.transaction():  # Entered here, so that finding nothing leaves no activity.
        me = presence.check_in(call)
        task = _next_ready(call, addresses.reaching(me.holder))
        if task:
            _take(call, me, task, seconds)
        return Next(detail(call, task) if task else None)


@operation("task.move", Effect.WRITE)
def move_task(
    call: Call, id: fields.TaskId, status: Annotated[Status, "The new status."], *, note: fields.Note = ""
) -> TaskDetail:
    """Give a task another status. While it is held, only its holder or the user can."""
    me, task = presence.check_in(call), find_task(id)
    before = task.status
    if status in WORKING and not call.caller.is_user:
        lease = leases.find("task", task.id)
        if not (lease and lease.is_live and lease.holder.could_be(me.holder)):
            call.run(claim, task.id)  # Policy may forbid claiming.
            task = find_task(task.id)
    if task.status != status or fields.tidy(note):
        move(call, task, status, fields.tidy(note))
    reviews.report_verdict(call, task, before, fields.tidy(note))
    return detail(call, task)


@operation("task.cancel", Effect.WRITE)
def cancel(call: Call, id: fields.TaskId, *, note: fields.Note = "") -> TaskDetail:
    """Drop a task. Those that waited for it no longer do."""
    return move_task(call, id, "cancelled", note=note)


@operation("task.release", Effect.WRITE)
def release(call: Call, id: fields.TaskId, *, note: fields.Note = "") -> TaskDetail:
    """Give up a claim, so that the task is open again. The user can release anyone's."""
    task = find_task(id)
    if task.status not in (*WORKING, "open"):
        raise Conflict("{id} is {status}, so it has no claim to release.", id=task.id, status=task.status)
    return move_task(call, id, "open", note=note)


@operation("task.abandoned", Effect.READ, scoped=True)
def list_abandoned(call: Call, *, limit: Limit = 20) -> Tasks:
    """List the tasks whose claim ran out or whose holder exited."""
    scope, values = in_scope(call)
    found = sorted(_abandoned(scope, values), key=by_urgency)
    return Tasks(views(found[:limit]), len(found))


def _take(call: Call, me: Presence, task: Task, seconds: int) -> None:
    require_unfinished(task)
    before = leases.find("task", task.id)
    leases.take(call, me, "task", task.id, seconds)
    if before and (before.holder == me.holder or before.holder.has_started(me.holder)) and task.status in WORKING:
        call.touch("renewed", "task", task.id, task.project_id)
        return
    if waiting := dependencies.waiting_for(task):
        raise Conflict("{id} waits for {others}. Finish those first.", id=task.id, others=waiting)
    if before:
        call.notice("{name} had this task and stopped. Its notes say how far it got.", name=before.name)
    task.worker = me.name
    move(call, task, "claimed")
    for handoff in open_handoffs(task):
        accept_handoff(call, handoff)


def _next_ready(call: Call, reaching: list[str] | None) -> Task | None:
    scope, values = in_scope(call)
    condition = f"{scope} AND archived_at IS NULL AND {dependencies.WAITS_FOR_NOTHING}"
    if reaching is not None:
        condition += f" AND (+assignee IS NULL OR +assignee COLLATE NOCASE IN ({marks(reaching)}))"
        values += reaching
    ready = Task.where(f"kind = 'task' AND status = 'open' AND {condition} ORDER BY priority, seq LIMIT 1", *values)
    return min([*ready, *_abandoned(condition, values)], key=by_urgency, default=None)


def _abandoned(condition: str, values: list[Any]) -> list[Task]:
    working = f"id = ? AND +status IN ('claimed', 'in_progress') AND {condition}"
    lapsed = (lease for lease in Lease.where("kind = 'task'") if not lease.is_live)
    return [task for lease in lapsed for task in Task.where(working, lease.subject, *values)]
