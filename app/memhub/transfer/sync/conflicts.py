"""Records that two devices edited in ways that contradict. Both versions are revisions until a person chooses."""

from typing import Annotated, Any

from msgspec import Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, NotFound
from memhub.core.ids import clean_id, derived_id, new_id
from memhub.core.operation import Effect, Limit, operation
from memhub.memory.models import Memory
from memhub.projects.models import project_names
from memhub.store import local, people
from memhub.store.database import sql
from memhub.transfer.record_types import RECORD_TYPES, row_of
from memhub.transfer.records.forks import CHOSE, KEPT_BOTH, heads_of, merge
from memhub.transfer.records.receive import Receiver
from memhub.transfer.records.wire import Step, add_step, steps_of


class Version(Struct):
    revision: str
    mine: bool
    author: str
    created_at: str
    # What it says in each disputed column.
    values: dict[str, Any]


class ConflictView(Struct):
    id: str
    type: str
    project: str
    # The last is the one that tools are told meanwhile.
    versions: list[Version]


class Conflicts(Struct):
    conflicts: list[ConflictView]
    total: int


class Resolved(Struct):
    id: str
    # The new memories that hold the other versions.
    copies: list[str]


@operation("sync.conflicts", Effect.READ)
def conflicts(call: Call, *, limit: Limit = 50) -> Conflicts:
    """List the records that two devices edited differently, with each version."""
    forks = sql("SELECT record_type, record_id FROM fork ORDER BY rowid").fetchall()
    found = [view for record_type, id in forks if (view := _view(record_type, id))]
    return Conflicts(found[:limit], len(found))


@operation("sync.resolve", Effect.WRITE, person_only=True)
def resolve(
    call: Call,
    id: Annotated[str, "The record's id."],
    keep: Annotated[str, "A version's revision; 'mine' or 'theirs'; or 'both', which makes a memory of each."],
) -> Resolved:
    """Settle a conflict, on every device. The other version stays in the record's history."""
    id = clean_id(id)
    found = sql("SELECT record_type FROM fork WHERE record_id = ?", id).fetchone()
    view = _view(found[0], id) if found else None
    if view is None:
        raise NotFound("{id} is not in conflict. See 'memhub sync conflicts'.", id=id[:80])
    kept, *others = _chosen(view, clean_id(keep))
    model, steps = RECORD_TYPES[view.type], list(steps_of(id).values())
    heads = {head.id: head for head in heads_of(steps)}
    merged = merge(model, steps, list(heads.values())).content

    def content_of(version: Version) -> dict[str, Any]:
        said = heads[version.revision].content or {}
        return merged | version.values | {name: said[name] for name in model.CREDIT}

    action = KEPT_BOTH if others else CHOSE
    steps.append(
        Step(new_id(), list(heads), local.device_id(), call.caller.name, action, clock.now(), content_of(kept))
    )
    add_step(view.type, id, steps[-1])
    Receiver(call).show(view.type, id, steps)
    sql("DELETE FROM fork WHERE record_id = ?", id)
    project_id = getattr(model.find(id), "project_id", None)
    call.touch("merged", view.type, id, project_id)
    copies = [
        _copy(call, derived_id(id, each.revision), content_of(each) | {"project_id": project_id}) for each in others
    ]
    return Resolved(id, [copy.id for copy in copies])


def _copy(call: Call, id: str, content: dict[str, Any]) -> Memory:
    """Every device that keeps this version gives its memory the same id, so it is one memory."""
    existing = Memory.ever_with_id(id)
    if existing and not existing.deleted_at:
        return existing
    return Memory(id=new_id() if existing else id, **content).commit(call, "saved")


def _chosen(view: ConflictView, keep: str) -> list[Version]:
    if keep == "both" and view.type == Memory.record_type():
        return view.versions[::-1]
    if keep == "both":
        raise InvalidInput("Only a memory can be kept twice. Choose one version.")
    fitting = [each for each in view.versions if keep in (each.revision, "mine" if each.mine else "theirs")]
    if len(fitting) != 1:
        raise Conflict(
            "'{keep}' does not name one version. Choose from: {nearest}.",
            keep=keep[:80],
            nearest=[each.revision for each in view.versions],
        )
    return fitting


def _view(record_type: str, id: str) -> ConflictView | None:
    steps, row = steps_of(id).values(), row_of(record_type, id)
    heads = heads_of(steps)
    if row is None or row.deleted_at or len(heads) < 2:
        return None
    disputed, device = merge(type(row), steps, heads).disputed, local.device_id()
    versions = [
        Version(
            head.id,
            head.device == device,
            people.shown(head.author),
            head.at,
            {n: head.content[n] for n in disputed if n in head.content},
        )
        for head in heads
        if head.content
    ]
    project = project_names()[getattr(row, "project_id", None)]
    return ConflictView(id, record_type, project, versions) if disputed else None
