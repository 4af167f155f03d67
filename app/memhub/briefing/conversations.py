"""What each conversation has been served, and at which revision of the store."""

from memhub.briefing.models import Conversation
from memhub.core import clock
from memhub.core.call import Call, Caller
from memhub.events import MemoriesSeen
from memhub.store.database import sql
from memhub.store.records import latest_revision

KEPT_CONVERSATIONS = 500
KEPT_IDS = 2000


def session_of(caller: Caller) -> str | None:
    """A subagent has not read what its parent was told."""
    return f"{caller.session}/{caller.subagent}" if caller.subagent else caller.session


def load(client: str, session: str | None) -> Conversation:
    """One without a session id is always new."""
    return Conversation.first("client = ? AND session = ?", client, session) or Conversation()


def record(
    client: str, session: str | None, project_id: str | None, served: dict[str, int], *, is_briefing: bool = False
) -> None:
    """Under the write lock: add to what a conversation has been told."""
    before = load(client, session)
    forget(client, session)
    Conversation(
        client=client,
        session=session,
        project_id=project_id,
        is_briefed=is_briefing or before.is_briefed,
        served=dict(list((before.served | served).items())[-KEPT_IDS:]),
        updated_at=clock.now(),
        briefed_at=clock.now() if is_briefing else before.briefed_at,
    ).insert_row()
    sql(
        "DELETE FROM conversation WHERE seq <= (SELECT seq FROM conversation ORDER BY seq DESC LIMIT 1 OFFSET ?)",
        KEPT_CONVERSATIONS,
    )


def forget(client: str, session: str | None) -> None:
    sql("DELETE FROM conversation WHERE client = ? AND session = ?", client, session)


def memories_seen(call: Call, event: MemoriesSeen) -> None:
    """They are then not volunteered to it, and it hears when they change."""
    known = Conversation.first("client = ? AND session = ?", call.caller.name, call.session)
    project_id = known.project_id if known else call.scope.project_id
    record(call.caller.name, call.session, project_id, dict.fromkeys(event.ids, latest_revision()))
