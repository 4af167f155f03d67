"""`recall` points to a conversation that has what no memory has."""

from contextlib import suppress

from memhub.core.call import Call
from memhub.core.errors import HubError
from memhub.events import NothingRecalled
from memhub.history import database
from memhub.store.labels import shorten


def nothing_recalled(call: Call, event: NothingRecalled) -> None:
    if not database.is_on():
        return
    from memhub.history.search import search  # It loads the readers and the catalogue.

    with suppress(HubError):
        for best in call.quietly().within(event.project).run(search, event.query, limit=1).results:
            if best.strength == "strong":
                call.notice(
                    "History has a match, for reference: “{text}” ({name}, {date}). Ask history for its id, {id}.",
                    text=shorten(best.text, 160),
                    name=best.client,
                    date=best.at[:10],
                    id=best.id,
                )
