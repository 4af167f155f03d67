"""What History adds to a hook's answer. Each is about the caller's own project alone, and fails in silence."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import apsw

from memhub.agent_text import as_quoted
from memhub.clients.catalog import CLIENTS
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import HubError
from memhub.history import conversations, database, failures, indexing, places
from memhub.history.brief import REFERENCE, Work, as_brief, latest
from memhub.history.conversations import Conversation, shown_path
from memhub.history.database import EVENT_BITS, rows
from memhub.history.writing import conversation_id
from memhub.store.labels import shorten
from memhub.system.app_client import running_app

_INSTRUCTIONS_LENGTH, _MOST_TRIED, _MOST_BETWEEN = 1000, 20, 60


def where_it_stopped(call: Call) -> str:
    with _quietly(), indexing.caught_up(call) as index:
        among = places.of_project(call, places.all_places(index))
        if found := latest(call, index, among):
            return Work(index, found, among).in_a_few_lines()
    return ""


def brief_to_continue(call: Call) -> str:
    """For a conversation that has done nothing of its own yet."""
    with _quietly(), indexing.caught_up(call) as index:
        own = _own(call, index)
        found = latest(call, index, places.of_project(call, places.all_places(index)))
        if found and not (own and conversations.happenings(index, own.seq, "kind != 'user'", latest=1)):
            return as_brief(call, index, found).text
    return ""


def compacted_at(call: Call) -> str:
    """When the caller's conversation was last compacted, if ever. Several tools run no hook then."""
    with _quietly(), _with_own(call) as (index, own):
        for event in conversations.happenings(index, own.seq, "kind = 'compacted'", latest=1) if own else ():
            return event.at
    return ""


def own_instructions(call: Call) -> str:
    with _quietly(), indexing.caught_up(call) as index:
        if (own := _own(call, index)) and (
            said := Work(index, own, [own.place]).instructions(_INSTRUCTIONS_LENGTH, with_request=True)
        ):
            heading = "# From MemHub\nWhat the user said in this conversation before it was compacted, oldest first:"
            return "\n".join([heading, *(f"- {as_quoted(each)}" for each in said)])
    return ""


def what_got_past(call: Call, error: str) -> str:
    """What was done between this error and the same command's passing, in another conversation."""
    with _quietly(), indexing.caught_up(call) as index:
        every = places.all_places(index)
        among, own = places.of_project(call, every), _own(call, index)
        query = "SELECT seq, text FROM event WHERE signature = ? ORDER BY seq DESC LIMIT 200"
        earlier = (
            (found, seq, command)
            for seq, command in rows(index, query, failures.signature(error))
            for found in conversations.select(
                index, among, "seq = ? AND seq IS NOT ?", seq >> EVENT_BITS, own and own.seq
            )
        )
        for _, (found, seq, command) in zip(range(_MOST_TRIED), earlier, strict=False):
            if steps := _steps_to_passing(index, found, seq, command, every[found.place]):
                answer = shorten(conversations.answer_to(index, found.seq, seq), 240)
                when = f"{CLIENTS[found.client].name}, {clock.age(found.updated_at)}; history [{found.id}]"
                lines = [
                    f"This error was got past before ({when}), by: {steps}",
                    *([f"It then said: {answer}"] if answer else []),
                ]
                return "\n".join(["# From MemHub", REFERENCE, *(f"- {line}" for line in lines)])
    return ""


def _steps_to_passing(
    index: apsw.Connection, conversation: Conversation, seq: int, command: str, place: places.Place
) -> str:
    steps: list[str] = []
    for event in conversations.happenings(index, conversation.seq, "seq BETWEEN ? AND ?", seq + 1, seq + _MOST_BETWEEN):
        if event.kind == "command" and event.status == 0 and command in event.text:
            return "; ".join(
                list(dict.fromkeys([*steps, *([shorten(event.text, 120)] if event.text != command else [])]))[-4:]
            )
        if event.kind in ("edit", "command") and not event.status:
            steps.append(
                shorten(f"editing {shown_path(event.text, place)}" if event.kind == "edit" else event.text, 120)
            )
    return ""


def _own(call: Call, index: apsw.Connection) -> Conversation | None:
    return next(
        iter(conversations.select(index, None, "id = ?", conversation_id(call.caller.name, call.caller.session or ""))),
        None,
    )


@contextmanager
def _with_own(call: Call) -> Iterator[tuple[apsw.Connection, Conversation | None]]:
    """For every prompt, so only that conversation's files are looked at, unless nobody else would find them."""
    with database.opened(call.home) as index:
        if own := _own(call, index):
            indexing.catch_up_on(index, own.seq)
        if own or running_app(call.home):
            yield index, own
            return
    with indexing.caught_up(call) as index:
        yield index, _own(call, index)


def _quietly() -> suppress:
    """The memories are still told when the index is damaged or locked. `history status` says what is wrong."""
    return suppress(HubError, apsw.Error, OSError)
