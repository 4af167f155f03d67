"""Messages: threads, in which the user writes too; and what agents need from the user, on Home."""

from contextlib import suppress
from typing import Any

from flask import Blueprint, render_template, request

from memhub.core.call import PERSON
from memhub.core.errors import InvalidInput, NotFound
from memhub.core.text import N_
from memhub.web.context import call
from memhub.web.pages.shell import list_limit, needs_you, on_home, scoped, with_rest

routes = Blueprint("messages", __name__, url_prefix="/messages")

# For each kind of message or severity of notification: its name, and the tone of its badge.
_BADGES = {
    "request": (N_("Request"), "accent"),
    "response": (N_("Response"), ""),
    "review": (N_("Review request"), "accent"),
    "handoff": (N_("Handoff"), ""),
    "status": (N_("Status"), ""),
    "info": (N_("Notice"), ""),
    "warning": (N_("Warning"), "warn"),
    "error": (N_("Error"), "bad"),
    "need_input": (N_("Needs input"), "warn"),
    "critical": (N_("Critical"), "bad"),
}


@routes.app_template_global()
def message_badge(name: str) -> tuple[str, str] | None:
    return _BADGES.get(name)


@routes.get("")
def index() -> str:
    limit = list_limit()
    is_archive = "archive" in request.args
    threads = scoped("message.threads", query=request.args.get("q", ""), archived=is_archive, limit=limit)["threads"]
    messages = []
    with suppress(NotFound, InvalidInput):
        if id := request.args.get("id") or (threads and threads[0]["last"]["id"]):
            messages = call("message.thread", id=id)["messages"]
    return render_template(
        "messages/index.html", threads=threads, messages=messages, limit=limit, is_archive=is_archive
    )


@routes.get("/notifications")
def notifications() -> str:
    return render_template("messages/notifications.html", webhook=call("notification.status"))


@needs_you("messages/need.html", order=15)
def _for_the_user() -> list[dict[str, Any]]:
    unread = call("message.list", unread=True, to=PERSON, limit=1000)["messages"]
    return with_rest(unread[: on_home()], len(unread))


@needs_you("tasks/need.html", order=40)
def _abandoned_tasks() -> list[dict[str, Any]]:
    found = scoped("task.abandoned", limit=on_home())
    return with_rest(found["tasks"], found["total"])
