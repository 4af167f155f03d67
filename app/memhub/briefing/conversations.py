"""Which ids each conversation has been served."""

import json

from memhub.briefing.models import Conversation
from memhub.collab.deliveries import Delivery
from memhub.core import clock
from memhub.store.database import sql

KEPT_CONVERSATIONS = 500
KEPT_IDS = 2000


def load(client: str, session: str | None) -> Conversation:
    """One without a session id is always new."""
    query = "SELECT is_briefed, served, as_of FROM conversation WHERE client = ? AND session = ?"
    is_briefed, served, as_of = sql(query, client, session).fetchone() or (False, "[]", None)
    return Conversation(is_briefed=bool(is_briefed), served=json.loads(served), as_of=as_of)


def record(delivery: Delivery) -> None:
    """Under the write lock: add to what a conversation has been told."""
    before = load(delivery.client, delivery.session)
    forget(delivery.client, delivery.session)
    Conversation(
        client=delivery.client,
        session=delivery.session,
        project_id=delivery.project_id,
        is_briefed=delivery.is_briefing or before.is_briefed,
        served=list(dict.fromkeys([*before.served, *delivery.served]))[-KEPT_IDS:],
        updated_at=clock.now(),
        as_of=delivery.as_of if delivery.is_correction or before.as_of is None else before.as_of,
    ).insert_row()
    sql(
        "DELETE FROM conversation WHERE seq <= (SELECT seq FROM conversation ORDER BY seq DESC LIMIT 1 OFFSET ?)",
        KEPT_CONVERSATIONS,
    )


def forget(client: str, session: str | None) -> None:
    sql("DELETE FROM conversation WHERE client = ? AND session = ?", client, session)
