"""Runs that agents report themselves."""

import pytest

from memhub.core.errors import Conflict, InvalidInput, Refused
from tests.support.programs import git


def test_an_outcome_is_unverified_until_the_user_issues_a_receipt(owner, shop, mcp, cli):
    codex = mcp("codex", "--profile", "workflows", cwd=shop)
    id = codex.call("run", action="begin", text="Speed it up", criteria=["Under 1 s"]).split("]")[0][1:]
    codex.call("run", action="event", id=id, type="test_result", text="All pass", payload='{"tests": 3}')
    assert "(unverified; no receipt" in codex.call("run", action="complete", id=id, outcome="verified_success")
    with pytest.raises(Refused):
        owner.as_agent("codex")("run.verify", id=id)
    failed = cli("run", "verify", id, "--command", "sh -c false", check=False)
    assert failed.returncode == 1 and owner("run.show", id=id)["receipt"] is None
    run = owner("run.verify", id=id, command="sh -c true")
    assert run["ok"] and run["outcome"] == "verified_success"
    assert run["receipt"]["commit"] == git(shop, "rev-parse", "HEAD")
    assert [event["type"] for event in owner("run.show", id=id, after=1, limit=1)["events"]] == ["completed"]


def test_work_items_end_before_the_run_and_never_reopen(agent):
    id = agent("run.begin", goal="Migrate")["id"]

    def event(type, **more):
        return agent("run.event", id=id, type=type, summary="…", **more)

    event("work_item_started", item="schema", idempotency_key="once")
    assert event("work_item_started", item="schema", idempotency_key="once")["repeated"]
    with pytest.raises(Conflict, match="schema"):
        agent("run.complete", id=id)
    event("work_item_completed", item="schema")
    with pytest.raises(Conflict):
        event("work_item_started", item="schema")
    for payload in ({"deep": [{"transcript": "…"}]}, {"big": "x" * 33_000}):
        with pytest.raises(InvalidInput):
            event("observation", payload=payload)
    with pytest.raises(Refused):
        agent.as_agent("gemini")("run.complete", id=id)
    assert agent("run.complete", id=id, outcome="partial_success")["outcome"] == "partial_success"


def test_a_governed_run_needs_its_sequence_and_an_approved_preflight(user, agent):
    id = agent("run.begin", goal="Drop a table", risk="high", governed=True)["id"]

    def event(type, **more):
        return agent("run.event", id=id, type=type, summary="…", **more)

    with pytest.raises(Conflict):
        event("checkpoint")
    with pytest.raises(InvalidInput, match="rollback_plan"):
        event("preflight_review", expect=0)
    event("preflight_review", expect=0, payload={"rollback_plan": "Restore the backup"})
    with pytest.raises(Refused):
        event("work_item_started", item="drop", expect=1)
    user("approval.approve", id=user("approval.list")["approvals"][0]["id"])
    assert event("work_item_started", item="drop", expect=1)["sequence"] == 2
