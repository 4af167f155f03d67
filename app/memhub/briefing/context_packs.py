"""Context packs: a choice of memories, saved to hand to a tool later. A pack keeps ids and is worded when shown."""

import json
from typing import Annotated

from msgspec import Meta, Struct, structs

from memhub.briefing.models import ContextPack
from memhub.briefing.sections import chosen_memories
from memhub.briefing.selector import REFERENCE, Request, SectionView, select
from memhub.briefing.show import compose
from memhub.core import clock
from memhub.core.call import Call, Scope
from memhub.core.errors import InvalidInput
from memhub.core.limits import MAX_TEXT_BYTES
from memhub.core.operation import AllProjects, Deleted, Effect, operation
from memhub.memory import filters
from memhub.memory.browse import list_memories
from memhub.memory.lifecycle import find_all
from memhub.memory.models import CURRENT
from memhub.memory.recall import recall
from memhub.memory.replacing import SUPERSEDES
from memhub.projects.models import GLOBAL, project_names
from memhub.store import people, trash
from memhub.store.database import reading, sql
from memhub.store.labels import shorten

_BUDGET = 20_000
_MOST_RECALLED = 100
# With no strong match.
_NEAREST = 10
_LENGTHS = (8000, 4000, 2000, 1400, 1000, 700, 500, 350, 200)
PackId = Annotated[str, "The pack's id, or the start of it."]


class PackSummary(Struct):
    id: str
    title: str
    project: str
    author: str
    created_at: str
    # How many of its memories are still current.
    memories: int


class Pack(PackSummary):
    text: str
    sections: list[SectionView]


class Packs(Struct):
    packs: list[PackSummary]


@operation("context.add", Effect.WRITE, scoped=True, lock="manual")
def add(
    call: Call,
    title: Annotated[str, Meta(max_length=200), "What the pack is for."],
    *,
    query: Annotated[str | None, "Take its strong matches, or failing those the nearest."] = None,
    tags: filters.TagsFilter = None,
    linked_to: filters.LinkedTo = None,
    ids: Annotated[list[str] | None, "Take these memories, first."] = None,
    limit: Annotated[int, Meta(ge=1, le=500), "The most that a query, tags or a link may add."] = 100,
) -> Pack:
    """Save a pack of memories. With nothing to choose by, it takes those of the present briefing."""
    title = shorten(title, 200)
    if not title:
        raise InvalidInput("The title is empty. Say what the pack is for.")
    chosen = [memory.id for memory in find_all(ids or [])]
    if query or tags or linked_to:
        fitting, has_more = _fitting(call, query, tags, linked_to, limit)
        chosen += fitting
        if has_more:
            call.notice("More memories fit than the {count} that the pack holds.", count=len(fitting))
    elif not chosen:
        chosen = compose(call, with_history=False).ids
    if not _current(chosen):
        raise InvalidInput("No current memory fits, so the pack would be empty. Try another query, tag or project.")
    with call.transaction():
        pack = ContextPack(
            project_id=call.scope.project_id,
            title=title,
            author=call.caller.name,
            memory_ids=list(dict.fromkeys(chosen)),
        )
        pack.commit(call, "saved")
    with reading():
        return _worded(call, pack, None)


@operation("context.list", Effect.READ, scoped=True)
def list_packs(call: Call, *, all_projects: AllProjects = False) -> Packs:
    """List saved packs, newest first."""
    condition, values = filters.Filter(call.scope, all_projects, state="all").where()
    return Packs([_summary(pack) for pack in ContextPack.where(f"{condition} ORDER BY seq DESC", *values)])


@operation("context.show", Effect.READ)
def show(
    call: Call,
    id: PackId,
    *,
    budget: Annotated[Annotated[int, Meta(ge=1000, le=200_000)] | None, "The most characters. Default: 20,000."] = None,
) -> Pack:
    """Show a pack as its memories are now. A replaced one gives way to its successor, and one put away leaves."""
    return _worded(call, ContextPack.find(id), budget)


@operation("context.delete", Effect.DESTROY)
def delete(call: Call, id: PackId) -> Deleted:
    """Delete a pack. Its memories stay."""
    pack = ContextPack.find(id)
    trash.delete(call, pack)
    return Deleted([pack.id])


def _fitting(
    call: Call, query: str | None, tags: list[str] | None, linked_to: str | None, most: int
) -> tuple[list[str], bool]:
    """Their ids, and whether there are more."""
    within = call.quietly().within(None if call.scope.is_open else call.scope.project_id or GLOBAL)
    if not query:
        page = within.run(list_memories, tags=tags, linked_to=linked_to, limit=most)
        return [each.id for each in page.memories], page.has_more
    hits = within.run(recall, query, tags=tags, linked_to=linked_to, limit=_MOST_RECALLED).results
    strong = [hit.id for hit in hits if hit.strength == "strong"]
    is_cut = len(hits) == _MOST_RECALLED and any(hit.id in strong for hit in hits[-_NEAREST:])
    return (strong or [hit.id for hit in hits[:_NEAREST]])[:most], is_cut or len(strong) > most


def _current(ids: list[str]) -> list[int]:
    """Each in its place, or what has replaced it."""
    query = (
        "WITH RECURSIVE line(place, memory_id) AS (SELECT key, value FROM json_each(?) UNION "
        "SELECT place, source_id FROM line CROSS JOIN link ON target_id = memory_id "
        f"WHERE +relation = '{SUPERSEDES}' AND +link.deleted_at IS NULL) "
        f"SELECT seq FROM line CROSS JOIN memory ON id = memory_id WHERE {CURRENT} GROUP BY seq ORDER BY "
        "min(place), seq"
    )
    return [seq for (seq,) in sql(query, json.dumps(ids), clock.now())]


def _summary(pack: ContextPack) -> PackSummary:
    project = project_names()[pack.project_id]
    return PackSummary(
        pack.id, pack.title, project, people.shown(pack.author), pack.created_at, len(_current(pack.memory_ids))
    )


def _worded(call: Call, pack: ContextPack, budget: int | None) -> Pack:
    allowed = filters.Filter(Scope(pack.project_id, is_open=pack.project_id is None))
    seqs = _current(pack.memory_ids)
    budget, section = budget or _BUDGET, chosen_memories("memories", "Memories", seqs)
    # Long ones are cut only as far as it takes for all to fit.
    for length in (MAX_TEXT_BYTES, *(each for each in _LENGTHS if each < budget)):
        request = Request(call, allowed, budget, limit=len(seqs), cut_at=length)
        selection = select(request, f"# MemHub context: {pack.title}\n{REFERENCE}", [section])
        if not selection.sections[0].left_out:
            break
    return Pack(**structs.asdict(_summary(pack)), text=selection.text, sections=selection.sections)
