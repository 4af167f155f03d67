"""The part of a briefing that is for one tool alone: its persona, handoffs, messages and tasks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from msgspec import structs

from memhub.agent_text import as_quoted, cut, handoff_entry, message_entry, task_entry
from memhub.briefing.selector import Item, Offer, Request, Section
from memhub.collab import deliveries
from memhub.collab.delivered import (
    assignment_of,
    mark_delivered,
    was_delivered,
)
from memhub.collab.messages.views import Reader
from memhub.collab.models import Handoff, Message, Task
from memhub.collab.tasks import assignments
from memhub.collab.tasks.views import handoff_detail, views
from memhub.core.call import Call
from memhub.core.operation import builtins
from memhub.members.membership import groups_of, members_of
from memhub.members.models import Agent, Role, Team
from memhub.store import local
from memhub.store.records import marks

T = TypeVar("T")

_SHORT_HANDOFF, _LONGEST_HANDOFF, _MOST_IN_ALL = 200, 3000, 8500


def sections(call: Call, *, only_news: bool = False) -> list[Section]:
    """With `only_news`, just what the caller's conversation has not been told."""
    if call.caller.is_person:
        return []
    reader = Reader(call)
    handoffs = assignments.handoffs_for(call, reader.reaching)
    handed_over = {handoff.task_id for handoff in handoffs}
    tasks = [task for task in assignments.tasks_for(call, reader.reaching) if task.id not in handed_over]
    if call.caller.is_in_run:  # Its prompt holds its one job, and other work would draw it away.
        handoffs, tasks = [], []
    elif only_news:
        handoffs = [each for each in handoffs if not was_delivered(reader.holder.address, assignment_of(each))]
        tasks = [each for each in tasks if not was_delivered(reader.holder.address, assignment_of(each))]
    else:
        tasks = [*assignments.tasks_under_way(call, reader.holder), *tasks]
    unread_seqs = reader.unread(list({None, call.scope.project_id}))[::-1]
    news = [
        _section("handoffs", "Handed over to you (take it with MemHub's handoff tool)", handoffs, _handoff),
        _section(
            "messages", "New messages (answer with MemHub's message tool)", unread_seqs, partial(_message, reader)
        ),
        _section("tasks", "Tasks for you (claim one with MemHub's task tool before you start)", tasks, _task),
    ]
    return news if only_news else [Section("persona", "Your part in the team", 0.05, _persona), *news]


def room_for_handoff(call: Call) -> int:
    """What the first handoff that waits for the caller needs, if it is long."""
    if call.caller.is_person or call.caller.is_in_run:
        return 0
    first = assignments.handoffs_for(call, Reader(call).reaching)[:1]
    needed = sum(len(each.done) for each in first)
    return (
        min(needed, _LONGEST_HANDOFF, _MOST_IN_ALL - local.setting("briefing.budget")) if needed > _SHORT_HANDOFF else 0
    )


def delivery_of(call: Call, ids: Sequence[str]) -> deliveries.Delivery:
    """What telling the caller the messages, tasks and handoffs among these ids delivers."""
    delivery = deliveries.to_caller(call)
    delivery.messages = [message.id for message in _messages_among(ids)]
    delivery.works = {each.id: each.assigned_at for each in _works_among(ids)}
    return delivery


def mark_work_delivered(delivery: deliveries.Delivery) -> None:
    """Under the write lock. A message is told once to a tool; work is told once to each conversation."""
    deliveries.mark_told(delivery.holder, _messages_among(delivery.messages))
    works = _works_among(list(delivery.works))
    same = (each for each in works if each.assigned_at == delivery.works[each.id])
    mark_delivered(delivery.holder.address, map(assignment_of, same))


def _messages_among(ids: Sequence[str]) -> list[Message]:
    return Message.where(f"id IN ({marks(ids)})", *ids)


def _works_among(ids: Sequence[str]) -> list[Task | Handoff]:
    among = f"id IN ({marks(ids)})"
    return [*Task.where(among, *ids), *Handoff.where(among, *ids)]


def _section(name: str, title: str, things: Sequence[T], word: Callable[[Request, T], Item]) -> Section:
    return Section(name, title, 0.05, lambda request: Offer((word(request, each) for each in things), len(things)))


def _handoff(request: Request, handoff: Handoff) -> Item:
    shown = builtins(handoff_detail(request.call, handoff))
    return Item(handoff.id, f"- {handoff_entry(shown, request.budget // 3, request.extra)}")


def _message(reader: Reader, request: Request, seq: int) -> Item:
    (message,) = Message.ever("seq = ?", seq)
    return Item(message.id, f"- {message_entry(structs.asdict(reader.view(message)), request.budget // 6)}")


def _task(request: Request, task: Task) -> Item:
    entry = task_entry(builtins(views([task])[0]))
    return Item(task.id, "- " + as_quoted(f"{entry}\n{cut(task.details, request.item_length // 2)}"))


def _persona(request: Request) -> Offer:
    agent = Agent.called(request.call.caller.name)
    text = as_quoted("\n".join(_about(agent, request.budget // 6))) if agent else ""
    return Offer([Item(None, f"- {cut(text, request.budget // 3)}")], 1) if text else Offer((), 0)


def _about(agent: Agent, length: int) -> Iterator[str]:
    yield cut(agent.persona, length)
    for role in groups_of(agent, Role):
        uses = f" It permits: {', '.join(role.granted) or 'reading only'}."
        yield f"Role {role.name}. {cut(role.description + uses, length // 3)}"
    for team in groups_of(agent, Team):
        others = ", ".join(member.name for member in members_of(team) if member.id != agent.id)
        company = f", with {cut(others, length // 4)}" if others else ""
        yield f"Team {team.name}{company}. {cut(team.description, length // 4)}".rstrip()
