"""What the window's script asks for besides pages and operations."""

import threading
from typing import Any

from flask import Blueprint, Response, abort, g, render_template, request, send_from_directory

from memhub.core.paths import resource_folder
from memhub.domains import find_operation
from memhub.web.context import json_body, resident, translator
from memhub.web.language import word
from memhub.web.pages.shell import scoped
from memhub.web.pages.tasks import STATUSES

routes = Blueprint("live", __name__, url_prefix="/ui")

# Short, because a page that has gone still holds its server thread until this is up.
_WAIT_SECONDS = 15
_QUIT_DELAY_SECONDS = 0.2


@routes.get("/changes")
def changes() -> dict[str, Any]:
    """Answers once the store has changed."""
    feed, resident().has_been_seen = resident().changes, True
    position = feed.wait(request.args.get("after", -1, type=int), _WAIT_SECONDS)
    return {"commits": position.commits, "stopped": feed.is_stopped}


@routes.post("/jobs/<name>")
def start_job(name: str) -> dict[str, Any]:
    operation = find_operation(name, allow_internal=False)
    return {"started": resident().scheduler.run(operation.name, json_body(), g.caller, translator())}


@routes.get("/seen")
def seen() -> dict[str, Any]:
    """For the check of a release, which cannot see whether the window is blank."""
    return {"seen": resident().has_been_seen}


@routes.post("/quit")
def quit_app() -> dict[str, Any]:
    stop = resident().controls.get("quit")
    if stop is None or not g.caller.is_person:
        abort(404)
    threading.Timer(_QUIT_DELAY_SECONDS, stop).start()  # After this answer has left.
    return {}


@routes.get("/icon.svg")
def app_icon() -> Response:
    return send_from_directory(resource_folder("icons"), "memhub.svg")


_SHOWN_OF_EACH = 4


@routes.get("/search")
def search() -> str:
    text = request.args.get("q", "")
    found = scoped("hub.search", query=text, typing=not text.endswith(" "), limit=_SHOWN_OF_EACH + 1)
    statuses = {status: word(title) for status, title in STATUSES.items()}
    return render_template("shell/matches.html", found=found, statuses=statuses, most=_SHOWN_OF_EACH)
