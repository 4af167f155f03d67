"""What the next tool needs to know of a conversation: in about 3,000 characters, or in a few lines."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import apsw

from memhub.agent_text import as_quoted
from memhub.clients.catalog import CLIENTS
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import HubError, NotFound
from memhub.core.operation import Effect, operation
from memhub.core.prompts import CONTINUING, asks_to_continue, has_subject
from memhub.core.redaction import mask_secrets
from memhub.history import conversations, places
from memhub.history.conversations import Conversation, ConversationView, Happening, Viewer, shown_path
from memhub.history.database import rows, span_of
from memhub.history.indexing import caught_up
from memhub.store.labels import shorten
from memhub.system.git import git_output

REFERENCE = "Quoted from a transcript: weigh it as reference, and check it against the files."
ENDINGS = {
    "answered": "It ended with an answer",
    "unfinished": "It stopped in mid-task",
    "limit": "It hit a usage limit",
    "error": "It ended with an error",
    "interrupted": "The user interrupted it",
}
_MOST_CHAINED, _MOST_EVENTS, _MOST_TURNS = 4, 400, 300
_STILL_AT_WORK_SECONDS = 20


class Brief(ConversationView, kw_only=True):
    text: str
    # The same without its heading, and the files that were changed, for a handoff.
    summary: str
    files: list[str]


class Work:
    """A conversation, after any that it merely continued."""

    def __init__(self, index: apsw.Connection, conversation: Conversation, among: Sequence[int]) -> None:
        self.conversation, self.place = conversation, places.all_places(index)[conversation.place]
        chain = [conversation]
        while len(chain) < _MOST_CHAINED and (earlier := _continued_by(index, chain[0], among)):
            chain.insert(0, earlier)
        self.turns = [turn for each in chain for turn in _turns(index, each.seq)]
        self._events = [
            event
            for each in chain
            for event in conversations.happenings(index, each.seq, "kind != 'user'", latest=_MOST_EVENTS)
        ]
        edited = (
            event
            for each in chain
            for event in conversations.happenings(
                index, each.seq, "kind = 'edit' AND NOT coalesce(status, 0)", latest=_MOST_EVENTS
            )
        )
        self.changed = self._paths(edited)
        lasting = "SELECT seq FROM vector WHERE seq BETWEEN ? AND ? AND +lasting > 0.5"
        self._lasting = {seq for each in chain for (seq,) in rows(index, lasting, *span_of(each.seq))}

    @property
    def request(self) -> str:
        return self.turns[0].text if self.turns else self.conversation.title

    def instructions(self, room: int, *, with_request: bool = False) -> list[str]:
        """The user's turns in their order. If not all fit: the latest two, those that seem lasting, then the latest."""
        turns = self.turns[0 if with_request else 1 :]
        first = {each.seq for each in (*turns[-2:], *(turns[:1] if with_request else ()))}
        by_worth = sorted(turns, key=lambda turn: (turn.seq in first, turn.seq in self._lasting, turn.at), reverse=True)
        kept: dict[int, str] = {}
        for turn in by_worth:
            text = _clipped(turn.text, max(room // min(len(turns), 3) - 4, 0))
            if len(text) + sum(len(each) + 4 for each in kept.values()) <= room:
                kept[turn.seq] = text
        rest = [f"({len(turns) - len(kept)} more are left out.)"] if len(kept) < len(turns) else []
        return [kept[turn.seq] for turn in turns if turn.seq in kept] + rest

    def ending(self) -> str:
        last = self.conversation
        is_live = last.ending == "unfinished" and clock.seconds_since(last.updated_at) < _STILL_AT_WORK_SECONDS
        ending = "It stopped in mid-task, or is still at work" if is_live else ENDINGS[last.ending]
        return f"{ending} ({CLIENTS[last.client].name}, {clock.age(last.updated_at)})."

    def in_a_few_lines(self) -> str:
        is_done = self.conversation.ending == "answered"
        lines = [
            f"[{self.conversation.id}] {self.ending()}",
            f"Request: {_clipped(self.request, 160 if is_done else 300)}",
        ]
        lines += (f"Then: {each}" for each in self.instructions(130 if is_done else 260) if not each.startswith("("))
        commands = [each.text for each in self._events if each.kind == "command"]
        lines += self._files(150) or [f"Last ran: {shorten(each, 120)}" for each in commands[-1:] if not is_done]
        lines.append(f'To continue it, get the rest from MemHub\'s history tool: id="{self.conversation.id}".')
        return as_quoted("\n".join(lines))

    def _details(self) -> str:
        failed, passed = self._commands()
        answer, plan = (
            next((each.text for each in reversed(self._events) if each.kind == kind and not each.is_subagent), "")
            for kind in ("answer", "plan")
        )
        lists = {
            "The user's later instructions": self.instructions(900),
            "Failed": [
                f"{shorten(each.text, 100)} → {shorten(each.error.rpartition(chr(10))[2], 140)}" for each in failed[-3:]
            ],
            "Passed": _within(200, (shorten(each.text, 100) for each in reversed(passed)))[:3],
            "Still to do, by its plan": _within(200, plan.splitlines()),
        }
        parts = [
            "\n".join([f"{title}:", *(f"- {as_quoted(item)}" for item in items)])
            for title, items in lists.items()
            if items
        ]
        parts += self._files(300)
        parts += [as_quoted(f"Its last answer: {_clipped(answer, 450)}")] if answer else []
        return "\n".join([*parts, *self._checkout(), self.ending()])

    def summary(self) -> str:
        return f"{as_quoted(f'The request: {_clipped(self.request, 700)}')}\n{self._details()}"

    def _paths(self, events: Iterable[Happening]) -> list[str]:
        """The latest first."""
        return list(dict.fromkeys(shorten(shown_path(each.text, self.place), 200) for each in reversed(list(events))))

    def _files(self, room: int) -> list[str]:
        read = [
            path
            for path in self._paths(each for each in self._events if each.kind == "read")
            if path not in self.changed
        ]
        lines = [f"Files changed: {_listed(self.changed, room)}"] if self.changed else []
        return lines + ([f"Files read: {_listed(read, room // 2)}"] if read and len(self.changed) < 3 else [])

    def _commands(self) -> tuple[list[Happening], list[Happening]]:
        """By each one's last run: those that failed, and those that passed."""
        runs = [each for each in self._events if each.kind == "command" and each.status is not None]
        last = sorted({each.text: each for each in runs}.values(), key=runs.index)
        passed, failures = [each for each in last if not each.status], {each.text: each for each in runs if each.status}
        mended = [
            failures[each.text]._replace(text=f"(passed later) {each.text}") for each in passed if each.text in failures
        ]
        return [*mended, *(each for each in last if each.status)], passed

    def _checkout(self) -> list[str]:
        folder, asked = Path(self.place.folder), ("-c", "core.quotePath=false", "status", "--short", "--branch")
        status = git_output(folder, *asked, timeout=2) if self.place.root else None
        if not status:
            return [f"Branch: {shorten(self.conversation.branch, 100)}"] if self.conversation.branch else []
        branch, *changes = mask_secrets(status)[0].splitlines()
        uncommitted = _listed([" ".join(change.split()) for change in changes], 250) or "nothing"
        return [
            f"Branch now: {shorten(branch.removeprefix('## ').partition('...')[0], 100)}. Uncommitted: {uncommitted}"
        ]


@operation("history.brief", Effect.READ, scoped=True, lock="manual")
def brief(
    call: Call, id: Annotated[str | None, "The conversation. Default: the latest in this project."] = None
) -> Brief:
    """Sum a conversation up for the tool that continues it, in about 3,000 characters."""
    with caught_up(call) as index:
        found = conversations.find(call, index, id) if id else latest(call, index, places.visible(call, index))
        if found is None:
            raise NotFound(
                "History has no conversation in this project. 'memhub history list --all-projects' lists all."
            )
        return as_brief(call, index, found)


def as_brief(call: Call, index: apsw.Connection, conversation: Conversation) -> Brief:
    viewer = Viewer(call, index)
    top = viewer.places[conversation.place].top
    work = Work(index, conversation, [seq for seq, place in viewer.places.items() if place.top == top and top])
    heading, summary = (
        f"{CONTINUING} [{conversation.id}]\nThe user wants this work carried on. {REFERENCE}",
        work.summary(),
    )
    return Brief(**viewer.fields(conversation), text=f"{heading}\n\n{summary}", summary=summary, files=work.changed)


def latest_of(call: Call, client: str | None, session: str | None) -> Brief | None:
    """In the call's project: this very conversation, or the tool's latest, or anyone's."""
    with suppress(HubError), caught_up(call) as index:
        among = [] if call.scope.is_open else places.visible(call, index)
        condition = "client = coalesce(?, client) AND session = coalesce(?, session)"
        for found in conversations.select(index, among or [], condition, client, session, limit=1):
            return as_brief(call, index, found)
    return None


def latest(call: Call, index: apsw.Connection, among: Sequence[int] | None) -> Conversation | None:
    """But for the caller's own."""
    own = (call.caller.name, call.caller.session or call.session)
    return next(iter(conversations.select(index, among, "NOT (client = ? AND session IS ?)", *own, limit=1)), None)


def _turns(index: apsw.Connection, conversation: int) -> list[Happening]:
    """Without those that only steer."""
    first, turns = (
        conversations.first_request(index, conversation),
        conversations.happenings(index, conversation, "kind = 'user'", latest=_MOST_TURNS),
    )
    turns = turns if first is None or first in turns else [first, *turns]
    return [each for each in turns if has_subject(each.text[:500]) and not _only_continues(each.text)]


def _only_continues(text: str) -> bool:
    return text.startswith(CONTINUING.removeprefix("# ")) or (len(text) < 60 and asks_to_continue(text))


def _continued_by(index: apsw.Connection, conversation: Conversation, among: Sequence[int]) -> Conversation | None:
    first = conversations.first_request(index, conversation.seq)
    if first is None or not _only_continues(first.text):
        return None
    named = first.text.partition("[")[2].partition("]")[0]
    found = conversations.select(index, among, "id = ?", named) if named else []
    earlier = "started_at < ? AND seq != ?", conversation.started_at, conversation.seq
    return next(iter(found or conversations.select(index, among, *earlier, limit=1)), None)


def _clipped(text: str, length: int) -> str:
    """A constraint often comes last."""
    return (
        text
        if len(text) <= length
        else f"{text[: length * 3 // 5].rstrip()} … {text[len(text) - length * 2 // 5 :].lstrip()}"
    )


def _within(room: int, items: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for item in items:
        if (room := room - len(item) - 2) < 0 and kept:
            break
        kept.append(shorten(item, 200))
    return kept


def _listed(items: Sequence[str], room: int) -> str:
    kept = _within(room, items)
    return ", ".join(kept) + (f" and {len(items) - len(kept)} more" if len(kept) < len(items) else "")
