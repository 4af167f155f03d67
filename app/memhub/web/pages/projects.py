"""Projects: the registry, and one page on each."""

from typing import Any

from flask import Blueprint, render_template, request

from memhub.core.text import N_
from memhub.overview.explore import MOST_SHOWN
from memhub.web.context import call
from memhub.web.pages.shell import chosen_project, labelled, needs_you, on_home, with_rest

routes = Blueprint("projects", __name__, url_prefix="/projects")

_RELATIONS = {
    "depends_on": N_("depends on"),
    "part_of": N_("part of"),
    "fork_of": N_("fork of"),
    "differs_from": N_("differs from"),
}


@routes.get("")
def index() -> str:
    listed = sorted(
        labelled(call("project.list", include_archived=True)["projects"]), key=lambda p: p["status"] == "archived"
    )
    wanted = request.args.get("id") or chosen_project()
    project = next((each for each in listed if each["id"] == wanted), listed[0] if listed else None)
    return render_template(
        "projects/index.html",
        listed=listed,
        project=project,
        explored=project and call("project.explore", project=project["id"]),
        relations=_RELATIONS,
        most_shown=MOST_SHOWN,
    )


@needs_you("projects/similar.html", order=55)
def _similar_projects() -> list[dict[str, Any]]:
    pairs = call("project.similar")["pairs"]
    pairs = [pair for pair in pairs if chosen_project() in (None, pair["newer"]["id"], pair["older"]["id"])]
    return with_rest(pairs[: on_home()], len(pairs))


@needs_you("projects/unfiled.html", order=56)
def _unfiled() -> list[dict[str, Any]]:
    """Shown whichever project is chosen, since any of them may be the right one."""
    found = call("project.unfiled", limit=on_home())
    return with_rest(found["records"], found["total"])
