"""Noticing that a tool has hit its usage limit, so that the tray can offer another."""

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.history import conversations, database
from memhub.history.browse import Conversations
from memhub.history.conversations import Viewer

_FRESH_SECONDS = 3600


@operation("history.limited", Effect.WRITE, lock="manual", internal=True)
def limited(call: Call, *, once: bool = False) -> Conversations:
    """Those that ended at a limit within the hour, with no later one in their folder. With `once`, each just once."""
    if not database.is_on():
        return Conversations([], 0)
    with database.opened(call.home) as index:
        condition = (
            "ending = 'limit' AND updated_at > ? AND NOT (? AND announced_at > ?) AND NOT EXISTS (SELECT "
            "1 FROM conversation "
            "later WHERE later.updated_at > conversation.updated_at AND later.place = conversation.place "
            "AND later.turns)"
        )
        since = clock.now(-_FRESH_SECONDS)
        found = conversations.select(index, None, condition, since, once, since, limit=3)
        for each in found if once else ():
            index.execute("UPDATE conversation SET announced_at = ? WHERE seq = ?", (clock.now(), each.seq))
        return Conversations(list(map(Viewer(call, index).view, found)), len(found))
