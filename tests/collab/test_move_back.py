"""Undoing a task's move."""

import pytest

from memhub.core.errors import Conflict, NotFound


def test_finishing_is_undone_with_the_claim_and_the_handoff(user, agent):
    id = user("task.add", title="Ship")["id"]
    user("handoff.add", task=id, to="gemini")
    user("handoff.add", task=id, to="codex")
    before = agent("task.claim", id=id)
    user("task.done", id=id)
    after = user("task.move_back", id=id, to=before["revision"])
    assert (after["status"], after["claim"]) == ("claimed", before["claim"])
    assert [each["status"] for each in user("handoff.list")["handoffs"]] == ["taken", "closed"]
    with pytest.raises(Conflict, match="held by codex"):
        user.as_agent("gemini")("task.claim", id=id)


def test_unblocking_is_undone_with_what_was_spent(user, agent):
    id = user("task.add", title="Ship")["id"]
    user("task.budget", id=id, tokens=10)
    before = agent("task.spend", id=id, tokens=11)
    user("task.move", id=id, status="open")
    after = user("task.move_back", id=id, to=before["revision"])
    assert (after["status"], after["spent"]) == ("blocked", {"tokens": 11})


def test_a_task_that_was_past_its_gate_goes_back_to_done(user):
    id = user("task.add", title="Ship", verify="make test")["id"]
    before = user("task.done", id=id, force=True)
    user("task.move", id=id, status="open")
    assert user("task.move_back", id=id, to=before["revision"])["status"] == "done"


def test_it_is_not_taken_from_whoever_has_claimed_it_since(user, agent):
    id = user("task.add", title="Ship")["id"]
    before = agent("task.claim", id=id)
    user("task.release", id=id)
    user.as_agent("gemini")("task.claim", id=id)
    with pytest.raises(Conflict, match="gemini has taken"):
        user("task.move_back", id=id, to=before["revision"])
    with pytest.raises(NotFound):
        user("task.move_back", id=id, to="nothing")
