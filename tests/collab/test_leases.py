"""One winner, renewed by activity, recoverable when its holder dies, and never stolen."""

import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from memhub.core.errors import Conflict
from memhub.mcp.profiles import DEFAULT
from memhub.mcp.session import Session
from memhub.store.database import writing
from memhub.system.process_ids import own_process

RACER = """
import json, sys
from memhub.core.call import Caller
from memhub.core.errors import Conflict
from memhub.hub import Hub

hub, me, won = Hub(), Caller("codex", session=sys.argv[1]), []
ids = [task["id"] for task in hub.call("task.list", {"limit": 200}, me)["tasks"]]
print("ready", flush=True)
input()
if int(sys.argv[1]) % 2:
    while task := hub.call("task.claim_next", {}, me)["task"]:
        won.append(task["id"])
else:
    for id in ids:
        try:
            won.append(hub.call("task.claim", {"id": id}, me)["id"])
        except Conflict as lost:
            assert lost.details["address"].startswith("session:codex:")
print(json.dumps(won))
"""


def test_eight_processes_claim_each_of_200_tasks_exactly_once(user):
    user("task.list")
    with writing():
        ids = [user("task.add", title=f"Task {number}")["id"] for number in range(200)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([sys.executable, "-c", RACER, str(number)], **pipes) for number in range(8)]
    assert [racer.stdout.readline() for racer in racers] == ["ready\n"] * 8
    with ThreadPoolExecutor(8) as pool:
        wins = list(pool.map(lambda racer: json.loads(racer.communicate("go\n", timeout=300)[0]), racers))

    assert sorted(id for won in wins for id in won) == sorted(ids)
    holders = {task["id"]: task["claim"]["address"] for task in user("task.list", limit=200)["tasks"]}
    assert holders == {id: f"session:codex:{number}" for number, won in enumerate(wins) for id in won}


class Board:
    """The lease rules, stated apart from the code. Times are whole minutes, and no lease ends on one."""

    def __init__(self, ids):
        self.now, self.dead = 0, set()
        self.status = dict.fromkeys(ids, "open")
        # For each task: its last holder, when the lease ends, and its length.
        self.leases = {}

    def holder(self, id):
        who, ends, _ = self.leases.get(id, (None, 0, 0))
        return who if ends > self.now and who not in self.dead else None

    def act(self, who, verb, id, minutes):
        """Whether it is allowed. A refusal changes nothing."""
        is_blocked = self.holder(id) not in (None, who) and who != "user"
        is_over = self.status[id] == "done" and verb in ("claim", "release")
        if verb != "note" and (is_blocked or is_over):
            return False
        for other, (holder, _, length) in self.leases.items():
            if holder == who:
                self.leases[other] = (who, self.now + length, length)
        if verb == "claim":
            self.status[id], self.leases[id] = "claimed", (who, self.now + minutes, minutes)
        elif verb != "note":
            self.status[id] = "done" if verb == "done" else "open"
            self.leases.pop(id, None)
        return True


@pytest.mark.parametrize("seed", range(3))
def test_random_histories_keep_the_lease_rules(user, wait, monkeypatch, seed):
    chance = random.Random(seed)
    board = Board([user("task.add", title=f"Task {number}")["id"] for number in range(3)])
    callers = {"user": user}
    for name, session in (("codex", "1"), ("codex", "2"), ("gemini", "1")):
        address = f"session:{name}:{session}"
        callers[address] = user.as_agent(name, session)
        callers[address].caller = callers[address].caller._replace(process=address)
    monkeypatch.setattr("memhub.collab.models.has_ended", lambda process: process in board.dead)

    for _ in range(150):
        who, id = chance.choice(list(callers)), chance.choice(list(board.status))
        verb = chance.choice(["claim"] * 4 + ["note", "done", "release", "move", "wait", "wait", "die"])
        minutes = chance.choice((2, 10, 30))
        if verb == "wait":
            board.now += minutes
            wait(minutes * 60)
        elif verb == "die" or who in board.dead:
            board.dead ^= {who} - {"user"}  # Or it is resumed.
        elif (who, verb) != ("user", "claim"):
            extra = {"claim": {"seconds": minutes * 60 + 30}, "note": {"text": "x"}, "move": {"status": "open"}}
            try:
                is_allowed = bool(callers[who](f"task.{verb}", id=id, **extra.get(verb, {})))
            except Conflict:
                is_allowed = False
            assert is_allowed == board.act(who, verb, id, minutes + 0.5), (who, verb)
        for task in user("task.list", status="open,claimed,done")["tasks"]:
            holder = board.holder(task["id"])
            assert (task["status"], task["claim"] and task["claim"]["address"]) == (board.status[task["id"]], holder)
            assert task["abandoned"] == (task["status"] == "claimed" and holder is None)


def test_a_claim_is_free_once_its_server_is_killed(user, mcp):
    id = user("task.add", title="Fix the cart")["id"]
    first, second = mcp("gemini"), mcp("gemini")
    first.call("task", action="claim", id=id)
    first.call("task", action="note", id=id, text="Half done")
    assert "held by another conversation of gemini until" in second.failure("task", action="claim", id=id)
    first.process.kill()
    first.process.wait()
    assert [task["id"] for task in user("task.abandoned")["tasks"]] == [id]
    assert "Half done" in second.call("task", action="next")


def test_a_prompt_renews_a_claim_and_not_even_the_user_steals_one(owner, hook, wait):
    id = owner("task.add", title="Fix the cart")["id"]
    owner.as_agent("opencode", "s1")("task.claim", id=id)
    for _ in range(3):
        wait(20 * 60)
        hook("prompt")
    with pytest.raises(Conflict, match="held by opencode"):
        owner("task.claim", id=id)


def test_any_tool_call_renews_a_claim(hub, agent, wait, monkeypatch):
    monkeypatch.setattr("memhub.mcp.session._HEARTBEAT_SECONDS", 0)
    id = agent("task.add", title="Fix the cart")["id"]
    session = Session(hub, DEFAULT, agent.caller._replace(process=own_process()))
    for name, arguments in (("task", {"action": "claim", "id": id}), ("recall", {"query": "cart"})):
        session.handle({"id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}})
        wait(20 * 60)
    assert agent("task.show", id=id)["claim"]["holder"] == "codex"
