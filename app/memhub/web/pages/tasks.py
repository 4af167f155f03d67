"""Tasks: the board, handoffs, file claims and shared state."""

from typing import Any

from flask import Blueprint, render_template, request

from memhub.core.text import N_
from memhub.web.context import call
from memhub.web.language import word
from memhub.web.pages.lookups import chosen, shown
from memhub.web.pages.recipients import recipient_name, recipient_options
from memhub.web.pages.shell import list_limit, on_home, scoped

routes = Blueprint("tasks", __name__, url_prefix="/tasks")
routes.add_app_template_filter(recipient_name)
routes.add_app_template_global(recipient_options)

STATUSES = {
    "open": N_("To do"),
    "claimed": N_("Claimed"),
    "in_progress": N_("In progress"),
    "blocked": N_("Blocked"),
    "needs_verification": N_("To verify"),
    "done": N_("Done"),
    "cancelled": N_("Cancelled"),
}
PRIORITIES = {"low": N_("Low"), "normal": N_("Normal"), "high": N_("High"), "urgent": N_("Urgent")}
# The status that dropping a card gives it, and the others that the column shows.
_COLUMNS = {
    "open": (),
    "in_progress": ("claimed",),
    "blocked": (),
    "needs_verification": (),
    "done": ("cancelled",),
}
_HANDOFF_STATES = {"waiting": N_("Waiting"), "taken": N_("Taken"), "closed": N_("Closed")}
_CARDS = 25


@routes.get("")
def board() -> str:
    limit = list_limit(_CARDS)
    is_archive = "archive" in request.args
    filters = {"query": request.args.get("q", ""), "archived": is_archive, "limit": limit}
    columns = [
        {"status": status, **scoped("task.list", status=[status, *others], **filters)}
        for status, others in _COLUMNS.items()
        if status == "done" or not is_archive
    ]
    task = shown("task.show")
    if task and not (is_archive or filters["query"]):
        _keep_in_view(task, columns)
    return render_template(
        "tasks/board.html",
        columns=columns,
        limit=limit,
        is_archive=is_archive,
        task=task,
        others=scoped("task.list", query=request.args["depend"].strip(), limit=30)["tasks"]
        if task and "depend" in request.args
        else [],
        signals=scoped("signal.list", limit=on_home())["signals"],
        statuses=_translated(STATUSES),
        priorities=_translated(PRIORITIES),
    )


def _keep_in_view(task: dict[str, Any], columns: list[dict[str, Any]]) -> None:
    """The chosen card may have been moved to beyond where its column is cut."""
    for column in columns:
        ids = [each["id"] for each in column["tasks"]]
        is_its_own = task["status"] in (column["status"], *_COLUMNS[column["status"]])
        if is_its_own and len(ids) < column["total"] and task["id"] not in ids:
            column["tasks"].append(task)


@routes.get("/handoffs")
def handoffs() -> str:
    listed = scoped("handoff.list", limit=list_limit())["handoffs"]
    handoff = shown("handoff.show", listed)
    return render_template("tasks/handoffs.html", listed=listed, handoff=handoff, states=_translated(_HANDOFF_STATES))


@routes.get("/files")
def files() -> str:
    return render_template("tasks/files.html", claims=scoped("file.list")["claims"])


@routes.get("/state")
def shared_state() -> str:
    listed = scoped("state.list")["states"]
    state = chosen(listed)
    key = state and {"key": state["key"], "project": state["project_id"] or "global"}
    versions = call("state.history", key)["versions"] if key else []
    return render_template("tasks/state.html", listed=listed, state=state, this=key, versions=versions)


def _translated(titles: dict[str, str]) -> dict[str, str]:
    return {value: word(title) for value, title in titles.items()}
