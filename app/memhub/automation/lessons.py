"""What finished work has taught, proposed as a memory or as a change to a skill. Nothing applies until approved."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from memhub.automation.models import Run
from memhub.collab import fields
from memhub.collab.models import Task, find_task
from memhub.collab.tasks.views import notes_of
from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.policy import approvals
from memhub.policy.models import Approval
from memhub.projects.models import GLOBAL

_LABEL = re.compile(r"^(?:lesson|rule|经验|教训)(?: for skill (?P<skill>[\w-]+))?\s*[:：]\s*", re.I)
_RULE_WORDS = re.compile(
    r"\b(always|never|must|avoid|do not|don't|next time|remember to|make sure)\b|必须|务必|不要|禁止|避免|下次", re.I
)
_MIN_BYTES, _MAX_LENGTH, _MOST = 20, 600, 3


class Proposed(Struct):
    approval_id: str
    status: str


@operation("lesson.propose", Effect.WRITE, scoped=True)
def propose(
    call: Call,
    text: Annotated[str, Meta(max_length=4000), "The lesson."],
    *,
    skill: Annotated[str | None, "Add it to this skill, in place of saving a memory."] = None,
    replaces: Annotated[str, "The skill's exact text that it takes the place of."] = "",
    task: Annotated[str | None, "The id of the task that taught it."] = None,
) -> Proposed:
    """Propose a memory, or a change to a skill. It is applied when the user approves."""
    lesson = fields.required("text", text)
    if skill:
        from memhub.extensions.skills.install import revised  # Every move of a task loads this module.

        revised(call.home, skill, lesson, replaces)
    about = find_task(task) if task else None
    project_id = about.project_id if about else call.scope.project_id
    approval = _put_forward(call, lesson, skill, replaces, project_id, about, call.caller.name)
    return Proposed(approval.id, approval.current_status)


def learn_from(call: Call, task: Task) -> None:
    """Propose the lines of a task's notes that read like rules."""
    # A plan or a review is full of "must". A dispatched tool is asked to label its lessons.
    dispatched = {run.tool for run in Run.where("task_id = ? AND kind = 'dispatch'", task.id)}
    notes = [note for note in notes_of(task) if note.author != approvals.HUB]
    found = []
    for author, line in ((note.author, line.strip(" -*\t")) for note in notes for line in note.text.splitlines()):
        label = _LABEL.match(line)
        text = line[label.end() :] if label else line
        is_rule = label or (author not in dispatched and _RULE_WORDS.search(text))
        if is_rule and len(text.encode()) >= _MIN_BYTES and len(text) <= _MAX_LENGTH:
            found.append((label is None, text, label["skill"] if label else None))
    for _, text, skill in sorted(dict.fromkeys(found), key=lambda each: each[0])[:_MOST]:
        _put_forward(call, text, skill, "", task.project_id, task, approvals.HUB)


def apply(call: Call, approval: Approval) -> None:
    # Every finished task loads this module, and few need these.
    from memhub.extensions.skills.install import revise
    from memhub.memory.remember import remember

    if approval.kind == "skill":
        call.run(revise, text=approval.subject, **approval.payload)
    else:
        origin = {"task": approval.task_id} if approval.task_id else {}
        in_project = call.within(approval.project_id or GLOBAL)
        in_project.run(remember, approval.subject, kind="lesson", reason=approval.reason, provenance=origin)


def _put_forward(
    call: Call, text: str, skill: str | None, replaces: str, project_id: str | None, task: Task | None, requester: str
) -> Approval:
    digest = approvals.fingerprint("lesson", project_id, text.casefold(), skill, replaces)
    if (before := approvals.latest(digest)) and before.current_status != "expired":  # A lesson is put to the user once.
        return before
    wanted = approvals.draft("skill" if skill else "memory", digest, text, requester, project_id=project_id)
    wanted.payload = {"name": skill, "replaces": replaces} if skill else {}
    if task:
        wanted.task_id, wanted.reason = task.id, f"Learned in “{task.title}”."
    return approvals.ask(call, wanted)
