import pytest

from memhub.core.errors import Conflict, InvalidInput, NotFound, Refused


def add(who, title="Fix the cart", **arguments):
    return who("task.add", title=title, **arguments)["id"]


def titles(who, **arguments):
    return [task["title"] for task in who("task.list", **arguments)["tasks"]]


def test_the_fixed_commands_add_claim_and_show(cli):
    task = cli.json("task", "add", "Fix the cart", "--project", "shop", "--to", "codex")
    assert (task["status"], task["assignee"]) == ("open", "codex")
    assert cli.json("task", "claim", task["id"][:6], "--by", "any name")["status"] == "claimed"
    lost = cli("task", "claim", task["id"], "--by", "other", check=False)
    assert lost.returncode == 1 and "held by any name until 20" in lost.stderr
    assert cli.json("task", "show", task["id"])["claim"]["holder"] == "any name"
    assert "any name (holds it)" in cli("task", "list").stdout


def test_lists_go_by_urgency_and_keep_to_the_project(owner, user):
    add(owner, "later", priority="low")
    add(owner, "now", priority="URGENT", to="Codex")
    add(owner, "elsewhere", project="blog")
    owner("task.done", id=add(owner, "finished"))
    assert titles(owner) == ["now", "later"]
    assert titles(user) == ["now", "elsewhere", "later"]
    assert (titles(owner, status="done"), titles(owner, to="codex")) == (["finished"], ["now"])
    assert titles(owner, query="LAT") == ["later"] and titles(owner, query="%") == []
    assert user("task.list", limit=1)["total"] == 3


def test_unknown_names_suggest_the_nearest(owner):
    id = add(owner)
    for to, meant in (("codx", "codex"), ("claude", "claude-code"), ("role:programer", "programmer")):
        with pytest.raises(NotFound, match=f"Did you mean: {meant}"):
            add(owner, to=to)
    with pytest.raises(InvalidInput, match="Did you mean: in_progress"):
        owner("task.move", id=id, status="in progres")
    with pytest.raises(NotFound, match=f"Did you mean: {id}"):
        owner("task.show", id=id[:-1] + "u")
    assert titles(owner) == ["Fix the cart"]


def test_an_edit_from_a_stale_revision_is_refused(owner):
    task = owner("task.add", title="Old")
    owner("task.edit", id=task["id"], title="New")
    with pytest.raises(Conflict):
        owner("task.edit", id=task["id"], title="Lost", revision=task["revision"])


def test_a_task_waits_for_others_and_cycles_are_refused(owner, codex):
    first = add(owner, "first")
    second = add(owner, "second", depends_on=[first], priority="urgent")
    third = add(owner, "third", depends_on=[second])
    with pytest.raises(InvalidInput, match=rf"first \[{first}] → third \[{third}] → second \[{second}] → first"):
        owner("task.depend", id=first, on=[third])
    with pytest.raises(InvalidInput, match="cycle"):
        owner("task.depend", id=first, on=[first])
    codex("memory.link", source=first, relation="depends-on", target=third)
    with pytest.raises(Conflict, match=f"waits for {first}"):
        codex("task.claim", id=second)
    assert titles(owner, ready=True) == ["first"]
    assert codex("task.claim_next")["task"]["id"] == first
    assert codex("task.claim_next")["task"] is None
    codex("task.done", id=first)
    assert owner("task.next")["task"]["id"] == second


def test_the_next_task_is_never_anothers(owner, codex, claude):
    id = add(owner, to="qa")
    assert codex("task.claim_next")["task"] is None
    owner("role.edit", name="qa", members=["claude-code"])
    assert claude("task.claim_next")["task"]["id"] == id


@pytest.mark.parametrize(
    ("failure", "status"),
    [("temporal", "in_progress"), ("param", "in_progress"), ("evidence", "needs_verification"), ("risk", "blocked")],
)
def test_a_failures_type_decides_what_follows(owner, codex, failure, status):
    id = add(owner)
    codex("task.claim", id=id)
    assert codex("task.fail", id=id, reason="The flag is called --dry", type=failure)["status"] == status
    assert "--dry" in owner.recall("flag dry", kind="correction")[0]
    assert "Preferences and rules" not in owner("briefing.show")["text"]
    assert len(owner("message.list", unread=True)["messages"]) == (status == "blocked")


def test_a_task_past_its_budget_waits_for_the_user(owner, codex, wait):
    id = add(owner)
    with pytest.raises(Refused):
        codex("task.budget", id=id, tokens=10**9)
    assert owner("task.budget", id=id)["budget"]["tokens"] == 100_000
    codex("task.claim", id=id)
    assert codex("task.spend", id=id, tokens=100_000)["status"] == "claimed"
    assert codex("task.spend", id=id, tokens=1)["status"] == "blocked"
    for operation in ("task.claim", "task.done"):
        with pytest.raises(Refused, match="tokens 100001/100000"):
            codex(operation, id=id)
    owner("task.move", id=id, status="open")
    codex("task.claim", id=id)
    wait(32 * 60)
    assert codex("task.spend", id=id)["status"] == "blocked"


def test_the_third_failure_blocks(owner, codex):
    id = add(owner)
    codex("task.claim", id=id)
    failed = [codex("task.fail", id=id, reason="timeout", type="temporal", remember=False) for _ in range(3)]
    assert [task["status"] for task in failed] == ["in_progress", "in_progress", "blocked"]


def test_old_finished_tasks_are_archived_and_come_back(owner, wait):
    old, active = add(owner, "old"), add(owner, "active")
    owner("task.done", id=old)
    wait(31 * 86400)
    owner("task.done", id=add(owner, "recent"))
    with pytest.raises(Conflict, match="Finish or cancel"):
        owner("task.archive", ids=[active])
    assert owner("task.archive")["archived"] == [old]
    assert (titles(owner, status="done"), titles(owner, archived=True)) == (["recent"], ["old"])
    owner("task.restore", id=old)
    assert titles(owner, status="done") == ["recent", "old"]


def test_purging_needs_the_title_and_leaves_only_the_backup(owner, codex, hub):
    id = add(owner, "Zanzibar plan")
    codex("task.fail", id=id, reason="Zanzibar is closed", type="risk", remember=False)
    owner("handoff.add", task=id, to="codex")
    with pytest.raises(Conflict):
        owner("task.purge", id=id, confirm="Zanzibar plan")
    owner("task.cancel", id=id)
    with pytest.raises(InvalidInput, match="exact title"):
        owner("task.purge", id=id, confirm="zanzibar")
    with pytest.raises(Refused):
        codex("task.purge", id=id, confirm="Zanzibar plan")
    backup = owner("task.purge", id=id, confirm="Zanzibar plan")["backup"]
    holding = [str(path) for path in hub.home.root.rglob("*") if path.is_file() and b"Zanzibar" in path.read_bytes()]
    assert holding == [backup]


def test_a_signal_is_claimed_extended_and_acknowledged(owner, codex, claude, wait):
    def refusal(who, operation):
        with pytest.raises(Conflict) as caught:
            who(operation, id=signal["id"])
        return caught.value.details["reason"]

    signal = owner("signal.send", text="main is red", expires="1000s")
    cursor = owner("signal.list")["cursor"]
    duplicate = owner("signal.send", text="main is red", expires="5s")
    assert [each["id"] for each in owner("signal.list", after=cursor)["signals"]] == [duplicate["id"]]
    assert titles(owner) == []
    assert codex("signal.claim")["signal"]["id"] == signal["id"]
    assert {refusal(claude, f"signal.{verb}") for verb in ("claim", "extend", "ack")} == {"claimed_by_other"}
    wait(301)
    assert refusal(codex, "signal.ack") == "lease_expired"
    assert claude("signal.claim")["signal"]["id"] == signal["id"]
    assert claude("signal.extend", id=signal["id"], seconds=9999)["claim"]["expires_at"] == signal["expires_at"]
    assert claude("signal.ack", id=signal["id"])["status"] == "acked"
    assert refusal(claude, "signal.ack") == "already_acked"
    assert [each["status"] for each in owner("signal.list", include_finished=True)["signals"]] == ["acked", "expired"]
    wait(8 * 86400)
    assert owner("task.tidy")["signals"] == 1
    wait(30 * 86400)
    assert owner("task.tidy")["signals"] == 1


def test_shared_state_is_compared_set_and_restored(owner, codex, claude):
    assert codex("state.set", key="release", value="draft", expect=0)["version"] == 1
    with pytest.raises(Conflict, match="already exists, and is at version 1"):
        claude("state.set", key="release", value="mine", expect=0)
    claude("state.set", key="release", value="review", expect=1)
    with pytest.raises(Conflict, match="version 2, not 1"):
        codex("state.set", key="release", value="mine", expect=1)
    restored = owner("state.revert", key="release", version=1)
    assert (restored["value"], restored["version"]) == ("draft", 3)
    history = owner("state.history", key="release")["versions"]
    assert [(each["value"], each["author"]) for each in history[1:]] == [("review", "claude-code"), ("draft", "codex")]
    with pytest.raises(NotFound, match="Did you mean: release"):
        codex("state.get", key="relase")
    owner("state.set", key="release", value="everywhere", project="global")
    with pytest.raises(NotFound):
        codex("state.get", key="release", project="blog")


def test_a_claim_says_whom_the_task_was_for_and_a_lost_one_how_long_to_wait(owner, codex, claude, wait):
    id = add(owner, "Fix", to="codex")
    assert claude("task.claim", id=id)["notices"] == ["It was meant for codex. Release it if that still holds."]
    wait(600)
    with pytest.raises(Conflict, match="20 min from now"):
        codex("task.claim", id=id)
    claude("task.release", id=id)
    assert "notices" not in codex("task.claim", id=id)


def test_the_terminal_names_who_abandoned_a_task_and_who_set_a_value(owner, codex, cli, wait):
    id = add(owner, "Fix")
    wait(-60)
    codex("task.claim", id=id, seconds=1)
    codex("state.set", key="release", value="draft")
    assert "claimed, abandoned by codex" in cli("task", "show", id).stdout
    history = cli("state", "history", "release", "--project", "shop").stdout.splitlines()
    assert history[1].split() == ["1", "codex", "1", "min", "ago", "draft"]
