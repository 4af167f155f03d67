"""A home with some of every kind of record, in every state that a screen has words for."""

import os
from contextlib import suppress
from functools import partial

from memhub.core.errors import Refused
from tests.history.samples import Transcript
from tests.support.dispatching import RIGHT, WRONG, FakeTool
from tests.support.folders import write
from tests.support.programs import make_repository

CHECK = "sh check.sh"


def furnish(user, folder, say, translate=str):
    """`folder` is the scratch HOME. `say()` gives a new sentence each time; `translate` is the window's."""
    shop = make_repository(
        folder / "shop",
        {"README.md": say(), "tax.py": "RATE = 19\n", "check.sh": 'test "$(cat answer.txt)" = right\n'},
    )
    user("project.init", folder=str(shop))
    user("project.add", name="blog", description=say())
    user("project.relate", name="blog", relation="depends_on", other="shop")
    owner = user.at(shop)
    _tools(user, folder, say)
    _dispatched(owner, folder, say, translate)
    _memories(owner, shop, say)
    _collaboration(owner, say)
    _policy(owner, say)
    _history(user, folder, shop, say)
    _data(user, folder, say)


def _memories(owner, shop, say):
    codex = owner.as_agent("codex", "1")
    old = codex.remember(say(), kind="decision", reason=say(), tags=["api"], entity="tax.py")
    new = owner("memory.supersede", id=old, text=say(), reason=say())["id"]
    rule = owner.remember(say(), kind="constraint", pinned=True, expires="30d")
    owner("memory.edit", id=rule, text=say(), tags=["api"])
    owner("memory.annotate", ids=[rule], note=say())
    owner("memory.link", source=rule, relation="depends_on", target=new)
    codex("memory.feedback", id=rule, verdict="helpful")
    codex("memory.feedback", id=codex.remember(say(), kind="lesson"), verdict="outdated", reason=say())
    owner("memory.archive", ids=[owner.remember(say())], reason=say())
    owner("memory.revoke", ids=[owner.remember(say())], reason=say())
    owner("memory.forget", ids=[owner.remember(say())])
    codex("memory.forget", ids=[owner.remember(say(), reason=say())])
    codex("memory.edit", id=owner.remember(say(), pinned=True), text=say())
    owner.remember(say(), files=["tax.py"])
    (shop / "tax.py").unlink()
    twice = say()
    for number in (1, 2):
        codex.remember(f"{twice} {number}")
    owner("context.add", title=say(), ids=[rule, new])
    owner("settings.set", name="profile", value=say())
    codex("memory.recall", query=twice)


def _history(user, folder, shop, say):
    user("history.enable", leave_out=["zed"])
    conversation = Transcript(folder, shop).user(say()).call("Bash", "KeyError: 1", command="make").edit("tax.py")
    conversation.call("TodoWrite", todos=[{"content": say(), "status": "pending"}]).answer(say()).compact().limit()
    conversation.add("newer.kind")
    user("history.index")


def _collaboration(owner, say):
    codex, gemini = owner.as_agent("codex", "1"), owner.as_agent("gemini", "2")
    owner("agent.add", name="codex", persona=say(), bio=say())
    owner("team.add", name="api", description=say(), members=["codex"])
    owner("agent.add", name="qwen", roles=["qa"])
    first, second, third, fourth = (owner("task.add", title=say(), details=say())["id"] for _ in range(4))
    owner("task.add", title=say(), to="codex", priority="urgent", depends_on=[first])
    owner("task.add", title=say(), to="cursor")
    codex("task.claim", id=first)
    codex("task.note", id=first, text=say())
    owner("task.budget", id=first, tokens=1000)
    gemini("task.claim", id=second)
    gemini("task.fail", id=second, reason=say(), type="temporal", remember=False)
    owner("task.done", id=third, note=say())
    owner("task.cancel", id=fourth)
    codex("task.add", title=say(), verify=CHECK)
    codex("handoff.add", goal=say(), to="gemini", done=say(), next=say(), files=["tax.py"])
    codex("file.claim", files=["tax.py"], note=say())
    codex("signal.send", text=say())
    for _ in range(2):
        codex("state.set", key="api", value=say())
    asked = codex("message.send", text=say(), to="user")["id"]
    owner("message.send", text=say(), reply_to=asked)
    gemini("message.send", text=say(), to="user", task=first)
    gemini("notification.send", text=say(), severity="need_input")
    codex("approval.request", text=say(), reason=say())
    codex("lesson.propose", text=say())
    run = codex("run.begin", goal=say())["id"]
    codex("run.complete", id=run, summary=say())
    gemini("briefing.fetch")


def _policy(owner, say):
    owner("policy.add", decision="deny", operation="write-memory", actor="cline", reason=say())
    owner("policy.add", decision="ask", operation="send-message", actor="cline")
    owner("policy.attach", pack="conservative-reviewer", actor="zed")
    for name, operation, arguments in (
        ("cline", "memory.remember", {"text": say()}),
        ("cline", "message.send", {"text": say(), "to": "user"}),
        ("zed", "file.claim", {"files": ["README.md"]}),
        ("qwen", "state.set", {"key": "api", "value": "1"}),
    ):
        with suppress(Refused):
            owner.as_agent(name)(operation, **arguments)


def _dispatched(owner, folder, say, translate):
    """A scripted Claude Code fails a check, mends it and awaits review; then it fails in two other ways."""
    FakeTool(
        folder / "bin",
        "claude",
        [WRONG | {"say": say()}, RIGHT | {"say": say()}, {"say": say()}, {"exit": 1, "print": ""}],
    )
    os.environ["PATH"] = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
    owner("settings.set", name="dispatch.enabled", value=True)
    start = partial(owner.hub.call, "workflow.start", caller=owner.caller, translate=translate)
    start({"goal": say(), "verify": CHECK, "executor": "claude-code"})
    for _ in range(2):
        owner("dispatch.run")
    owner("task.add", title=say(), to="claude-code", isolate=True)
    owner("task.add", title=say(), to="claude-code")
    owner("task.add", title=say(), to="opencode")
    owner("dispatch.run")
    owner("settings.set", name="dispatch.enabled", value=False)
    start({"goal": say(), "recipe": "docs-cleanup", "executor": "codex"})


def _tools(user, folder, say):
    projects = {str(folder / "blog"): {"mcpServers": {"api": {"command": "npx", "args": ["./api"]}}}}
    write(folder / ".claude.json", {"mcpServers": {"github": {"command": "npx", "args": ["1"]}}, "projects": projects})
    write(folder / ".cursor/mcp.json", {"mcpServers": {"github": {"command": "npx", "args": ["2"]}}})
    write(folder / ".claude/CLAUDE.md", f"- {say()}\n- {say()}\n")
    for name in (".codex", ".gemini", ".qwen"):
        (folder / name).mkdir()
    for client in ("claude-code", "codex", "gemini"):
        user("client.connect", client=client)
    user.as_agent("claude-code")("client.seen", version="2.1")
    write(folder / ".gemini/settings.json", "{}\n")
    skill = write(folder / "pdf/SKILL.md", f"---\nname: pdf\ndescription: {say()}\n---\n{say()}\n")
    user("skill.install", source=str(skill.parent))
    user("skill.enable", name="pdf", clients=["claude-code"])
    user("prompt.add", name="api", text=say() + " {{ api }}", description=say())
    user("token.add", name="vscode")


def _data(user, folder, say):
    user("data.import", path=str(write(folder / "notes.md", f"- {say()}\n- {say()}\n")))
    (user.hub.home.folder("inbox") / "events.jsonl").write_text("?\n")
    user("inbox.ingest")
    user("backup.now")
    user("sync.add", remote=str(make_repository(folder / "remote")), force=True)
    (folder / "remote").rename(folder / "moved")
    user("sync.now")
