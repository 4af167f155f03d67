"""Worth remembering? The user's lasting statements that no memory covers. None is saved without their word."""

from collections import defaultdict
from typing import Annotated, Any

import apsw
from msgspec import Struct

from memhub.core.call import Call, Scope
from memhub.core.errors import NotFound
from memhub.core.operation import AllProjects, Effect, Limit, operation
from memhub.history import conversations, database, meaning, places
from memhub.history.conversations import Viewer
from memhub.history.database import EVENT_BITS, rows
from memhub.history.indexing import caught_up
from memhub.memory import fields
from memhub.memory.filters import Filter
from memhub.memory.remember import Saved, remember
from memhub.projects.models import GLOBAL
from memhub.search import model
from memhub.store import local
from memhub.store.database import sql
from memhub.store.labels import shorten

SuggestionId = Annotated[str, "The suggestion's id."]

_SETTLED = "history:settled"
_LONGEST, _MOST_WEIGHED, _MOST_MEMORIES = 700, 1500, 5000
# The cosines from which two statements are the same one, and from which a memory covers one.
_REPEATED, _COVERED = 0.73, 0.73


class Suggestion(Struct):
    id: str
    text: str
    # What the tool had just said, or failing that what it answered.
    context: str
    # In how many conversations it was said, and in how many projects.
    conversations: int
    projects: int
    # Where and when it was last said.
    conversation_id: str
    client: str
    project: str
    said_at: str
    # Where keeping it would save it: a folder, a project's name, or 'global' if it was said in several.
    destination: str


class Suggestions(Struct):
    suggestions: list[Suggestion]
    total: int
    # False without the default search model, which is what tells a lasting statement from a task.
    is_possible: bool
    # Passages that have yet to be weighed.
    waiting: int


class Dismissed(Struct):
    id: str
    dismissed: bool


@operation("history.suggestions", Effect.READ, person_only=True, scoped=True, lock="manual")
def suggestions(call: Call, *, limit: Limit = 20, all_projects: AllProjects = False) -> Suggestions:
    """List what you told your tools that seems lasting and is in no memory. What you said repeatedly comes first."""
    with caught_up(call) as index:
        identity, viewer = model.chosen_identity(call.home), Viewer(call, index)
        groups = (
            _groups(index, places.visible(call, index, all_projects=all_projects), viewer)
            if meaning.has_vectors(index, identity)
            else []
        )
        groups.sort(
            key=lambda group: (-len({each[0] >> EVENT_BITS for each in group}), -max(each[3] for each in group))
        )
        shown = [_suggestion(index, viewer, group) for group in groups[:limit]]
        return Suggestions(shown, len(groups), identity is not None, meaning.waiting(index) if identity else 0)


@operation("history.keep", Effect.WRITE, person_only=True, lock="manual")
def keep(
    call: Call,
    id: Annotated[str, "The suggestion's id, or that of any event."],
    *,
    text: Annotated[str | None, "Better words for it. Default: as it was said."] = None,
    reason: fields.Reason = None,
    kind: fields.Kind = None,
    project: Annotated[str | None, "A project's name or folder, or 'global'. Default: the conversation's."] = None,
) -> Saved:
    """Save a passage of a conversation as a memory, which then links to that conversation."""
    with database.opened(call.home) as index:
        seq, key, said = _event(index, id)
        (found,) = conversations.select(index, None, "seq = ?", seq >> EVENT_BITS)
        project = project or places.all_places(index)[found.place].destination()
    if not project:
        raise NotFound("That conversation was in no project. Name one, or 'global'.", name="project")
    source = {"session": found.session, "client": found.client}
    saved = call.within(project).run(remember, text or said, reason=reason, kind=kind, provenance=source)
    _settle(call, key, is_settled=True)
    return saved


@operation("history.dismiss", Effect.WRITE, person_only=True, lock="manual")
def dismiss(call: Call, id: SuggestionId, *, undo: Annotated[bool, "Suggest it again."] = False) -> Dismissed:
    """Suggest a statement no more, nor others that say the same."""
    with database.opened(call.home) as index:
        _settle(call, _event(index, id)[1], is_settled=not undo)
    return Dismissed(id, dismissed=not undo)


def _event(index: apsw.Connection, id: str) -> Any:
    found = rows(index, "SELECT seq, key, text FROM event WHERE seq = ?", id.strip())
    if not found:
        raise NotFound("History has no passage '{name}'. List the suggestions again.", name=id[:80])
    return found[0]


def _settle(call: Call, key: int, *, is_settled: bool) -> None:
    """By the event's key, which is a hash, and the same when the index is made again."""
    with call.transaction():
        local.put(
            _SETTLED, [*(each for each in local.get(_SETTLED, []) if each != key), *([key] if is_settled else [])]
        )


def _groups(index: apsw.Connection, among: list[int] | None, viewer: Viewer) -> list[list[Any]]:
    """Statements that say the same, the latest first. Each is its number, key, place, chance and vector."""
    import numpy as np

    from memhub.search.matrix import unpacked

    query = (
        "SELECT seq, key, place, lasting, mean FROM vector JOIN event USING (seq) "
        "WHERE lasting > 0.5 AND length(text) <= ? ORDER BY at DESC"
    )
    said = [row for row in rows(index, query, _LONGEST) if among is None or row[2] in among][:_MOST_WEIGHED]
    if not said:
        return []
    means, settled = unpacked([row[4] for row in said]), set(local.get(_SETTLED, []))
    by_project: dict[str | None, list[int]] = defaultdict(list)
    owners = {place: viewer.places[place].project_id() for place in {row[2] for row in said}}
    for number, row in enumerate(said):
        by_project[owners[row[2]]].append(number)
    is_covered, is_taken, groups = np.zeros(len(said), bool), np.zeros(len(said), bool), []
    for project_id, numbers in by_project.items():
        condition, values = Filter(Scope(project_id, is_open=False), state="all").where()
        query = f"SELECT mean FROM memory JOIN memory_vector USING (seq) WHERE {condition} ORDER BY seq DESC LIMIT ?"
        if memories := [mean for (mean,) in sql(query, *values, _MOST_MEMORIES) if len(mean) == means.shape[1]]:
            is_covered[numbers] = (means[numbers] @ unpacked(memories).T).max(axis=1) >= _COVERED
    for number, cosines in enumerate(means @ means.T):
        if not is_taken[number]:
            members = np.flatnonzero((cosines >= _REPEATED) & ~is_taken)
            is_taken[members] = True
            if settled.isdisjoint(said[each][1] for each in members):
                groups.append([said[each] for each in members if not is_covered[each]])
    return list(filter(None, groups))


def _suggestion(index: apsw.Connection, viewer: Viewer, group: list[Any]) -> Suggestion:
    seq = group[0][0]
    (found,) = conversations.select(index, None, "seq = ?", seq >> EVENT_BITS)
    (event,) = conversations.happenings(index, found.seq, "seq = ?", seq)
    context = conversations.next_to(index, found.seq, seq, "answer", before=True) or conversations.answer_to(
        index, found.seq, seq
    )
    projects = len({viewer.places[each[2]].top for each in group})
    return Suggestion(
        str(seq),
        event.text,
        shorten(context, 240),
        len({each[0] >> EVENT_BITS for each in group}),
        projects,
        found.id,
        found.client,
        viewer.fields(found)["project"],
        event.at,
        GLOBAL if projects > 1 else viewer.places[found.place].destination() or GLOBAL,
    )
