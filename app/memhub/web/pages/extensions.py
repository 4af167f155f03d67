"""The tabs of Tools for what tools are given besides MemHub: MCP servers, skills and prompts."""

from typing import Any

from flask import Blueprint, render_template, request

from memhub.web.context import call
from memhub.web.pages.helpers import display_name
from memhub.web.pages.lookups import attempt, chosen
from memhub.web.pages.shell import chosen_project, projects

routes = Blueprint("extensions", __name__, url_prefix="/tools")

# Put before a variable's name in the address, to keep it apart from the page's own arguments.
_VALUE_PREFIX = "value-"
_MOST_PROJECT_SERVERS = 50


@routes.get("/servers")
def servers() -> str:
    listed = call("server.list")
    server = next((server for server in listed["servers"] if server["name"] == request.args.get("name")), None)
    plan = None
    if "sync" in request.args and (server or not request.args.get("name")):
        arguments = {name: request.args[name] for name in ("name", "to", "source") if request.args.get(name)}
        arguments |= {"force": "true"} if "source" in arguments else {}
        plan = {"arguments": arguments, **attempt("server.sync", **arguments, dry_run=True)}
    words = request.args.get("q", "").casefold().split()
    matches = [each for each in listed["project_servers"] if _matches(each, words)]
    return render_template(
        "extensions/servers.html",
        **listed,
        server=server,
        plan=plan,
        matches=matches,
        most=_MOST_PROJECT_SERVERS,
        chosen=attempt("server.show", id=request.args["id"]) if request.args.get("id") else None,
    )


def _matches(server: dict[str, Any], words: list[str]) -> bool:
    text = " ".join([server["name"], display_name(server["client"]), server["folder"], server["summary"]]).casefold()
    return all(word in text for word in words)


@routes.get("/skills")
def skills() -> str:
    project = next((project for project in projects() if project["id"] == chosen_project()), None)
    listed: dict[str, Any] = attempt("skill.list", project=project["id"]) if project else {"error": ""}
    if "error" in listed:  # No project is chosen, or it has no folder here.
        listed, project = call("skill.list"), None
    skill = chosen(listed["skills"], "name")
    return render_template(
        "extensions/skills.html",
        **listed,
        project=project,
        skill=skill,
        detail=skill and attempt("skill.show", name=skill["name"]),
        found=call("skill.scan", project=listed["folder"])["skills"],
        unused=[
            (each["name"], version) for each in listed["skills"] for version in each["versions"] if version["unused"]
        ],
    )


@routes.get("/prompts")
def prompts() -> str:
    listed = call("prompt.list")["prompts"]
    prompt = chosen(listed, "id")
    preview, versions = {}, []
    if prompt:
        # A variable that is not filled in yet stands for itself.
        values = {
            each["name"]: request.args.get(_VALUE_PREFIX + each["name"])
            or (f"‹{each['name']}›" if each["required"] else "")
            for each in prompt["variables"]
        }
        preview = attempt("prompt.render", name=prompt["id"], values=values)
        versions = call("prompt.history", name=prompt["id"])["versions"]
    return render_template(
        "extensions/prompts.html",
        prompts=listed,
        prompt=prompt,
        preview=preview,
        versions=versions,
        prefix=_VALUE_PREFIX,
    )
