"""The briefing of a project, and what a person can see and choose about its delivery."""

from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import Annotated

from msgspec import Struct, structs

from memhub.briefing import work
from memhub.briefing.models import Conversation
from memhub.briefing.own_files import OwnFiles
from memhub.briefing.sections import SECTIONS
from memhub.briefing.selector import REFERENCE, Item, Request, Section, Selection, is_id, select
from memhub.core.call import Call, Scope
from memhub.core.errors import InvalidInput
from memhub.core.operation import Effect, Limit, operation
from memhub.core.text import N_
from memhub.history import database as history
from memhub.memory.filters import Filter, mention_unknown_project
from memhub.projects.facts import current_facts
from memhub.projects.models import GLOBAL, hooks_paused, pause_hooks, project_names
from memhub.store import local
from memhub.store.database import reading

# A folder with more projects than this is a collection, and their rules would drown each other.
_MOST_MEMBERS = 6


class Briefing(Selection):
    # None outside any project.
    project: str | None
    # Whether hooks are paused here, so that tools are not in fact told this.
    paused: bool


class Pause(Struct):
    project: str
    paused: bool
    # False if it was so already.
    changed: bool


class Serving(Struct):
    client: str
    session: str | None
    project: str
    updated_at: str
    ids: list[str]


class Servings(Struct):
    conversations: list[Serving]


def own_memories(scope: Scope) -> Filter:
    """The global ones, the project's, and those of the projects in its folder if they are few. Never any other's."""
    members = scope.member_ids if len(scope.member_ids) <= _MOST_MEMBERS else ()
    return Filter(scope._replace(is_open=False, member_ids=tuple(id for id in members if not hooks_paused(id))))


def from_history(call: Call, ask: Callable[[ModuleType], str]) -> str:
    """Ask `history.for_hooks`, which loads only while History is on. A dispatched run has its one job."""
    if call.caller.is_in_run or not history.is_on():
        return ""
    from memhub.history import for_hooks

    return ask(for_hooks)


def compose(call: Call, *, with_history: bool = True) -> Selection:
    """The briefing for the call's project. Call it outside any transaction."""
    repository = current_facts(call, call.scope) if call.scope.project_id else None
    stopped = from_history(call, lambda history: history.where_it_stopped(call)) if with_history else ""
    about = f" for project {call.scope.name}" if call.scope.project_id else ""
    with reading():
        budget, handed_over = local.setting("briefing.budget"), work.room_for_handoff(call)
        request = Request(
            call, own_memories(call.scope), budget, repository, own_files=OwnFiles(call), extra=handed_over
        )
        items = [Item(None, f"- {stopped}")] if stopped and not handed_over else []
        last = replace(Section.of("history", "Where the last conversation here stopped", items), share=0.05)
        sections = [SECTIONS[0], *work.sections(call), last, *SECTIONS[1:]]
        return select(request, f"# MemHub briefing{about}\n{REFERENCE}", sections)


@operation("briefing.show", Effect.READ, scoped=True, lock="manual")
def show(
    call: Call, *, client: Annotated[str | None, "Include this tool's persona, tasks and messages."] = None
) -> Briefing:
    """Show what a tool is told when it starts, and how much was left out."""
    if client:
        call.caller = call.caller._replace(name=client, is_person=False, session=None).tidied()
    mention_unknown_project(call)
    paused = hooks_paused(call.scope.project_id)
    return Briefing(**structs.asdict(compose(call)), project=call.scope.name, paused=paused)


@operation("briefing.served", Effect.READ, scoped=True)
def served(call: Call, *, limit: Limit = 20) -> Servings:
    """List the latest conversations, with the ids of what each was told."""
    found = Conversation.where(
        "(? OR project_id IS ?) ORDER BY seq DESC LIMIT ?", call.scope.is_open, call.scope.project_id, limit
    )
    names = project_names()
    return Servings(
        [Serving(c.client, c.session, names[c.project_id], c.updated_at, [*filter(is_id, c.served)]) for c in found]
    )


@operation("briefing.pause", Effect.WRITE, scoped=True, person_only=True)
def pause(call: Call) -> Pause:
    """Stop hooks from telling tools anything in a project, or with 'global' anywhere. Tools can still ask."""
    return _set_paused(call, True)


@operation("briefing.resume", Effect.WRITE, scoped=True, person_only=True)
def resume(call: Call) -> Pause:
    """Let hooks speak again after a pause."""
    return _set_paused(call, False)


def _set_paused(call: Call, paused: bool) -> Pause:
    if call.scope.is_open:
        raise InvalidInput("This folder is in no project. Name one, or 'global' for all of them.")
    project_id = call.scope.project_id
    before = hooks_paused(project_id)
    pause_hooks(project_id, paused)
    call.touch(
        N_("paused") if paused else N_("resumed"), "project" if project_id else "briefing", project_id, project_id
    )
    if local.setting("paused") and not paused:
        call.notice("MemHub itself is paused, so hooks stay silent. Carry on with: memhub resume")
    elif hooks_paused(project_id) != paused:
        call.notice("Hooks are still paused everywhere. Resume them for project 'global' too.")
    return Pause(call.scope.name or GLOBAL, hooks_paused(project_id), before != hooks_paused(project_id))
