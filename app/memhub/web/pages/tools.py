"""Tools: how each AI tool stands, and connecting it with the changes shown first."""

from typing import Any, get_args

from flask import Blueprint, g, render_template, request

from memhub.clients.connect import OptionalPart
from memhub.core.errors import HubError
from memhub.core.text import N_
from memhub.web.context import call, translator
from memhub.web.pages.shell import needs_you

routes = Blueprint("tools", __name__, url_prefix="/tools")

_BROKEN = ("needs_repair", "unreadable")
_GROUPS = {
    N_("Connected"): (*_BROKEN, "needs_approval", "restart_needed", "working"),
    N_("Found on this computer"): ("not_connected",),
    N_("Set up by hand"): ("manual",),
    N_("Not found"): ("not_installed",),
}
_PLANNED = {"connect": "client.connect", "repair": "client.repair", "all": "client.connect_all"}


@routes.get("")
def index() -> str:
    groups = {title: [tool for tool in tools() if _state(tool) in states] for title, states in _GROUPS.items()}
    listed = [tool for group in groups.values() for tool in group]
    tool = next((tool for tool in listed if tool["id"] == request.args.get("client")), listed[0])
    return render_template(
        "tools/index.html",
        groups=groups,
        tools=listed,
        tool=tool,
        declared=call("client.capabilities", client=tool["id"])["clients"][0],
        plan=requested_plan(),
    )


@routes.get("/tokens")
def tokens() -> str:
    return render_template("tools/tokens.html", **call("token.list"))


def _state(tool: dict[str, Any]) -> str:
    """A damaged file does not make a tool a connected one."""
    return "not_connected" if tool["state"] == "unreadable" and not tool["connected"] else str(tool["state"])


def tools() -> list[dict[str, Any]]:
    if "tools" not in g:
        g.tools = call("client.list")["clients"]
    found: list[dict[str, Any]] = g.tools
    return found


def requested_plan() -> dict[str, Any] | None:
    """What the step named in the address would change, for `tools/plan.html`. Nothing is written."""
    step = request.args.get("plan", "")
    if step not in _PLANNED:
        return None
    arguments: dict[str, Any] = {} if step == "all" else {"client": request.args.get("client", "")}
    if step == "connect" and request.args.get("in"):
        arguments["project"] = request.args["in"]
    parts = _optional_parts(arguments["client"]) if step == "connect" else {}
    if parts and "choosing" in request.args:
        arguments["skip"] = [part for part, is_wanted in parts.items() if not is_wanted]
    plan = {"step": step, "operation": _PLANNED[step], "arguments": arguments, "parts": parts}
    plan |= {"clients": [], "notices": []}
    try:
        result = call(_PLANNED[step], arguments, dry_run=True)
    except HubError as error:
        return plan | {"problems": [error.message(translator())]}
    return plan | {
        "clients": result.get("clients", [result]),
        "problems": [f"{failure['name']}: {failure['message']}" for failure in result.get("failures", ())],
        "notices": result.get("notices", []),
    }


def _optional_parts(id: str) -> dict[str, bool]:
    """What Connect can leave out for a tool, and whether each is wanted: as ticked, or else as it was last time."""
    tool = next((tool for tool in tools() if tool["id"] == id), None)
    if tool is None or "in" in request.args:  # A project has other files, and so other parts.
        return {}
    wanted = request.args.getlist("with") if "choosing" in request.args else tool["parts"]
    return {part: part in wanted for part in get_args(OptionalPart) if part in tool["parts"] + tool["skipped"]}


@needs_you("tools/need.html", order=10)
def _connections_in_trouble() -> list[dict[str, Any]]:
    return [
        tool | {"state": place["state"], "detail": place["detail"], "place": place.get("folder", "")}
        for tool in tools()
        for place in (tool, *tool["projects"])
        if place["state"] in (*_BROKEN, "needs_approval")
    ]
