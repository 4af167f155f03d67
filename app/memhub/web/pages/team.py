"""Team: people, agents, roles and teams."""

from typing import Any

from flask import Blueprint, render_template, request

from memhub.domains import public_operations
from memhub.members.actions import idle_permissions
from memhub.web.context import call
from memhub.web.pages.helpers import display_name
from memhub.web.pages.lookups import chosen

routes = Blueprint("team", __name__, url_prefix="/team")


@routes.get("")
def agents() -> str:
    listed = call("agent.list")["agents"]
    taken = {each["name"] for each in (*listed, *call("person.list")["people"])}
    agent, known = chosen(listed), call("agent.recipients")["addresses"]
    return render_template(
        "team/agents.html",
        listed=listed,
        agent=agent,
        idle=_idle(agent),
        roles=call("role.list")["roles"],
        teams=call("team.list")["teams"],
        unlisted=[display_name(name) for name in known if ":" not in name and name not in taken],
    )


@routes.get("/people")
def people() -> str:
    return render_template("team/people.html", people=call("person.list")["people"])


@routes.get("/roles")
def roles() -> str:
    return _groups("role", call("role.list")["roles"])


@routes.get("/teams")
def teams() -> str:
    return _groups("team", call("team.list")["teams"])


def _groups(kind: str, listed: list[dict[str, Any]]) -> str:
    group = chosen(listed)
    most = 1000 if "delete" in request.args else 5  # Undoing a deletion gives each task back.
    work = group and call("task.list", to=f"{kind}:{group['id']}", project="global", all_projects=True, limit=most)
    waiting = call("handoff.list", status="waiting", project="global", all_projects=True, limit=1000)["handoffs"]
    handoffs = [each for each in waiting if group and each["to"] == f"{kind}:{group['name']}" and not each["task_id"]]
    agents = call("agent.list")["agents"]
    return render_template(
        "team/groups.html",
        kind=kind,
        listed=listed,
        group=group,
        work=work,
        handoffs=handoffs,
        agents=agents,
        idle=_idle(group),
    )


def _idle(shown: dict[str, Any] | None) -> list[str]:
    """Its permissions that permit nothing. An earlier version took any word for one."""
    return idle_permissions(shown.get("permissions", ()), public_operations()) if shown else []
