"""For every format: disconnect restores each byte, twice equals once, and others' edits survive."""

import codecs
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memhub.clients.catalog import CLIENTS
from memhub.configs.document import Document
from tests.support import config_texts as texts
from tests.support.folders import snapshot, write

_HOOK = {"type": "command", "command": "notify-me"}
_RULES = st.lists(st.just("Bash(ls)"), max_size=2)
# By case: the tool, its file, the format, and what the user may already have where we write.
CASES = {
    "json": ("cursor", ".cursor/mcp.json", "json", {("mcpServers",): texts.servers}),
    "json-lists": (
        "claude-code",
        ".claude/settings.json",
        "json",
        {
            ("permissions", "allow"): _RULES,
            ("hooks", "SessionStart"): st.lists(st.just({"hooks": [_HOOK]}), max_size=2),
        },
    ),
    "json-hooks": (
        "windsurf",
        ".codeium/windsurf/hooks.json",
        "json",
        {("hooks", "pre_write_code"): st.lists(st.just({"command": "notify-me"}), max_size=2)},
    ),
    "json5": ("openclaw", ".openclaw/openclaw.json", "json5", {("mcp", "servers"): texts.servers}),
    "toml": ("codex", ".codex/config.toml", "toml", {("mcp_servers",): texts.servers}),
    "yaml": (
        "hermes",
        ".hermes/config.yaml",
        "yaml",
        {("mcp_servers",): texts.servers, ("hooks", "pre_llm_call"): st.lists(st.just(_HOOK), max_size=2)},
    ),
    "markdown": ("codebuddy", ".codebuddy/CODEBUDDY.md", "text", {}),
}


def arrange(draw, home, name, format, wanted):
    """A fresh home with one generated file in it."""
    for child in home.iterdir():
        shutil.rmtree(child)
    if format == "text":
        text = draw(texts.markdown_text())
    else:
        text = draw(texts.config_text(format, draw(texts.settings_with(wanted))))
    content = draw(st.sampled_from([b"", b"", codecs.BOM_UTF8])) + text.encode()
    if draw(st.integers(0, 4)):
        return write(home / name, content)
    (home / name).parent.mkdir(parents=True)
    (home / name).symlink_to(write(home / "dotfiles/config", content))
    return home / name


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=40)
@given(data=st.data())
def test_connecting_twice_equals_once_and_disconnecting_restores_every_byte(user, user_home, case, data):
    client, *file = CASES[case]
    path = arrange(data.draw, user_home, *file)
    original, before = path.read_bytes(), snapshot(user_home)

    user("client.connect", client=client)
    connected, content = snapshot(user_home), path.read_bytes()
    assert b"memhub" in content
    assert content.startswith(codecs.BOM_UTF8) == original.startswith(codecs.BOM_UTF8)
    if b"\n" in original:
        assert content.count(b"\r\n") == (content.count(b"\n") if b"\r\n" in original else 0)

    assert user("client.connect", client=client)["changes"] == []
    assert snapshot(user_home) == connected

    user("client.disconnect", client=client)
    assert snapshot(user_home) == before


@pytest.mark.parametrize("case", [case for case in CASES if case not in ("markdown", "json-hooks")])
@settings(max_examples=25)
@given(data=st.data())
def test_settings_and_comments_added_in_between_survive(user, user_home, case, data):
    client, name, format, wanted = CASES[case]
    path = arrange(data.draw, user_home, name, format, wanted)
    comment = ("// mine" if "json" in format else "# mine") + "\n"
    beside_ours = next(iter(wanted))

    def edit_as_another_program(text):
        document = Document(text, format)
        if case == "json-lists":
            document.append(beside_ours, "Read(docs)")
        else:
            document.set((*beside_ours, "theirs"), {"command": "npx"})
        document.set(("added",), "later")
        return Document(comment + document.text, format)

    def read():
        return path.read_bytes().decode("utf-8-sig")

    expected = edit_as_another_program(read())
    user("client.connect", client=client)
    path.write_bytes(edit_as_another_program(read()).text.encode())
    user("client.disconnect", client=client)

    assert Document(read(), format).data == expected.data
    assert read().startswith(comment) and read().count("注释") == expected.text.count("注释")


@given(text=texts.markdown_text())
@settings(max_examples=25)
def test_prose_added_around_our_block_survives(user, user_home, text):
    original = text.encode() + b"\n"
    path = write(user_home / ".codebuddy/CODEBUDDY.md", original)
    user("client.connect", client="codebuddy")
    path.write_bytes(b"Above\n" + path.read_bytes() + b"Below\n")
    user("client.disconnect", client="codebuddy")
    assert path.read_bytes() == b"Above\n" + original + b"Below\n"


# The order matters for files that tools share, and those are the same on every system.
@pytest.mark.parametrize(("system", "leaving_order"), [("linux", list), ("macos", reversed), ("windows", reversed)])
def test_every_tool_comes_and_goes_without_a_trace(user, user_home, monkeypatch, system, leaving_order):
    monkeypatch.setattr("memhub.clients.locations.this_system", lambda: system)
    ids = [id for id, client in CLIENTS.items() if client.parts]
    for id in ids:
        user("client.connect", client=id)

    listed = {client["id"]: client["state"] for client in user("client.list")["clients"]}
    assert {listed[id] for id in ids} == {"restart_needed", "needs_approval"}

    for id in leaving_order(ids):
        user("client.disconnect", client=id)
    assert snapshot(user_home) == {}
