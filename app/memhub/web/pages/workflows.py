"""Workflows: their steps, recipes, runs, the review queue and dispatch."""

import re
from contextlib import suppress
from typing import Any

from flask import Blueprint, render_template, request

from memhub.core.errors import HubError
from memhub.web.context import call
from memhub.web.pages.lookups import chosen, shown
from memhub.web.pages.shell import list_limit, needs_you, on_home, scoped, with_rest
from memhub.web.pages.step_graph import draw_steps
from memhub.web.pages.work_words import duration, work_state, work_word

routes = Blueprint("workflows", __name__, url_prefix="/workflows")
for _filter in (duration, work_state, work_word, draw_steps):
    routes.add_app_template_filter(_filter)

_DIFF_LINES, _LOG_LENGTH = 2000, 40_000


@routes.get("")
def index() -> str:
    listed = scoped("workflow.list", limit=list_limit())["workflows"]
    workflow = shown("workflow.show", listed)
    steps = workflow["steps"] if workflow else []
    unfinished = [step for step in steps if step["state"] not in ("completed", "cancelled")]
    step = next((each for each in steps if each["id"] == request.args.get("step")), next(iter(unfinished), None))
    ids = {each["id"] for each in steps}
    return render_template(
        "workflows/index.html",
        listed=listed,
        workflow=workflow,
        step=step,
        approvals=[each for each in call("approval.list", limit=1000)["approvals"] if each["task_id"] in ids],
        worktree=workflow and workflow["branch"] and call("worktree.show", id=workflow["id"]),
        left=call("worktree.list", left=True)["worktrees"],
        run_id=workflow and workflow["run_id"],
    )


@routes.get("/recipes")
def recipes() -> str:
    found = call("recipe.list")
    recipe = chosen(found["recipes"], "name")
    ready = [runner["name"] for runner in call("runner.list")["runners"] if runner["program"]]
    return render_template("workflows/recipes.html", **found, recipe=recipe, ready=ready)


@routes.get("/runs")
def runs() -> str:
    listed = scoped("run.list", task=request.args.get("task"), limit=list_limit())["runs"]
    run = shown("run.show", listed)
    log = call("run.log", id=run["id"], raw="raw" in request.args)["text"][-_LOG_LENGTH:] if run else ""
    return render_template("workflows/runs.html", listed=listed, run=run, log=log)


@routes.get("/reviews")
def reviews() -> str:
    decided = scoped("approval.list", decided=True, limit=list_limit())["approvals"]
    return render_template(
        "workflows/reviews.html", waiting=call("approval.list", limit=1000)["approvals"], decided=decided
    )


@routes.get("/dispatch")
def dispatch() -> str:
    runners = sorted(call("runner.list")["runners"], key=lambda runner: not (runner["program"] or runner["custom"]))
    return render_template("workflows/dispatch.html", queue=call("dispatch.preview"), runners=runners)


@needs_you("workflows/approval.html", order=10)
def _approvals() -> list[dict[str, Any]]:
    """Of every project, as in the tray: work has stopped until one is answered."""
    found = call("approval.list", limit=on_home())
    return with_rest(found["approvals"], found["total"])


@routes.app_template_global()
def gate_of(task_id: str) -> dict[str, Any] | None:
    with suppress(HubError):
        return call("gate.show", id=task_id)
    return None


@routes.app_template_global()
def worktree_of(task_id: str) -> dict[str, Any] | None:
    with suppress(HubError):
        return call("worktree.show", id=task_id)
    return None


@routes.app_template_global()
def work_under_review(task_id: str) -> str | None:
    """The run that holds the diff: the workflow's latest, else the task's own."""
    with suppress(HubError):
        run_id: str | None = call("workflow.show", id=task_id)["run_id"]
        return run_id
    return (gate_of(task_id) or {}).get("run_id")


@routes.app_template_global()
def changes_of(run_id: str) -> dict[str, Any]:
    """A run's diff by file, as much as a page can bear."""
    files, room = [], _DIFF_LINES
    for part in re.split(r"^diff --git ", call("run.diff", id=run_id)["diff"], flags=re.M)[1:]:
        heading, _, rest = part.partition("\n")
        lines = rest[rest.find("\n@@") + 1 :].split("\n")[:-1] if "\n@@" in rest else []
        counts = [sum(line.startswith(sign) for line in lines) for sign in "+-"]
        shown = [line[:500] for line in lines[:room]]
        path = heading[len(heading) // 2 + 1 :].strip('"').removeprefix("b/")
        files.append({"path": path, "counts": counts, "diff": "\n".join(shown), "is_cut": len(shown) < len(lines)})
        room -= len(shown)
    return {"files": files[:200], "rest": max(len(files) - 200, 0)}
