"""`history search`: the conversations that answer a question, each with the passage that does."""

import re
from contextlib import suppress
from typing import Annotated, Literal

import apsw
from msgspec import Meta, Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import HubError
from memhub.core.operation import AllProjects, Effect, operation
from memhub.core.periods import asks_only_when, period_in
from memhub.core.terms import as_one_name, document_terms, is_all_stop_words, query_terms
from memhub.history import conversations, database, meaning, places
from memhub.history.browse import ClientFilter, Since, Until, conditions
from memhub.history.conversations import Conversation, ConversationView, Happening, Viewer, next_to, shown_path
from memhub.history.indexing import caught_up
from memhub.history.ranking import Best, Ranking
from memhub.search import model
from memhub.store.labels import shorten

_PASSAGE_LENGTH, _AROUND_LENGTH, _MAX_QUERY_LENGTH = 600, 300, 2000
_FILE_NAME = re.compile(r"[\w./\\-]*\w\.[A-Za-z]\w{0,9}\b", re.ASCII)
_ASKS_WHO = re.compile(
    r"(?i)\b(?:who|why|when|touch|chang|edit|modif|wr[io]te|last|file)\w*|谁|为什么|改|动|过|文件|[了的]"
)


class Found(ConversationView, kw_only=True):
    # The passage that matched, and when it was said. A command comes with its error, and an edit with its request.
    text: str
    kind: str
    at: str
    # For `history show --around`.
    event: str
    # What the tool answered next, if the passage is not an answer.
    answer: str
    strength: Literal["strong", "weak"]


class Results(Struct):
    results: list[Found]


@operation("history.search", Effect.READ, scoped=True, lock="manual")
def search(
    call: Call,
    query: Annotated[str, "A question, an error or a file's name. A time in it, such as 'yesterday', narrows it."],
    *,
    limit: Annotated[int, Meta(ge=1, le=100), "The most conversations."] = 5,
    all_projects: AllProjects = False,
    client: ClientFilter = None,
    since: Since = None,
    until: Until = None,
    conversation: Annotated[str | None, "Look in this conversation alone."] = None,
) -> Results:
    """Search past conversations with any tool, by their words and meaning. Each comes with its best passage."""
    query = query.strip()[:_MAX_QUERY_LENGTH]
    with caught_up(call) as index:
        if conversation:
            only = conversations.find(call, index, conversation)
            return Results(_found(call, index, query, [only], [only.place], limit))
        among = places.visible(call, index, all_projects=all_projects)

        def within(text: str, since: str | None, until: str | None) -> list[Found]:
            listed = conversations.select(index, among, *conditions(call, client, since, until))
            return _found(call, index, text, listed, among, limit)

        if period := None if since or until else period_in(query):
            text = "" if asks_only_when(period) else period.rest
            found = within(text, clock.stamp(period.start), clock.stamp(period.end))
            if not text or any(each.strength == "strong" for each in found):
                return Results(found)
        return Results(within(query, since, until))


def _found(
    call: Call, index: apsw.Connection, query: str, listed: list[Conversation], among: list[int] | None, limit: int
) -> list[Found]:
    by_seq, viewer = {each.seq: each for each in listed}, Viewer(call, index)
    if query in ("", "*"):
        firsts = ((each.seq, conversations.first_request(index, each.seq)) for each in listed[:limit])
        ranked = [Best(seq, first.seq, 0, True) for seq, first in firsts if first]
    else:
        ranking = Ranking(index, list(by_seq), among)
        ranked = _editing(index, ranking, query) + ranking.best(
            query, lambda seqs: _closeness(call, index, query, listed, seqs)
        )
    once = {each.conversation: each for each in reversed(ranked)}
    results = []
    for best in [each for each in ranked if once[each.conversation] is each][:limit]:
        conversation = by_seq[best.conversation]
        for event in conversations.happenings(index, best.conversation, "seq = ?", best.event):
            answer = "" if event.kind == "answer" else conversations.answer_to(index, best.conversation, event.seq)
            results.append(
                Found(
                    **viewer.fields(conversation),
                    text=_passage(index, conversation, event, viewer, query),
                    kind=event.kind,
                    at=event.at,
                    event=str(event.seq),
                    answer=shorten(answer, _AROUND_LENGTH),
                    strength="strong" if best.is_strong else "weak",
                )
            )
    return results


def _closeness(
    call: Call, index: apsw.Connection, query: str, listed: list[Conversation], others: list[int]
) -> dict[int, meaning.Closeness]:
    with suppress(HubError):  # `model status` says what is wrong with the model.
        encoder = meaning.has_vectors(index, model.chosen_identity(call.home)) and model.encoder(call.home)
        if encoder and encoder.understands(query) and not is_all_stop_words(query):
            return meaning.closeness(index, encoder, query, sorted({each.place for each in listed}), others)
    return {}


def _editing(index: apsw.Connection, ranking: Ranking, query: str) -> list[Best]:
    """For a query that asks only about a file: its edits, the latest first."""
    named = _FILE_NAME.search(query)
    term = named and as_one_name(named[0])
    if not (named and term and is_all_stop_words(_ASKS_WHO.sub(" ", query.replace(named[0], " ")))):
        return []
    ending = "/" + named[0].replace("\\", "/").removeprefix("./").lstrip("/")
    query = "SELECT at, seq, text FROM event WHERE seq = ? AND kind = 'edit' AND NOT coalesce(status, 0)"
    edits = sorted(
        (row for seq in ranking.postings([term], 1000) for row in database.rows(index, query, seq)), reverse=True
    )
    own = (seq for _, seq, path in edits if f"/{path}".replace("\\", "/").endswith(ending))
    return [Best(seq >> database.EVENT_BITS, seq, 0, True) for seq in own]


def _passage(index: apsw.Connection, conversation: Conversation, event: Happening, viewer: Viewer, query: str) -> str:
    if event.kind == "command":
        return f"$ {event.text}\n{event.error}".strip()
    if event.kind == "edit":
        request = shorten(next_to(index, conversation.seq, event.seq, "user", before=True), _AROUND_LENGTH)
        return f"{shown_path(event.text, viewer.places[conversation.place])} ← {request}"
    return best_part(event.text, query)


def best_part(text: str, query: str) -> str:
    """The stretch of it that holds most of the query's words."""
    if len(text) <= _PASSAGE_LENGTH:
        return text
    wanted, step = set(query_terms(query)), _PASSAGE_LENGTH // 3
    held = [wanted.intersection(document_terms(text[start : start + step + 30])) for start in range(0, len(text), step)]
    start = step * max(
        range(len(held)), key=lambda place: (len(held[place].union(*held[place : place + 3])), bool(held[place]))
    )
    start = max(0, *(text.rfind(mark, max(start - 80, 0), start) + 1 for mark in " \n。"), start - 80) if start else 0
    end = start + _PASSAGE_LENGTH
    return ("…" if start else "") + text[start:end].strip() + ("…" if end < len(text) else "")
