"""Telling a tool: at the start of a conversation, at each prompt, or when it asks.

These are reads. They register no project and add no activity, and nothing counts as told until the hook that
printed it says so with `briefing.confirm`.
"""

from typing import Annotated

from msgspec import Struct, structs

from memhub.briefing import conversations, work
from memhub.briefing.models import Conversation
from memhub.briefing.own_files import OwnFiles
from memhub.briefing.sections import chosen_memories
from memhub.briefing.selector import REFERENCE, Request, Selection, select, size
from memhub.briefing.show import compose, own_memories
from memhub.collab import presence
from memhub.collab.delivered import BRIEFING_ASKED, mark_delivered, was_delivered
from memhub.collab.deliveries import Delivery, HookText, to_caller
from memhub.core.call import Call
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.memory.filters import mention_unknown_project
from memhub.projects.models import hooks_paused
from memhub.store.database import best_effort_write, reading
from memhub.store.records import latest_revision

# Clients pass on 9,000 characters whole; the rest is for the JSON around the text.
MAX_CHARACTERS = 8800
_PROMPT_BUDGET = 4000


class Confirmed(Struct):
    # False while the store is busy, full or read-only.
    is_noted: bool


@operation("briefing.fetch", Effect.READ, scoped=True, lock="manual", internal=True)
def fetch(call: Call) -> HookText:
    """The briefing, for a tool that asked for it."""
    mention_unknown_project(call)
    briefing = compose(call)
    confirm(call, [_briefing_delivery(call, briefing)])
    return HookText(briefing.text)


@operation("briefing.start", Effect.READ, scoped=True, lock="manual", internal=True)
def start(
    call: Call,
    *,
    afresh: Annotated[bool, "The conversation has lost what it was told, as after compaction."] = False,
    once: Annotated[bool, "Say nothing if the conversation has had its briefing."] = False,
    defer: Annotated[bool, "Leave the briefing to the next prompt."] = False,
    continues: Annotated[bool, "The tool has given its conversation a new id, as on /clear."] = False,
    fleeting: Annotated[bool, "The tool keeps it for one model call, so nothing in it counts as told."] = False,
) -> HookText:
    """The briefing for a conversation that is starting."""
    client, session = call.caller.name, call.caller.session
    is_silent = defer or hooks_paused(call.scope.project_id)

    def arrive() -> None:
        me = presence.check_in(call, continues=continues)
        if afresh:
            conversations.forget(client, session)
        if session and not (is_silent or fleeting):
            mark_delivered(me.holder.address, [BRIEFING_ASKED])

    best_effort_write(call, arrive)
    is_silent = is_silent or (once and not afresh and conversations.load(client, session).is_briefed)
    briefing = None if is_silent else compose(call)
    delivery = _briefing_delivery(call, briefing) if briefing and not fleeting else to_caller(call)
    delivery.afresh = afresh  # The store may have been too busy to forget.
    return HookText(briefing.text if briefing else "", delivery=delivery if delivery.is_briefing or afresh else None)


@operation("briefing.prompt", Effect.READ, scoped=True, lock="manual", internal=True)
def prompt(
    call: Call,
    text: Annotated[str, "What the user typed."],
    *,
    brief: Annotated[bool, "Begin with the briefing if the conversation has not had it."] = False,
) -> HookText:
    """Corrections, new messages and work, and the memories that bear on a prompt, each if not yet told."""
    if hooks_paused(call.scope.project_id):
        return HookText()
    has_arrived = best_effort_write(call, lambda: presence.check_in(call)) is not None
    known, as_of = conversations.load(call.caller.name, call.caller.session), latest_revision()
    is_due = not known.is_briefed and (brief or was_delivered(presence.identify(call).address, BRIEFING_ASKED))
    briefing = compose(call) if is_due else None
    # While nothing can be noted, news would come with every prompt, so it waits.
    news = _news(call) if has_arrived and not briefing else None
    changed = _corrections(call, known) if has_arrived and known.served and not briefing else None
    parts = [part for part in (briefing, changed, news) if part and part.text]
    served = {*known.served, *(id for part in parts for id in part.ids)}
    parts.append(_matches(call, text, served, MAX_CHARACTERS - sum(size(f"{part.text}\n\n") for part in parts)))
    if not (briefing or any(part.ids for part in parts)):
        return HookText()
    delivery = _briefing_delivery(call, briefing) if briefing else work.delivery_of(call, news.ids if news else [])
    delivery.served += [*(changed.ids if changed else []), *parts[-1].ids]
    delivery.as_of, delivery.is_correction = as_of, changed is not None or not known.served
    return HookText("\n\n".join(part.text for part in parts if part.text), delivery=delivery)


@operation("briefing.confirm", Effect.WRITE, lock="manual", internal=True)
def confirm(call: Call, deliveries: Annotated[list[Delivery], Verbatim, "What was printed, in order."]) -> Confirmed:
    """Count what hooks have printed as told."""
    # Should a power cut undo it, things are merely told again.
    return Confirmed(is_noted=best_effort_write(call, lambda: [_note(each) for each in deliveries]) is not None)


def _note(delivery: Delivery) -> Delivery:
    if delivery.afresh:
        conversations.forget(delivery.client, delivery.session)
    if delivery.is_briefing or delivery.served:
        conversations.record(delivery)
    mark_delivered(delivery.holder.address, delivery.marks)
    work.mark_work_delivered(delivery)
    return delivery


def _news(call: Call) -> Selection:
    with reading():
        request = Request(call, own_memories(call.scope), _PROMPT_BUDGET)
        heading = f"# New in MemHub\n{REFERENCE}"
        return select(request, heading, work.sections(call, only_news=True), more="More is waiting in MemHub.")


def _corrections(call: Call, known: Conversation) -> Selection:
    from memhub.briefing import corrections

    with reading():
        request = Request(call, own_memories(call.scope), _PROMPT_BUDGET)
        more = "More has changed: recall what you rely on."
        return select(request, f"# Corrections from MemHub\n{REFERENCE}", [corrections.section(known)], more)


def _briefing_delivery(call: Call, briefing: Selection) -> Delivery:
    return structs.replace(
        work.delivery_of(call, briefing.ids), served=briefing.ids, is_briefing=True, as_of=latest_revision()
    )


def _matches(call: Call, text: str, served: set[str], room: int) -> Selection:
    from memhub.briefing.matches import worth_telling  # It loads the search, which a briefing does without.

    allowed, own_files = own_memories(call.scope), OwnFiles(call)
    with reading():
        new = [hit.memory for hit in worth_telling(call, text, allowed) if hit.memory.id not in served]
        seqs = [memory.seq for memory in new if not own_files.say(memory.text)]
        section = chosen_memories("matches", "Related to this prompt", seqs)
        request = Request(call, allowed, min(room, _PROMPT_BUDGET), limit=len(seqs))
        return select(request, f"# From MemHub\n{REFERENCE}", [section])
