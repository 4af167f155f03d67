"""Runs that an agent reports itself. Its word is recorded; only a receipt makes the outcome verified."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, structs

from memhub.automation.models import Run, RunEvent
from memhub.automation.runs import checkouts, checks
from memhub.automation.runs.checks import Result
from memhub.automation.runs.operations import RunDetail, RunId, show
from memhub.collab import fields
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, Refused
from memhub.core.operation import Effect, operation
from memhub.policy import approvals
from memhub.policy.commands import parse
from memhub.store.records import to_json

EventType = Literal[
    "plan_created",
    "checkpoint",
    "observation",
    "hypothesis",
    "decision",
    "tool_result",
    "test_result",
    "blocker",
    "artifact_created",
    "memory_recalled",
    "memory_applied",
    "memory_rejected",
    "preflight_review",
    "work_item_created",
    "work_item_started",
    "work_item_completed",
    "work_item_failed",
    "work_item_abandoned",
]
Outcome = Literal[
    "verified_success", "partial_success", "unverified", "user_corrected", "regression", "failed", "abandoned"
]
Lines = Annotated[list[str], Meta(max_length=64)] | None

ROOT_ITEM = "root"
_MAX_PAYLOAD_BYTES = 32 * 1024
_UNWANTED = {"transcript", "messages", "reasoning", "chain_of_thought", "hidden_reasoning", "thinking"}
# For each event that moves a work item: the states that it may be in, and the one that it enters.
_MOVES: dict[str, tuple[tuple[str | None, ...], str]] = {
    "work_item_created": ((None,), "pending"),
    "work_item_started": ((None, "pending", "blocked"), "active"),
    "blocker": (("active", "blocked"), "blocked"),
    "work_item_completed": (("active",), "completed"),
    "work_item_failed": (("active", "blocked"), "failed"),
    "work_item_abandoned": (("pending", "active", "blocked"), "abandoned"),
}
_ENDED = ("completed", "failed", "abandoned")


class Verified(RunDetail):
    # Whether it was given a receipt.
    ok: bool


@operation("run.begin", Effect.WRITE, scoped=True)
def begin(
    call: Call,
    goal: Annotated[str, "What the run is to achieve."],
    *,
    criteria: Annotated[Lines, "What must be true at the end."] = None,
    constraints: Annotated[Lines, "What must be respected."] = None,
    non_goals: Annotated[Lines, "What is left out on purpose."] = None,
    risk: Annotated[Literal["low", "medium", "high", "critical"], "How much harm a mistake could do."] = "low",
    governed: Annotated[bool, "Events must be in sequence, and work waits for an approved preflight_review."] = False,
) -> RunDetail:
    """Start the record of a piece of your own work. Its first work item is called root."""
    terms = {"criteria": criteria or [], "constraints": constraints or [], "non_goals": non_goals or []}
    run = Run.create(
        kind="reported",
        project_id=call.scope.project_id,
        tool=call.caller.name,
        goal=fields.required("goal", goal),
        terms=terms | {"risk": risk, "governed": governed, "items": {ROOT_ITEM: {"state": "active", "parent": None}}},
        folder=call.scope.root,
    )
    call.touch("started", "run", run.id, run.project_id)
    return show(call, run.id)


@operation("run.event", Effect.WRITE, lock="manual")
def event(
    call: Call,
    id: RunId,
    type: Annotated[EventType, "What happened."],
    summary: Annotated[str, Meta(max_length=2000), "In a sentence or two."],
    *,
    item: Annotated[str, Meta(max_length=80), "The work item, by a name of your choice."] = "",
    parent: Annotated[str, "The item that a new one is part of."] = ROOT_ITEM,
    payload: Annotated[dict[str, Any] | None, "Up to 32 KB of facts. No transcript and no hidden reasoning."] = None,
    expect: Annotated[int | None, "Add it only if this is still the number of the last event."] = None,
) -> RunDetail:
    """Add an event to your run."""
    with call.transaction():
        run = _own(call, id)
        if run.finished_at:
            raise Conflict("{id} has ended. Begin another run.", id=run.id)
        last = RunEvent.count("run_id = ?", run.id)
        if expect != last and (expect is not None or run.terms["governed"]):
            raise Conflict("The last event of {id} is number {last}. Read it, and pass that.", id=run.id, last=last)
        _check_payload(run, type, payload or {})
        if type == "preflight_review":
            _ask_for_preflight(call, run, summary, payload or {})
        elif type in _MOVES and (item.strip() or type != "blocker"):
            _move_item(run, type, item.strip() or ROOT_ITEM, parent)
        _append(call, run, type, fields.required("summary", summary), item.strip() or None, payload or {})
        return show(call, run.id, after=last)


@operation("run.complete", Effect.WRITE)
def complete(
    call: Call,
    id: RunId,
    *,
    outcome: Annotated[
        Outcome, "How it went. Without a receipt, verified_success is saved as unverified."
    ] = "unverified",
    summary: Annotated[str, "What was done."] = "",
    regression_of: Annotated[str | None, "For a regression: the id of the earlier run."] = None,
) -> RunDetail:
    """End your run. Calling it again appends a correction, and the earlier outcome stays in its events."""
    run = _own(call, id)
    if still_open := [n for n, item in run.terms["items"].items() if item["state"] not in _ENDED and n != ROOT_ITEM]:
        raise Conflict("These work items have not ended: {items}. Complete, fail or abandon them.", items=still_open)
    if outcome == "regression" and not regression_of:
        raise InvalidInput("A regression names the earlier run. Give its id.")
    if outcome == "verified_success":
        outcome = "unverified"
        call.notice("Only a receipt makes a run verified, and only the user can issue one. It is saved as unverified.")
    facts = {"outcome": outcome} | ({"regression_of": Run.find(regression_of).id} if regression_of else {})
    _append(call, run, "corrected" if run.finished_at else "completed", fields.tidy(summary), None, facts)
    run.answer = fields.tidy(summary) or run.answer
    run.close(call, outcome)
    return show(call, run.id)


@operation("run.verify", Effect.WRITE, person_only=True, lock="manual")
def verify(
    call: Call,
    id: RunId,
    *,
    command: Annotated[str, "Commands that must succeed in its folder. Without any, you vouch for its criteria."] = "",
) -> Verified:
    """Issue the receipt for a reported run that has ended."""
    run, commands = _own(call, id), parse(command)
    if not run.finished_at:
        raise Conflict("{id} has not ended. Wait for that, or complete it.", id=run.id)
    if commands and not run.folder:
        raise InvalidInput("{id} has no folder to run a command in. Leave the command out.", id=run.id)
    folder = Path(run.folder or "")
    checkout = checkouts.Checkout(folder) if run.folder and checkouts.is_repository(folder) else None
    tree = checkout.snapshot() if checkout else None
    commit = checkout.record(tree, run.tool, "") if checkout and tree else None
    with call.transaction():
        for each in commands:
            approvals.accept_own(each, run.project_id)
    results = [checks.run_command(call, run, each, folder)[0] for each in commands]
    results = results or [Result(criterion, "passed") for criterion in run.terms["criteria"] or [run.goal]]
    with call.transaction():
        run.results = checks.stored(results)
        outcome = "failed" if checks.failures(results) else "verified_success"
        if outcome == "verified_success":
            evidence = RunEvent.where("run_id = ? ORDER BY sequence", run.id)
            digest = approvals.fingerprint(run.goal, run.terms, [(e.type, e.summary, e.payload) for e in evidence])
            checks.mint(run, approvals.HUB if commands else call.caller.name, digest, tree, commit)
        _append(call, run, "verified", "", None, {"outcome": outcome})
        run.close(call, outcome, "checks_failed" if outcome == "failed" else None, checks.feedback(results))
        return Verified(**structs.asdict(show(call, run.id)), ok=outcome == "verified_success")


def _own(call: Call, id: str) -> Run:
    run = Run.find(id)
    if run.kind != "reported":
        raise Refused("MemHub keeps the record of {id} itself. Begin a run of your own.", id=run.id)
    if run.tool != call.caller.name and not call.caller.is_user:
        raise Refused("{id} is a run of {name}. Begin one of your own.", id=run.id, name=run.tool)
    return run


def _append(call: Call, run: Run, type: str, summary: str, item: str | None, payload: dict[str, Any]) -> None:
    sequence = RunEvent.count("run_id = ?", run.id) + 1
    about = {"run_id": run.id, "sequence": sequence, "author": call.caller.name}
    RunEvent.create(type=type, item=item, summary=summary, payload=payload, **about)


def _check_payload(run: Run, type: str, payload: dict[str, Any]) -> None:
    if len(to_json(payload).encode()) > _MAX_PAYLOAD_BYTES:
        raise InvalidInput("The payload is larger than 32 KB. Give a digest or a path in place of the content.")
    if unwanted := sorted(
        _keys(payload) & (_UNWANTED | ({"body", "content"} if type == "artifact_created" else set()))
    ):
        raise InvalidInput("A run keeps no transcript, reasoning or file content. Leave out: {keys}.", keys=unwanted)
    if type == "artifact_created" and not payload.get("digest"):
        raise InvalidInput("An artifact is known by its digest. Put that in the payload.")
    if type == "preflight_review" and run.terms["risk"] in ("high", "critical") and not payload.get("rollback_plan"):
        raise InvalidInput("At this risk a preflight needs a rollback_plan. Put that in the payload.")


def _keys(value: Any) -> set[str]:
    if isinstance(value, dict):
        return {key.lower() for key in value}.union(*map(_keys, value.values()))
    return set().union(*map(_keys, value)) if isinstance(value, list) else set()


def _ask_for_preflight(call: Call, run: Run, summary: str, payload: dict[str, Any]) -> None:
    digest = approvals.fingerprint("preflight", run.id, summary, payload)
    plan = "\n".join([summary, *(f"{name}: {value}" for name, value in payload.items())])
    approvals.ask(call, approvals.draft("request", digest, plan, run.tool, project_id=run.project_id, reason=run.goal))
    run.terms = run.terms | {"preflight": digest}
    run.save()


def _move_item(run: Run, type: str, name: str, parent: str) -> None:
    items, (allowed, state) = dict(run.terms["items"]), _MOVES[type]
    item = items.get(name, {"state": None, "parent": parent})
    if item["state"] not in allowed:
        raise Conflict(
            "The item '{item}' is {status}, so {type} cannot follow.",
            item=name,
            status=item["state"] or "unknown",
            type=type,
        )
    if name not in items and (parent not in items or items[parent]["state"] in _ENDED):
        raise InvalidInput("There is no open item '{item}' for it to be part of. Name another parent.", item=parent)
    preflight = approvals.latest(run.terms.get("preflight", ""))
    if run.terms["governed"] and state in ("active", "completed") and not (preflight and preflight.is_granted):
        raise Refused("This run is governed. Record a preflight_review, and wait for the user to approve it.")
    run.terms = run.terms | {"items": items | {name: item | {"state": state}}}
    run.save()
