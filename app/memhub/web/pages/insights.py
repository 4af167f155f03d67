"""Insights: how runs have gone, and which tools use the memory."""

from collections import Counter

from flask import Blueprint, render_template, request

from memhub.web.pages.shell import scoped

routes = Blueprint("insights", __name__, url_prefix="/insights")

_SPANS = (7, 14, 30, 90)


@routes.get("")
def index() -> str:
    days = request.args.get("days", type=int)
    figures = scoped("insights.show", days=days if days in _SPANS else 14)
    causes = dict((Counter(figures["causes"]) - Counter(figures["never_started"])).most_common())
    return render_template("insights/index.html", figures=figures, causes=causes, spans=_SPANS)
