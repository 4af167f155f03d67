"""Tasks in the terminal."""

from collections.abc import Iterator

from memhub.agent_text import as_quoted, gate_entry, task_entry, time_left
from memhub.cli.output import counted, facts, table, the_rest
from memhub.cli.views import Result
from memhub.cli.views.handoff import show_show as show_handoff
from memhub.cli.views.message import show_send
from memhub.core.clock import age


def show_list(result: Result) -> list[str]:
    rows = [(t["id"], t["status"], t["priority"], _who(t), t["project"], t["title"]) for t in result["tasks"]]
    if not rows:
        return ["No such tasks. Add one with 'memhub task add TITLE'."]
    return table(("ID", "STATUS", "PRIORITY", "WHO", "PROJECT", "TITLE"), rows) + the_rest(result["total"], rows)


show_abandoned = show_list


def show_show(task: Result) -> Iterator[str]:
    abandoned = f", abandoned by {task['worker']}; anyone can claim it" if task["abandoned"] else ""
    yield from facts(
        [
            ("Task", f"{task['title']} [{task['id']}]"),
            ("Status", task["status"] + abandoned + (", archived" if task["archived"] else "")),
            ("Held by", task["claim"] and f"{task['claim']['holder']} {time_left(task['claim']['expires_at'])}"),
            ("For", task["assignee"]),
            ("Priority", task["priority"]),
            ("Project", task["project"]),
            ("Added", f"{age(task['created_at'])} by {task['author']}"),
            ("Details", task["details"]),
            ("Depends on", _related(task["depends_on"])),
            ("Blocks", _related(task["blocks"])),
            ("Gate", task.get("gate") and f"{gate_entry(task['gate'])}\nSee 'memhub gate show {task['id']}'."),
            ("Budget", task["budget"]),
            ("Spent", task["spent"]),
        ]
    )
    if task["notes"]:
        yield "\nNotes"
    for note in task["notes"]:
        moved = f" → {note['status']}" if note["status"] else ""
        yield as_quoted(f"{note['author']}, {age(note['created_at'])}{moved}\n{note['text']}")
    if task["handoff"]:
        yield ""
        yield from show_handoff(task["handoff"])


def show_add(task: Result) -> list[str]:
    return [task_entry(task)]


show_edit = show_note = show_move = show_done = show_cancel = show_release = show_add
show_depend = show_undepend = show_fail = show_restore = show_add
show_claim = show_budget = show_spend = show_show
show_review = show_send


def show_next(result: Result) -> list[str]:
    return list(show_show(result["task"])) if result["task"] else ["No task is ready."]


show_claim_next = show_next


def show_archive(result: Result) -> list[str]:
    return [f"Archived {counted(len(result['archived']), 'task')}."]


def show_purge(result: Result) -> list[str]:
    return [f"Purged {result['id']}. The store as it was is in {result['backup']}."]


def _who(task: Result) -> str:
    if task["claim"]:
        return f"{task['claim']['holder']} (holds it)"
    return f"{task['worker']} (stopped)" if task["abandoned"] else task["assignee"] or task["worker"] or ""


def _related(tasks: list[Result]) -> str:
    return "\n".join(f"{task['title']} [{task['id']}] ({task['status']})" for task in tasks)
