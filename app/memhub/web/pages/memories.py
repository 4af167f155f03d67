"""Memories: the list, its search and filters, and the pane that shows or edits one."""

from typing import Any

from flask import Blueprint, render_template, request

from memhub.core.errors import InvalidInput, NotFound
from memhub.memory.fields import MOST_AT_ONCE
from memhub.memory.links import RELATIONS
from memhub.memory.models import KINDS
from memhub.memory.replacing import REPLACEMENT_FORGOTTEN, RESEMBLES, SUPERSEDES
from memhub.memory.similar import difference
from memhub.web.context import call
from memhub.web.pages import graph_layout, history
from memhub.web.pages.helpers import url
from memhub.web.pages.shell import list_limit, scoped

routes = Blueprint("memories", __name__, url_prefix="/memories")

PAGE_SIZE = 50
FILTERS = ("state", "pinned", "since", "tier", "kind", "author", "tags", "entity")
_USUAL_HITS, _MOST_HITS = 40, 100
_MOST_CANDIDATES = 8


@routes.get("")
def index() -> str:
    filters = _filters()
    listing = _listing(filters)
    rows = listing["rows"]
    wanted = None if "new" in request.args else request.args.get("id") or (rows[0]["id"] if rows else None)
    memory = _find(wanted) if wanted else None
    return render_template(
        "memories/index.html",
        **listing,
        **(_about(memory, rows) if memory else {}),
        filters=filters,
        wanted=wanted,
        memory=memory,
        listed=_list_url,
        most_hits=_most_hits(),
        page_size=PAGE_SIZE,
        replacement_forgotten=REPLACEMENT_FORGOTTEN,
        kinds=KINDS,
        relations=RELATIONS,
    )


@routes.get("/filters")
def filter_menu() -> str:
    """Counting reads every memory, so it waits until the menu is opened."""
    stats = scoped("memory.stats", **_filters())
    return render_template("memories/filter_menu.html", stats=stats, listed=_list_url)


@routes.get("/ids")
def ids() -> dict[str, Any]:
    """For "Select all", on every page of the list: as many as one action takes."""
    return {"ids": [each["id"] for each in scoped("memory.list", limit=MOST_AT_ONCE, **_filters())["memories"]]}


@routes.get("/tidy")
def tidy() -> str:
    return render_template("memories/tidy.html", **scoped("tidy.list"))


@routes.get("/graph")
def graph() -> str:
    around = request.args.get("id")
    found = scoped("memory.graph", around=around, depth=3 if around else 2)
    return render_template("memories/graph.html", drawing=graph_layout.draw(found, around), has_more=found["has_more"])


@routes.get("/explain")
def explain() -> str:
    query, expected = request.args.get("q", "").strip(), _find(request.args.get("id", ""))
    inspection = scoped("memory.inspect", query=query, id=expected and expected["id"]) if query else None
    return render_template("memories/explain.html", inspection=inspection, expected=expected)


def _most_hits() -> int:
    return min(list_limit(_USUAL_HITS), _MOST_HITS)


def _filters() -> dict[str, str]:
    return {name: request.args[name] for name in FILTERS if request.args.get(name)}


def _list_url(**changes: Any) -> str:
    """The list as it is now, with the same tab of the pane, and no form open."""
    kept = {name: request.args.get(name) for name in ("q", *FILTERS, "page", "view", "limit")}
    return url("/memories", **(kept | changes))


def _listing(filters: dict[str, str]) -> dict[str, Any]:
    query, page = request.args.get("q", "").lstrip(), max(1, request.args.get("page", 1, type=int))
    if not query:
        found = scoped("memory.list", limit=PAGE_SIZE, offset=(page - 1) * PAGE_SIZE, **filters)
        return {"rows": found["memories"], "mode": None, "page": page, "total": found["total"]}
    found = scoped("memory.recall", query=query, typing=not query.endswith(" "), limit=_most_hits(), **filters)
    return {"rows": found["results"], "mode": found["mode"], "page": 1, "total": len(found["results"])}


def _find(memory_id: str) -> dict[str, Any] | None:
    try:
        return call("memory.show", id=memory_id) if memory_id else None
    except (NotFound, InvalidInput):  # Forgotten while it was on show.
        return None


def _about(memory: dict[str, Any], rows: list[dict[str, Any]]) -> dict[str, Any]:
    """What the pane needs besides the memory itself."""
    ids = [row["id"] for row in rows]
    at = ids.index(memory["id"]) if memory["id"] in ids else len(ids)
    view = request.args.get("view")
    return {
        # Where to go once this one has left the list.
        "neighbour": next(iter(ids[at + 1 :] + ids[:at][::-1]), None),
        "successor": next((link for link in memory["links"] if _is(link, SUPERSEDES, "in")), None),
        "origin": history.conversation_of(memory),
        "pair": _undecided_pair(memory),
        "revisions": call("memory.history", id=memory["id"])["revisions"] if view == "history" else [],
        "candidates": _link_candidates(memory) if "link" in request.args else [],
    }


def _is(link: dict[str, Any], relation: str, direction: str) -> bool:
    return (link["relation"], link["direction"]) == (relation, direction)


def _undecided_pair(memory: dict[str, Any]) -> dict[str, Any] | None:
    for link in memory["links"]:
        other = _find(link["id"]) if link["relation"] == RESEMBLES else None
        if other and other["state"] == memory["state"] == "active":
            newer, older = (memory, other) if link["direction"] == "out" else (other, memory)
            return {"newer": newer, "older": older, "spans": difference(newer["text"], older["text"])}
    return None


def _link_candidates(memory: dict[str, Any]) -> list[dict[str, Any]]:
    query = request.args.get("find", "")
    hits = call("memory.recall", query=query, typing=True, limit=_MOST_CANDIDATES, project=memory["project_id"])
    return [hit for hit in hits["results"] if hit["id"] != memory["id"]]
