"""What a dispatched tool is told."""

from collections.abc import Iterator, Sequence

from memhub.agent_text import cut
from memhub.automation import board
from memhub.automation.gates.terms import Terms
from memhub.automation.models import Expects, Job, Run, WorkflowStep
from memhub.automation.workflows import steps
from memhub.briefing.show import Briefing
from memhub.collab.messages.send import thread_of
from memhub.collab.models import Holder, Message, Task
from memhub.collab.tasks.views import notes_of
from memhub.policy import rules
from memhub.policy.commands import Command
from memhub.store import people

_NOTES, _NOTE_LENGTH, _DIFF_LENGTH = 6, 4000, 40_000
_OTHER_WORK = ("handoffs", "messages", "tasks")
_OPENING = (
    "MemHub has started you on this for the user, who is not here to answer questions. Work in the current folder. "
    "Do not claim, move or finish the task: MemHub does that from your final answer."
)
_ENDINGS: dict[Expects, str] = {
    "answer": "Change no file. Your final answer is the result of this step, and the next steps are given it.",
    "changes": "Make the change in the files, and do not commit it. End with a short account of what you did.",
    "checks": "Change what needs it, and do not commit. End with a short account of what you found and did.",
    "verdict": (
        "Change no file. Give your findings, and end with exactly one of these lines:\n"
        "VERDICT: approve\nVERDICT: changes\nVERDICT: reject\n"
        "With 'changes', your findings go back to the builder. 'reject' stops the workflow."
    ),
}
_LESSON = "If you learned something that later work here should know, add a line that starts with 'Lesson:'."


def for_task(job: Job, task: Task, expects: Expects, terms: Terms, checks: Sequence[Command], diff: str) -> str:
    sections = {
        f"Task: {task.title}": task.details or task.title,
        **dict(_earlier_steps(task)),
        "Notes on this task": _notes(task),
        "The change to review": cut(diff, _DIFF_LENGTH),
        "What MemHub checks when you finish": _listed(_gate(terms, checks)),
        "Limits": _listed(_limits(job, terms)),
        "Your last attempt did not pass. Repair it": job.feedback,
        "How to finish": f"{_ENDINGS[expects]}\n{_LESSON}",
    }
    return "\n\n".join(
        [f"{_OPENING} Its id is {task.id}.", *(f"## {title}\n{text}" for title, text in sections.items() if text)]
    )


def for_message(message: Message) -> str:
    before = [each for each in thread_of(message, 10) if each.seq < message.seq]
    thread = "".join(f"{people.shown(each.author)}: {cut(each.text, _NOTE_LENGTH)}\n" for each in before)
    return (
        "MemHub has started you to answer a message. Change no file. Your final answer is sent as the reply.\n\n"
        + (f"## Earlier in this thread\n{thread}\n" if thread else "")
        + f"## Message from {people.shown(message.author)}\n{message.text}"
    )


def background(briefing: Briefing) -> str:
    """A briefing without the tool's other work, which is for runs of its own, under its own gates."""
    blocks = [
        "\n".join([f"## {section.title}", *(item.text for item in section.items)])
        for section in briefing.sections
        if section.items and section.name not in _OTHER_WORK
    ]
    heading = briefing.text.partition("\n\n")[0]
    return "\n\n".join([heading, *blocks]) if blocks else ""


def _earlier_steps(task: Task) -> Iterator[tuple[str, str]]:
    step = WorkflowStep.of(task.id)
    for other in steps.earlier(step) if step else ():
        if not (done := board.live_task(other.task_id)):
            continue
        run = Run.latest("task_id = ?", done.id)
        checked = "".join(f"\nCheck {r['status']}: {r['check']}" for r in run.results) if run else ""
        yield (
            f"Result of the step “{other.name}” ({done.worker or other.participant})",
            ((run and run.answer) or _notes(done)) + checked,
        )


def _notes(task: Task) -> str:
    notes = [note for note in notes_of(task) if note.text][-_NOTES:]
    return "\n".join(f"{people.shown(note.author)}: {cut(note.text, _NOTE_LENGTH)}" for note in notes)


def _gate(terms: Terms, checks: Sequence[Command]) -> Iterator[str]:
    yield from (f"This must succeed: {command.line}" for command in checks if command.required)
    stored = terms.stored()
    for name in ("minimalImplementation", "dependencyBudget"):
        if stored.get(name, {}).get("enabled", True):
            yield from (f"{key}: {value}" for key, value in stored.get(name, {}).items())


def _limits(job: Job, terms: Terms) -> Iterator[str]:
    for action in ("run-tests", "install-dependencies", "push", "push-main", "delete"):
        ruling = rules.on_action(Holder(job.tool), action, job.project_id)
        if ruling.decision != "allow":
            yield f"{action}: {'not allowed' if ruling.decision == 'deny' else 'only if the task calls for it'}"
    yield from (f"Not allowed: {action}" for action in terms.forbidden_actions or ())
    if terms.allowed_actions:
        yield f"Allowed, and nothing else: {', '.join(terms.allowed_actions)}"
    yield from (f"Stop and say so if: {condition}" for condition in terms.stop_when or ())


def _listed(lines: Iterator[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
