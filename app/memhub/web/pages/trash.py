"""The trash, and what Home says of things that happened while the user was not looking."""

from typing import Any

from flask import Blueprint, render_template, request

from memhub.web.context import call
from memhub.web.pages.shell import needs_you, on_home, with_rest

routes = Blueprint("trash", __name__)

_PAGE_SIZE = 50
_SHOWN_ON_HOME = 5


@routes.get("/memories/trash")
def index() -> str:
    page = max(1, request.args.get("page", 1, type=int))
    found = call("trash.list", limit=_PAGE_SIZE, offset=(page - 1) * _PAGE_SIZE)
    return render_template("trash/index.html", **found, page=page, page_size=_PAGE_SIZE)


@needs_you("trash/need.html", order=32)
def _newly_trashed() -> list[dict[str, Any]]:
    found = call("trash.list", unseen=True, limit=_SHOWN_ON_HOME)
    return [found] if found["total"] else []


@needs_you("home/agent_change.html", order=31)
def _agents_changes() -> list[dict[str, Any]]:
    found = call("memory.changes", limit=on_home())
    return with_rest(found["changes"], found["total"])


@needs_you("home/notice.html", order=35)
def _notices() -> list[dict[str, Any]]:
    found = call("notice.list", limit=on_home())
    return with_rest([each | {"has_others": found["total"] > 1} for each in found["waiting"]], found["total"])
