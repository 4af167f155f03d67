"""The set-up guide on Home: whether it is open, and its first memory, which waits for a real tool to recall it."""

from typing import Annotated

from msgspec import Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.memory import remember as saving
from memhub.memory.models import Memory
from memhub.projects.models import GLOBAL
from memhub.store import local
from memhub.store.database import sql

_CLOSED, _TRIAL = "setup:closed", "setup:trial"


class Trial(Struct):
    id: str
    text: str
    # The first tool that was given it, by a recall or a hook; None until one is.
    recalled_by: str | None
    recalled_at: str | None


class Setup(Struct):
    open: bool
    trial: Trial | None


@operation("setup.show", Effect.READ)
def show(call: Call) -> Setup:
    """Show whether the set-up guide is open, and whether a tool has recalled its first memory."""
    return Setup(not local.get(_CLOSED, False), _trial())


@operation("setup.remember", Effect.WRITE, person_only=True, lock="manual")
def remember(call: Call, text: Annotated[str, "Something that a tool could not know otherwise."]) -> Setup:
    """Save a memory for every project, and watch for a tool to recall it."""
    saved = call.within(GLOBAL).run(saving.remember, text)
    with call.transaction():
        local.put(_TRIAL, [saved.id, clock.now()])
    return show(call)


@operation("setup.close", Effect.WRITE, person_only=True, lock="manual")
def close(call: Call) -> Setup:
    """Take the set-up guide off Home. It keeps its place."""
    with call.transaction():
        local.put(_CLOSED, True)
    return show(call)


@operation("setup.open", Effect.WRITE, person_only=True, lock="manual")
def reopen(call: Call, *, afresh: Annotated[bool, "Ask for another first memory."] = False) -> Setup:
    """Bring the set-up guide back."""
    with call.transaction():
        local.remove(_CLOSED)
        if afresh:
            local.remove(_TRIAL)
    return show(call)


def _trial() -> Trial | None:
    id, since = local.get(_TRIAL, (None, None))
    found = Memory.where("id = ? AND +state = 'active'", id)
    if not found:
        return None
    first = sql(
        "SELECT client, created_at FROM recall WHERE created_at >= ?1 AND instr(memory_ids, ?2) UNION ALL "
        "SELECT client, updated_at FROM conversation WHERE updated_at >= ?1 AND instr(served, ?2) ORDER BY 2 LIMIT 1",
        since,
        id,
    ).fetchone()
    client, moment = first or (None, None)
    return Trial(id, found[0].text, client, moment)
