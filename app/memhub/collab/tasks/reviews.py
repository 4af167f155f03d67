"""Asking for a task's review, and telling whoever asked what came of it."""

from typing import Annotated

from memhub.collab import addresses, fields, presence
from memhub.collab.messages.send import To, post, reply
from memhub.collab.messages.views import MessageView, Reader
from memhub.collab.models import Holder, Message, Task, find_task
from memhub.collab.tasks.status import move
from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.core.text import Text, joined
from memhub.store.database import sql


@operation("task.review", Effect.WRITE)
def request_review(
    call: Call, id: fields.TaskId, *, to: To, note: Annotated[str, "What to look at."] = ""
) -> MessageView:
    """Ask for a review of a task, which then needs verification."""
    task = find_task(id)
    text = joined("\n", (Text("Please review: {title}", title=task.title), fields.tidy(note)))
    move(call, task, "needs_verification", fields.tidy(note))
    # Made after the move, since its verdict looks for it from then on.
    request = Message(project_id=task.project_id, task_id=task.id, kind="review", text=text)
    request.recipient = addresses.recipient(call, to)
    return Reader(call).view(post(call, request))


def report_verdict(call: Call, task: Task, before: str, note: str) -> None:
    """Answer the task's review request, if this move settled it and the reviewer has not answered in words."""
    if before != "needs_verification" or task.status == before:
        return
    # Messages have no index by task, so the search starts at the task's submission.
    (submitted,) = sql(
        "SELECT max(created_at) FROM task_note WHERE task_id = ? AND status = 'needs_verification'", task.id
    ).fetchone()
    since = Message.where(
        "project_id IS ? AND created_at >= ? AND +task_id = ?",
        task.project_id,
        submitted,
        task.id,
    )
    answered, me = {each.reply_to for each in since}, presence.identify(call)
    for asked in since:
        if asked.kind == "review" and asked.id not in answered and Holder(asked.author, asked.author_session) != me:
            verdict = reply(call, asked)
            verdict.text = joined(
                "\n", (Text("Reviewed, and now {status}: {title}", status=task.status, title=task.title), note)
            )
            post(call, verdict)
