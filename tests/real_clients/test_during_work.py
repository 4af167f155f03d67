"""What the real tools are told after their conversation has begun."""

import json
import shlex

import pytest

from tests.support.programs import MEMHUB, commit
from tests.support.real_clients import SIX, reading, running

RULE, ABOUT_CART = "Releases leave on Tuesdays", "Totals here are whole cents"


@pytest.mark.parametrize("id", SIX)
def test_a_tool_hears_of_a_file_as_it_reads_it_and_of_a_correction_as_it_works(real, cli, user, shop, hub, id):
    tool = real(id)
    commit(shop, {"cart.py": "def total(): ...\n"})
    rule = user.at(shop).remember(RULE, kind="constraint")
    cli("connect", id)
    tool.trust_hooks()

    scripts = {
        "save.sh": ["remember", ABOUT_CART, "--files", "cart.py"],
        "edit.sh": ["memory", "edit", rule, "--text", "Releases leave on Mondays"],
    }
    for name, words in scripts.items():
        (shop / name).write_text(f"{shlex.join([MEMHUB, *words, '--home', str(hub.home.root)])} > /dev/null")
    steps = running(id, "sh save.sh"), reading(id, shop / "cart.py"), running(id, "sh edit.sh")

    start, saved, read, edited = tool.ask("Go on", *steps, arguments=tool.unattended).requests

    assert RULE in start and ABOUT_CART not in saved and ABOUT_CART in read
    assert "leave on Mondays" not in read and "leave on Mondays" in edited


@pytest.mark.parametrize("id", SIX)
def test_a_resumed_conversation_holds_its_rules_once_and_hears_what_is_new(real, cli, user, shop, id):
    tool = real(id)
    user.at(shop).remember(RULE, kind="constraint")
    cli("connect", id)
    tool.trust_hooks()
    tool.ask("Go on")
    user.at(shop)("message.send", to=id, text="Mind the rounding")
    session = user("briefing.served")["conversations"][0]["session"]

    request = tool.ask("Go on", resuming=session).requests[0]

    assert (request.count(RULE), request.count("Mind the rounding")) == (1, 1)


_TASK = {"description": "Look", "prompt": "Look for the total"}
_SUBAGENTS = {
    "claude-code": ("Agent", _TASK | {"subagent_type": "general-purpose", "run_in_background": False}),
    "qwen": ("agent", _TASK | {"subagent_type": "general-purpose", "run_in_background": False}),
    "opencode": ("task", _TASK | {"subagent_type": "general"}),
    "copilot": ("task", _TASK | {"agent_type": "explore", "name": "finder", "mode": "sync"}),
}


@pytest.mark.parametrize("id", _SUBAGENTS)
def test_a_subagent_gets_the_rules_alone(real, cli, user, shop, id):
    tool = real(id)
    user.at(shop).remember(RULE, kind="constraint")
    user.at(shop).remember("We chose pnpm", kind="decision")
    cli("connect", id)

    commit(shop, {"cart.py": "def total(): ...\n"})

    calls = _SUBAGENTS[id], reading(id, shop / "cart.py")
    parent, at_its_start, after_a_call, *_ = tool.ask("Go on", *calls, arguments=tool.unattended).requests

    child = after_a_call if id == "qwen" else at_its_start  # Qwen Code drops what is said as a subagent starts.
    assert "We chose pnpm" in parent
    assert RULE in child and "Look for the total" in child and "We chose pnpm" not in child


def test_a_subagent_holds_its_own_files_and_tasks_until_it_ends(real, cli, user, shop, hub):
    claude, id = real("claude-code"), user.at(shop)("task.add", title="Find the total")["id"]
    cli("connect", "claude-code")
    look = f"--json --home {shlex.quote(str(hub.home.root))}"
    (shop / "look.sh").write_text(f"{MEMHUB} file list {look} > files.json; {MEMHUB} task show {id} {look} > task.json")
    steps = [
        _SUBAGENTS["claude-code"],
        ("Write", {"file_path": str(shop / "total.py"), "content": "x"}),
        ("claim_files", {"action": "claim", "files": ["cart.py"]}),
        ("__task", {"action": "claim", "id": id}),
        running("claude-code", "sh look.sh"),
    ]
    claude.ask("Go on", *steps, arguments=claude.unattended)

    task, files = (json.loads((shop / f"{name}.json").read_text()) for name in ("task", "files"))
    (subagent,) = {each["address"] for each in (task["claim"], *files["claims"])}
    parent, slash, _ = subagent.partition("/")
    assert slash and len(files["claims"]) == 2
    assert [(each["path"], each["address"]) for each in user.at(shop)("file.list")["claims"]] == [("cart.py", parent)]
