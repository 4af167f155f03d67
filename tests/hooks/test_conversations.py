"""What each tool's hooks say, in the test's own process."""

import json

import pytest

from memhub.core.errors import Refused
from memhub.hooks.answers import answer
from memhub.hooks.payload import parse, understand

QUESTION = "How do we deploy the billing service?"
MATCH = "Deploy the billing service with the blue-green script"


@pytest.fixture
def shop(user, tmp_path):
    folder = tmp_path / "shop"
    folder.mkdir()
    user.at(folder).remember("Use pnpm", kind="decision")
    return folder


@pytest.fixture
def hook(hub, shop):
    def run(name, client="opencode", **fields):
        return answer(hub, name, client, {"session_id": "s1", "cwd": str(shop)} | fields, None)

    return run


def nested(event):
    return lambda text: {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


@pytest.mark.parametrize(
    ("client", "payload", "shape"),
    [
        *(
            (client, {"session_id": "s", "cwd": "HERE"}, nested("SessionStart"))
            for client in ("claude-code", "codex", "qwen", "codebuddy")
        ),
        ("copilot", {"sessionId": "s", "cwd": "HERE"}, lambda text: {"additionalContext": text}),
        ("copilot", {"hook_event_name": "SessionStart", "cwd": "HERE"}, nested("SessionStart")),
        ("cursor", {"conversation_id": "s", "workspace_roots": ["HERE"]}, lambda text: {"additional_context": text}),
        ("cline", {"taskId": "s", "workspaceRoots": ["HERE"]}, lambda t: {"cancel": False, "contextModification": t}),
        ("hermes", {"session_id": "s", "cwd": "HERE"}, lambda text: {"context": text}),
        ("antigravity", {"workspacePaths": ["HERE"]}, lambda text: {"injectSteps": [{"ephemeralMessage": text}]}),
    ],
)
def test_each_tool_is_briefed_in_its_own_shape(hub, user, shop, client, payload, shape):
    fields = json.loads(json.dumps(payload).replace('"HERE"', json.dumps(str(shop))))
    output = answer(hub, "session-start", client, fields, None)
    assert json.loads(output) == shape(user.at(shop)("briefing.show")["text"])


@pytest.mark.parametrize("client", ["opencode", "kiro", "something-new", ""])
def test_other_tools_get_plain_text(hook, user, shop, client):
    assert hook("session-start", client) == user.at(shop)("briefing.show")["text"] + "\n"


@pytest.mark.parametrize(
    ("client", "fields"),
    [
        ("codex", {"prompt": QUESTION}),
        ("cline", {"userPromptSubmit": {"prompt": QUESTION}}),
        ("hermes", {"extra": {"user_message": QUESTION}}),
    ],
)
def test_a_match_is_told_once_in_a_conversation(hook, user, shop, client, fields):
    hook("session-start", client)
    user.at(shop).remember(MATCH)

    first = hook("prompt", client, **fields)

    assert MATCH in first
    assert "pnpm" not in first
    assert hook("prompt", client, **fields) == ""
    assert MATCH in hook("prompt", client, session_id="s2", **fields)


def test_what_the_briefing_told_is_not_told_again(hook, user, shop):
    user.at(shop).remember(MATCH)
    assert MATCH in hook("session-start")
    assert hook("prompt", prompt=QUESTION) == ""


@pytest.mark.parametrize(("source", "is_told_again"), [("compact", True), ("clear", True), ("resume", False)])
def test_compaction_forgets_what_was_served(hook, user, shop, source, is_told_again):
    user("settings.set", name="briefing.budget", value=1000)
    user.at(shop).remember(MATCH)
    for number in range(15):
        user.at(shop).remember(f"Filler number {number} that pushes older notes out", reason="It is worth more")
    assert MATCH in hook("prompt", prompt=QUESTION)

    assert "pnpm" in hook("session-start", source=source)

    assert (MATCH in hook("prompt", prompt=QUESTION)) == is_told_again


@pytest.mark.parametrize("prompt", ["", "  ", "*", "Write a haiku about autumn leaves", None, 7])
def test_a_prompt_with_no_strong_match_adds_nothing(hook, prompt):
    assert hook("prompt", "qwen", prompt=prompt) == ""


def test_a_prompt_never_brings_what_is_hidden_or_another_projects(hook, user, shop, user_home):
    other = user.remember(MATCH, project="blog")
    revoked = user.at(shop).remember(f"{MATCH} by hand")
    user("memory.revoke", ids=[revoked])
    user("memory.promote", ids=[user.at(shop).remember(f"{MATCH} at night")], tier="archive")

    assert [hook("prompt", prompt=text) for text in (QUESTION, other, revoked)] == ["", "", ""]
    assert hook("prompt", prompt=QUESTION, cwd=str(user_home)) == ""
    everywhere = user.remember(MATCH)
    assert everywhere in hook("prompt", prompt=QUESTION, cwd=str(user_home))


def test_gemini_is_briefed_with_its_first_prompt_so_that_resume_keeps_it(hook):
    assert hook("session-start", "gemini", source="startup") == ""
    output = json.loads(hook("prompt", "gemini", prompt="hello"))["hookSpecificOutput"]
    assert output["hookEventName"] == "BeforeAgent"
    assert "Use pnpm" in output["additionalContext"]
    assert hook("session-start", "gemini", source="resume") + hook("prompt", "gemini", prompt="hello") == ""
    assert hook("session-start", "gemini", hook_event_name="PreCompress") == ""
    assert "Use pnpm" in hook("prompt", "gemini", prompt="hello")


def test_a_full_briefing_and_matches_together_stay_under_the_limit(hook, user, shop):
    user("settings.set", name="briefing.budget", value=8500)
    for number in range(40):
        user.at(shop).remember(f'{MATCH} {number} "\\"\n' * 20)
    assert 7000 < len(hook("prompt", "gemini", prompt=QUESTION)) < 9000


def test_cursor_running_claudes_hooks_too_is_briefed_once(hook, user):
    assert "additional_context" in hook("session-start", "claude-code", cursor_version="2.4")
    assert hook("session-start", "cursor", cursor_version="2.4") == ""
    assert [c["client"] for c in user("briefing.served")["conversations"]] == ["cursor"]


def test_cursor_without_a_workspace_gets_global_memories(hub, user, shop):
    user.remember("Answer in English")
    output = answer(hub, "session-start", "cursor", {"workspace_roots": []}, str(shop))
    assert "Answer in English" in output
    assert "pnpm" not in output


def test_hooks_can_be_paused_for_a_project_or_everywhere(hook, user, agent, shop, user_home):
    user.remember(MATCH)
    user.at(shop)("briefing.pause")
    assert hook("session-start") + hook("prompt", prompt=QUESTION) == ""
    assert user.at(shop)("briefing.show")["paused"]
    assert MATCH in hook("session-start", cwd=str(user_home))
    with pytest.raises(Refused):
        agent("briefing.resume", project="shop")

    user("briefing.resume", project="shop")
    assert MATCH in hook("session-start")
    user("briefing.pause", project="global")
    assert hook("session-start") == ""


@pytest.mark.parametrize(
    ("fields", "files"),
    [
        ({"tool_input": {"file_path": "/a/b.py"}}, ["/a/b.py"]),
        ({"tool_input": {"command": "*** Add File: a.txt\r\n+x\n*** Update File: b c.py\n"}}, ["a.txt", "b c.py"]),
        ({"toolArgs": '{"path": "a.py"}'}, ["a.py"]),
        ({"preToolUse": {"parameters": {"path": "a.py"}}}, ["a.py"]),
        ({"tool_input": [3]}, []),
    ],
)
def test_pre_edit_reads_its_files_and_says_nothing(hook, fields, files):
    assert understand(fields).files == files
    assert hook("pre-edit", "claude-code", **fields) == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_payload_may_have_a_byte_order_mark(encoding):
    assert parse('{"prompt": "你好"}\r\n'.encode(encoding)) == {"prompt": "你好"}
    assert parse('\ufeff\ufeff{"prompt": "你好"}'.encode(encoding)) == {"prompt": "你好"}


def test_antigravity_is_briefed_before_each_call_and_loses_no_message(hook, user, shop):
    user.as_agent("antigravity").at(shop)("task.add", title="Be known")
    user.at(shop)("message.send", text="Mind the cache", to="antigravity")
    assert all("Mind the cache" in hook("session-start", "antigravity") for _ in range(2))
    user.at(shop)("briefing.pause")
    assert hook("session-start", "antigravity") == "{}\n"


@pytest.mark.parametrize("client", ["kiro", "mimo"])
def test_a_tool_whose_start_event_repeats_is_briefed_once(hook, client):
    assert "pnpm" in hook("session-start", client)
    assert hook("session-start", client) == ""


def test_a_dispatched_run_is_told_of_no_other_work(hook, user, shop, monkeypatch):
    user.at(shop)("task.add", title="Paint the shed", to="codex")
    user.at(shop)("handoff.add", goal="Mend the fence", to="codex")
    monkeypatch.setenv("MEMHUB_RUN", "run1")
    told = hook("session-start", "codex") + hook("prompt", "codex", prompt="Go on")
    assert "pnpm" in told and "shed" not in told and "fence" not in told
    monkeypatch.delenv("MEMHUB_RUN")
    told = hook("session-start", "codex", session_id="s2")
    assert "shed" in told and "fence" in told
