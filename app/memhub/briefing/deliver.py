"""Telling a tool: as a conversation or a subagent starts, at each prompt, after a tool call, or when it asks.

These are reads. They register no project and add no activity, and nothing counts as told until the hook that
printed it says so with `briefing.confirm`.
"""

from typing import Annotated

from msgspec import Struct

from memhub.briefing import conversations, work
from memhub.briefing.answer import Answer
from memhub.briefing.selector import Item
from memhub.briefing.show import from_history
from memhub.collab import presence
from memhub.collab.delivered import BRIEFING_ASKED, due_to, keep_due, mark_delivered, was_delivered
from memhub.collab.deliveries import Delivery, HookText
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.core.prompts import CONTINUING, asks_to_continue
from memhub.memory import worth
from memhub.memory.filters import mention_unknown_project
from memhub.memory.models import Memory
from memhub.projects.models import hooks_paused
from memhub.store.database import best_effort_write, reading

_ASKING_TO_REMEMBER = "MemHub: if the user has just stated something lasting, save it with `remember`, with its reason."


class Confirmed(Struct):
    # False while the store is busy, full or read-only.
    is_noted: bool


@operation("briefing.fetch", Effect.READ, scoped=True, lock="manual", internal=True)
def fetch(call: Call) -> HookText:
    """The briefing, for a tool that asked for it."""
    mention_unknown_project(call)
    answer = Answer(call)
    answer.briefing()
    told = answer.result()
    if told.delivery:
        told.delivery.session = told.delivery.session or call.session
        confirm(call, [told.delivery])
    return HookText(told.text)


@operation("briefing.start", Effect.READ, scoped=True, lock="manual", internal=True)
def start(
    call: Call,
    *,
    afresh: Annotated[bool, "The conversation has lost what it was told, as after compaction."] = False,
    compacted: Annotated[bool, "It was compacted, and goes on."] = False,
    resumes: Annotated[bool, "The conversation goes on, and still holds what it was told."] = False,
    once: Annotated[bool, "Say nothing if the conversation has had its briefing."] = False,
    defer: Annotated[bool, "Leave the briefing to the next prompt."] = False,
    continues: Annotated[bool, "The tool has given its conversation a new id, as on /clear."] = False,
    fleeting: Annotated[bool, "The tool keeps it for one model call, so nothing in it counts as told."] = False,
) -> HookText:
    """The briefing for a conversation that is starting."""
    is_silent = defer or hooks_paused(call.scope.project_id)

    def arrive() -> None:
        me = presence.check_in(call, continues=continues)
        if afresh:
            conversations.forget(call.caller.name, call.caller.session)
        if call.caller.session and not (is_silent or fleeting):
            mark_delivered(me.holder.address, [BRIEFING_ASKED])

    best_effort_write(call, arrive)
    answer = Answer(call, afresh=afresh)  # The store may have been too busy to forget.
    if is_silent or (once and answer.known.is_briefed):
        return answer.result()
    if resumes and answer.known.is_briefed:
        answer.corrections()
        answer.rest_of_briefing()
    elif compacted:
        answer.briefing_again()
    else:
        answer.briefing(with_history=not (continues or resumes))
    return HookText(answer.result().text) if fleeting else answer.result()


@operation("briefing.subagent", Effect.READ, scoped=True, lock="manual", internal=True)
def subagent(call: Call, text: Annotated[str, "What it was asked to do."] = "") -> HookText:
    """The rules, and the memories that bear on its job. Messages and tasks are left for its parent."""
    if hooks_paused(call.scope.project_id):
        return HookText()
    answer = Answer(call)
    if not answer.known.is_briefed:
        answer.rules()
    if text:
        _matches(answer, text)
    return answer.result()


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
    answer = Answer(call)
    is_continuing = text.startswith(CONTINUING)  # It already holds the brief, and is not the user's own words.
    brief_to_continue = (
        from_history(call, lambda history: history.brief_to_continue(call))
        if not is_continuing and asks_to_continue(text)
        else ""
    )
    if (
        (answer.known.briefed_at or "9")
        <= from_history(call, lambda history: history.compacted_at(call))
        <= clock.now()
    ):
        answer = Answer(call, afresh=True)
        answer.briefing_again()
    elif not answer.known.is_briefed and (brief or was_delivered(presence.identify(call).address, BRIEFING_ASKED)):
        answer.briefing(with_history=not (is_continuing or brief_to_continue))
    elif has_arrived:  # While nothing can be noted, these would come with every prompt, so they wait.
        answer.corrections()
        answer.news()
    if brief_to_continue and not answer.has_handoff():
        answer.note("#continuing", brief_to_continue)
    if not is_continuing:
        _ask_to_remember(answer, text)
        _matches(answer, text)
    return answer.result()


@operation("briefing.prepare", Effect.READ, scoped=True, lock="manual", internal=True)
def prepare(call: Call, text: Annotated[str, "What the user typed."]) -> HookText:
    """For a tool that hears nothing with a prompt: keep the prompt's matches for after its next call."""
    if hooks_paused(call.scope.project_id) or not call.caller.session:
        return HookText()
    answer = Answer(call)
    _matches(answer, text)
    told = answer.result().delivery
    best_effort_write(call, lambda: keep_due(presence.check_in(call).holder.address, told.used if told else ()))
    return HookText()


@operation("briefing.after_tool", Effect.READ, scoped=True, lock="manual", internal=True)
def after_tool(
    call: Call,
    *,
    paths: Annotated[list[str], Verbatim, "The files that were read or edited."],
    command: Annotated[str, Verbatim, "The command that was run."] = "",
    output: Annotated[str, "The end of what it printed, if it failed or may have."] = "",
    has_failed: Annotated[bool, "It surely failed. Not every tool says."] = False,
    with_news: Annotated[bool, "The tool hears nothing at a prompt."] = False,
) -> HookText:
    """Corrections, and the memories about the files that a tool has just touched."""
    from memhub.briefing import about_files

    if hooks_paused(call.scope.project_id) or not call.caller.session:
        return HookText()
    answer = Answer(call)
    if call.caller.subagent and not answer.known.is_briefed:  # Not every tool lets it hear anything sooner.
        answer.rules()
    answer.corrections()
    if with_news and not call.caller.subagent:
        answer.news()
        due = (each for id in due_to(presence.identify(call).address) for each in Memory.where("id = ?", id))
        answer.memories("May bear on the user's request", [each for each in due if each.shown_state == "active"])
    with reading():
        touched = about_files.touched(call, paths, command)
        about, rules = (
            find(call, touched, answer.allowed) for find in (about_files.memories_about, about_files.rules_for)
        )
    answer.memories("About the files that you just touched", about)
    answer.memories("Rules for the files that you just touched", rules, about_files.RULES_BUDGET)
    if output and (has_failed or not about_files.only_reads(command)):
        _about_failure(answer, output, is_sure=has_failed)
    return answer.result()


@operation("briefing.confirm", Effect.WRITE, lock="manual", internal=True)
def confirm(call: Call, deliveries: Annotated[list[Delivery], Verbatim, "What was printed, in order."]) -> Confirmed:
    """Count what hooks have printed as told."""
    # Should a power cut undo it, things are merely told again.
    return Confirmed(is_noted=best_effort_write(call, lambda: [_note(each) for each in deliveries]) is not None)


def _note(told: Delivery) -> Delivery:
    if told.afresh:
        conversations.forget(told.client, told.session)
    if told.is_briefing or told.served:
        conversations.record(told.client, told.session, told.project_id, told.served, is_briefing=told.is_briefing)
    worth.note_used(told.used)
    mark_delivered(told.holder.address, told.marks)
    work.mark_work_delivered(told)
    return told


def _about_failure(answer: Answer, output: str, *, is_sure: bool) -> None:
    from memhub.briefing.lessons import about_error
    from memhub.history import failures

    if not (error := failures.gist(output, is_sure=is_sure)):
        return
    with reading():
        lessons = about_error(error, answer.allowed)
    answer.memories("About this error", lessons)
    key = f"#error-{(signature := failures.signature(error))}"
    if signature and not (lessons or answer.has_told(key)):
        answer.note(key, from_history(answer.call, lambda history: history.what_got_past(answer.call, error)))


def _ask_to_remember(answer: Answer, text: str) -> None:
    from memhub.briefing.matches import states_something_lasting

    if not answer.call.caller.is_in_run and states_something_lasting(answer.call, text):
        answer.note(Item(None, text).key, _ASKING_TO_REMEMBER)


def _matches(answer: Answer, text: str) -> None:
    from memhub.briefing.matches import worth_telling  # It loads the search, which a briefing does without.

    with reading():
        best = worth_telling(answer.call, text, answer.allowed)
    answer.memories("Related to this prompt", best)
