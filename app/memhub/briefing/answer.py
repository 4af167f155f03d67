"""One hook's answer, put together part by part. Nothing goes into it that its conversation has been told."""

import json
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from memhub.briefing import conversations, work
from memhub.briefing.corrections import corrections
from memhub.briefing.own_files import OwnFiles
from memhub.briefing.sections import RULES, chosen_memories
from memhub.briefing.selector import REFERENCE, Request, Section, Selection, select, size
from memhub.briefing.show import compose, from_history, own_memories
from memhub.collab.deliveries import HookText
from memhub.collab.models import Handoff
from memhub.core.call import Call
from memhub.memory.models import Memory
from memhub.store.database import reading
from memhub.store.records import latest_revision

# Clients pass on 9,000 characters whole; the rest is for the JSON around the text.
MAX_CHARACTERS = 8800
_PART_BUDGET, _RULES_BUDGET = 4000, 1200
_NEWS = f"# New in MemHub\n{REFERENCE}"


class Answer:
    def __init__(self, call: Call, *, afresh: bool = False) -> None:
        """With `afresh`, the conversation has lost what it was told."""
        self.call, self.allowed = call, own_memories(call.scope)
        self._session, self._afresh = conversations.session_of(call.caller), afresh
        self.known = conversations.load(call.caller.name, None if afresh else self._session)
        self.is_briefing = False
        self._as_of = latest_revision()
        self._texts: list[str] = []
        self._keys: list[str] = []
        self._used: list[str] = []

    def has_told(self, key: str) -> bool:
        return key in self.known.served or key in self._keys

    def has_handoff(self) -> bool:
        """Somebody chose what this conversation is to continue."""
        keys = json.dumps([*self.known.served, *self._keys])
        return Handoff.count("id IN (SELECT value FROM json_each(?)) AND +status = 'waiting'", keys) > 0

    def briefing(self, *, with_history: bool = True) -> None:
        self._add(compose(self.call, with_history=with_history))
        self.is_briefing = True

    def briefing_again(self) -> None:
        """After compaction, which tends to lose what the user asked for along the way."""
        self.briefing(with_history=False)
        self.note("#instructions", from_history(self.call, lambda history: history.own_instructions(self.call)))

    def rules(self) -> None:
        """A subagent's briefing."""
        with reading():
            heading = f"# The user's rules, from MemHub\n{REFERENCE}"
            self._add(select(self._request(_RULES_BUDGET, own_files=OwnFiles(self.call)), heading, RULES))
        self.is_briefing = True

    def rest_of_briefing(self) -> None:
        """What a briefing would hold now and did not before. Nothing worse moves up into the room that is left."""
        views = (view for view in compose(self.call, with_history=False).sections if view.name != "repository")
        sections = [
            Section.of(view.name, view.title, [item for item in view.items if not self.has_told(item.key)])
            for view in views
        ]
        self._add(select(self._request(MAX_CHARACTERS), _NEWS, sections))

    def corrections(self) -> None:
        with reading():
            request = self._request(_PART_BUDGET)
            found = list(corrections(request, self.known.served))
        section = Section.of("corrections", "Changed since you were told", [each.item for each in found])
        more = "More has changed: recall what you rely on."
        shown = self._add(select(request, f"# Corrections from MemHub\n{REFERENCE}", [section], more))
        self._keys += (each.successor_id for each in found if each.successor_id and each.item.id in shown)

    def news(self) -> None:
        with reading():
            sections = work.sections(self.call, only_news=True)
            request = replace(
                self._request(_PART_BUDGET),
                extra=min(work.room_for_handoff(self.call), max(self._room() - _PART_BUDGET, 0)),
            )
            self._add(select(request, _NEWS, sections, "More is waiting in MemHub."))

    def memories(self, title: str, best: Sequence[Memory], budget: int = _PART_BUDGET) -> None:
        """Those of them that are new to it, and that its own instruction file does not say."""
        own_files = OwnFiles(self.call)
        seqs = [memory.seq for memory in best if not (self.has_told(memory.id) or own_files.say(memory))]
        if seqs:
            with reading():
                request = self._request(budget, limit=len(seqs))
                section = chosen_memories("matches", title, seqs)
                self._used += self._add(select(request, f"# From MemHub\n{REFERENCE}", [section]))

    def note(self, key: str, text: str) -> None:
        """A passage as it is, unless it has been told or does not fit."""
        if text and not self.has_told(key) and size(text) <= self._room():
            self._texts.append(text)
            self._keys.append(key)

    def result(self) -> HookText:
        text = "\n\n".join(self._texts)
        if not (text or self.is_briefing or self._afresh):
            return HookText()
        delivery = structs.replace(
            work.delivery_of(self.call, self._keys),
            session=self._session,
            served=dict.fromkeys(self._keys, self._as_of),
            used=self._used,
            is_briefing=self.is_briefing,
            afresh=self._afresh,
        )
        return HookText(text, delivery=delivery)

    def _room(self) -> int:
        return MAX_CHARACTERS - sum(size(f"{text}\n\n") for text in self._texts)

    def _request(self, budget: int, *, limit: int = Request.limit, own_files: OwnFiles | None = None) -> Request:
        return Request(self.call, self.allowed, min(budget, self._room()), limit=limit, own_files=own_files)

    def _add(self, selection: Selection) -> list[str]:
        """Returns the ids that it shows."""
        self._texts += filter(None, [selection.text])
        self._keys += (item.key for view in selection.sections if view.name != "repository" for item in view.items)
        return selection.ids
