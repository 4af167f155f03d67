"""Tools for workflows. Only those that a dispatched run needs are in the default list."""

from typing import Any

from memhub.agent_text import cut
from memhub.mcp.actions import Result, Route, route
from memhub.mcp.tool import RETRY_KEY, Run, Tool, integer, string, strings, with_notices


def _workflow(workflow: Result) -> list[str]:
    steps = (f"  [{s['id']}] {s['name']}: {s['state']} ({s['assignee']})" for s in workflow.get("steps", ()))
    return [f"[{workflow['id']}] {workflow['title']} ({workflow['status']})", *steps]


def _run(run: Result) -> list[str]:
    receipt = f"receipt {run['receipt']['id']}" if run["receipt"] else "no receipt"
    events = (f"  {event['sequence']} {event['type']}: {cut(event['summary'], 300)}" for event in run["events"])
    return [
        f"[{run['id']}] {cut(run['goal'], 300)} ({run['outcome']}; {receipt}; last event {run['sequence']})",
        *events,
    ]


def _approval(approval: Result) -> list[str]:
    advice = "Do not go ahead yet; ask again later." if approval["status"] == "requested" else ""
    return [f"[{approval['id']}] {approval['status']}. {approval['note'] or advice}".strip()]


def _review(run: Run, arguments: dict[str, Any]) -> str:
    return with_notices(["Your verdict is recorded."], run("workflow.review", arguments))


_KEY = "idempotency_key"
_WORKFLOW: dict[str, Route] = {
    "recipes": ("recipe.list", "", lambda r: [f"{each['name']}: {each['description']}" for each in r["recipes"]]),
    "start": ("workflow.start", f"text:goal recipe planner executor reviewer verify var project {_KEY}", _workflow),
    "list": ("workflow.list", "project", lambda r: [_workflow(each)[0] for each in r["workflows"]] or ["None."]),
    "show": ("workflow.show", "id", _workflow),
    "progress": ("dispatch.progress", "id percent text:status", lambda job: ["Noted."]),
    "lesson": ("lesson.propose", "text skill replaces id:task", lambda r: [f"[{r['approval_id']}] {r['status']}."]),
}
_RUN: dict[str, Route] = {
    "begin": ("run.begin", f"text:goal criteria constraints non_goals risk governed project {_KEY}", _run),
    "event": ("run.event", f"id type text:summary item parent payload sequence:expect {_KEY}", _run),
    "complete": ("run.complete", f"id outcome text:summary regression_of {_KEY}", _run),
    "read": ("run.show", "id sequence:after", _run),
}
_POLICY: dict[str, Route] = {
    "check": ("policy.check", "operation", lambda answer: [f"{answer['decision']}: {answer['because']}"]),
    "why": (
        "policy.why",
        "",
        lambda r: [f"{e['actor']} {e['operation']}: {e['because']}" for e in r["refusals"]] or ["None."],
    ),
}

TOOLS = (
    Tool(
        "review",
        "Give your verdict on a workflow's review step.",
        "write",
        _review,
        {"id": string(), "verdict": string(choices=("approve", "changes", "reject")), "note": string()},
        required=("id", "verdict"),
    ),
    Tool(
        "ask_approval",
        "Ask the user's permission to do something. Repeat it for the answer.",
        "write",
        lambda run, arguments: _approval(run("approval.request", arguments))[0],
        {"text": string()},
        required=("text",),
    ),
)
MORE_TOOLS = (
    Tool(
        "workflow",
        "Start a workflow from a recipe (text: the goal) or follow one. progress reports on the task that you were "
        "started for. lesson proposes a memory, or a change to a skill.",
        "write",
        lambda run, arguments: route(_WORKFLOW, "list", run, arguments),
        {
            "action": string(choices=tuple(_WORKFLOW)),
            **{name: string() for name in ("id", "text", "recipe", "planner", "executor", "skill", "project")},
            "reviewer": strings(),
            "verify": string("A command that must pass. It runs only once the user approves it."),
            "var": strings("NAME=VALUE"),
            "percent": integer(),
            "replaces": string("The skill's text to replace."),
            **RETRY_KEY,
        },
        required=("action",),
    ),
    Tool(
        "run",
        "Keep a record of your own work: begin (text: the goal), add events, complete, read. "
        "Its outcome stays unverified until the user issues a receipt.",
        "write",
        lambda run, arguments: route(_RUN, "read", run, arguments),
        {
            "action": string(choices=tuple(_RUN)),
            **{name: string() for name in ("id", "text", "item", "parent", "regression_of", "project")},
            **{name: strings() for name in ("criteria", "constraints", "non_goals")},
            "risk": string("low, medium, high or critical"),
            "governed": {"type": "boolean"},
            "type": string("Such as plan_created, decision, test_result, blocker, work_item_started or _completed."),
            "payload": string("A JSON object of facts."),
            "sequence": integer("The last event that you have seen."),
            "outcome": string("unverified, partial_success, user_corrected, regression, failed or abandoned"),
            **RETRY_KEY,
        },
        required=("action",),
    ),
    Tool(
        "policy",
        "check whether you may do something, such as push or task.claim; or see why requests were refused.",
        "read",
        lambda run, arguments: route(_POLICY, "check", run, arguments),
        {"action": string(choices=tuple(_POLICY)), "operation": string()},
    ),
)
