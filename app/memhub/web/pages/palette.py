"""What the command palette finds in the store as the user types."""

from flask import Blueprint, render_template, request

from memhub.web.language import word
from memhub.web.pages.shell import scoped
from memhub.web.pages.tasks import STATUSES

routes = Blueprint("palette", __name__, url_prefix="/ui")

_SHOWN_OF_EACH = 4


@routes.get("/search")
def search() -> str:
    text = request.args.get("q", "")
    found = scoped("hub.search", query=text, typing=not text.endswith(" "), limit=_SHOWN_OF_EACH)
    statuses = {status: word(title) for status, title in STATUSES.items()}
    return render_template("shell/matches.html", found=found, statuses=statuses)
