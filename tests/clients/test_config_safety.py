"""Whatever goes wrong, a tool's files are left whole, and its secrets stay in them."""

import errno
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from memhub.configs import apply
from memhub.configs.markdown import BEGIN, END
from memhub.core.errors import Conflict, HubError, InvalidInput, NotFound, Unavailable
from tests.support.folders import snapshot, write


@pytest.mark.parametrize(
    ("client", "name", "content", "message"),
    [
        ("claude-code", ".claude.json", '{\n"mcpServers": {\n"a": ', "line 3: the file ends too soon"),
        ("claude-code", ".claude.json", '{"mcpServers": []}', "'mcpServers' should be a set of named values"),
        ("claude-code", ".claude.json", "{}".encode("utf-16"), "not UTF-8 text at line 1"),
        ("claude-code", ".claude.json", b"\0" * 20, "not UTF-8 text"),
        ("claude-code", ".claude/settings.json", '{"permissions": {"allow": "all"}}', "should be a list"),
        ("claude-code", ".claude/settings.json", '{"hooks": 3}', "'hooks' should be"),
        ("claude-code", ".claude/CLAUDE.md", "a\n规则".encode("gbk"), "not UTF-8 text at line 2"),
        ("claude-code", ".claude/CLAUDE.md", f"Top\n{BEGIN}\nMy own text\n", "line 2: this opening marker"),
        ("claude-code", ".claude/CLAUDE.md", f"{BEGIN}\nMine\n{BEGIN}\n{END}\n", "line 1: this opening marker"),
        ("claude-code", ".claude/CLAUDE.md", f"Mine\n{END}\n", "line 2: this closing marker"),
        ("claude-code", ".claude/CLAUDE.md/inner", "", "is not a file"),
        ("claude-code", ".claude", "", "a file where a folder should be"),
        ("codex", ".codex/config.toml", "a = 1\n[cut", "line 2"),
        ("hermes", ".hermes/config.yaml", "a: 1\nb: [\n", "line 3"),
        ("opencode", ".config/opencode/plugins/memhub.js", "// mine", "not written by MemHub"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_file_that_cannot_be_read_is_named_and_nothing_is_touched(user, user_home, client, name, content, message):
    path = write(user_home / name, content)
    before = snapshot(user_home)
    for _ in range(2):
        with pytest.raises(InvalidInput, match=re.escape(message)) as caught:
            user("client.connect", client=client)
        assert str(path).removesuffix(f"{os.sep}inner") in str(caught.value)
    assert snapshot(user_home) == before


def test_a_read_only_file_is_left_alone_and_can_be_skipped(user, user_home):
    rules = write(user_home / ".claude/CLAUDE.md", "Mine\n")
    rules.chmod(0o444)
    before = snapshot(user_home)
    with pytest.raises(InvalidInput, match=r"CLAUDE\.md is read-only"):
        user("client.connect", client="claude-code")
    assert snapshot(user_home) == before
    assert user("client.connect", client="claude-code", skip="instructions")["state"] == "restart_needed"


def test_a_link_that_points_nowhere_is_reported(user, status, user_home):
    (user_home / ".claude.json").symlink_to(user_home / "dotfiles/gone.json")
    with pytest.raises(InvalidInput, match=r"gone\.json, which does not exist"):
        user("client.connect", client="claude-code")
    assert status("claude-code")["state"] == "unreadable" and list(snapshot(user_home)) == [".claude.json"]


def test_a_damaged_file_with_nothing_of_ours_does_not_hold_up_a_disconnect(user, user_home):
    user("client.connect", client="cursor")
    write(user_home / ".cursor/hooks.json", "{ broken")
    user("client.disconnect", client="cursor")
    assert snapshot(user_home) == {".cursor": "folder", ".cursor/hooks.json": b"{ broken"}


@pytest.fixture
def when_writing(monkeypatch):
    """Runs an action once, as a file of this name is about to be written."""

    def arrange(name, action):
        real, pending = apply.write_atomically, [action]

        def interrupted(path, *arguments, **options):
            if path.name == name and pending:
                pending.pop()()
            real(path, *arguments, **options)

        monkeypatch.setattr(apply, "write_atomically", interrupted)

    return arrange


def fill_the_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_file_changed_under_us_is_kept_and_the_rest_rolled_back(user, user_home, when_writing):
    write(user_home / ".claude.json", "{}")
    rules = write(user_home / ".claude/CLAUDE.md", "Mine\n")
    expected = snapshot(user_home) | {".claude/CLAUDE.md": b"Newer\n"}
    when_writing("CLAUDE.md", lambda: write(rules, "Newer\n"))

    with pytest.raises(Conflict, match=r"CLAUDE\.md was changed by another program"):
        user("client.connect", client="claude-code")

    assert snapshot(user_home) == expected


@pytest.mark.parametrize("failing", ["1-.claude.json", ".claude.json", "settings.json", "SKILL.md"])
def test_a_connect_that_fails_halfway_rolls_back(user, status, user_home, backups, when_writing, failing):
    write(user_home / ".claude.json", "{ }")
    before = snapshot(user_home)
    when_writing(failing, fill_the_disk)

    with pytest.raises(Unavailable, match="disk is full"):
        user("client.connect", client="claude-code")

    assert snapshot(user_home) == before and snapshot(backups) == {}
    assert status("claude-code")["state"] == "not_connected"


def test_a_disconnect_whose_receipt_cannot_be_saved_rolls_back(user, user_home, monkeypatch):
    user("client.connect", client="codex")
    before = snapshot(user_home)
    monkeypatch.setattr(apply, "_save_notes", lambda plan: fill_the_disk())
    with pytest.raises(Unavailable):
        user("client.disconnect", client="codex")
    assert snapshot(user_home) == before


def test_a_file_that_cannot_be_rolled_back_is_named_and_its_backup_kept(user, user_home, backups, when_writing):
    config = write(user_home / ".claude.json", "{ }")

    def another_program_writes_and_the_disk_fills():
        write(config, '{"newer": true}')
        fill_the_disk()

    when_writing("SKILL.md", another_program_writes_and_the_disk_fills)
    with pytest.raises(HubError, match=r"could not be put back: .*\.claude\.json"):
        user("client.connect", client="claude-code")
    assert json.loads(config.read_text()) == {"newer": True} and b"{ }" in snapshot(backups).values()


def test_tools_connected_at_once_share_their_files_cleanly(cli, user_home):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda id: cli("connect", id), ["gemini", "antigravity", "codex"]))
    assert (user_home / ".gemini/GEMINI.md").read_text().count(BEGIN) == 1
    cli("uninstall")
    assert snapshot(user_home) == {}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
def test_a_backup_is_the_owners_alone_and_the_file_keeps_its_mode(user, user_home, backups):
    config = write(user_home / ".cursor/mcp.json", "{ }")
    config.chmod(0o664)
    user("client.connect", client="cursor")
    (copy,) = backups.glob("*/*")
    assert copy.read_text() == "{ }"
    assert [path.stat().st_mode & 0o777 for path in (copy, copy.parent, config)] == [0o600, 0o700, 0o664]


def test_old_backups_are_dropped(user, user_home, backups, monkeypatch):
    monkeypatch.setattr(apply, "RECEIPTS_KEPT", 2)
    write(user_home / ".cursor/mcp.json", "{}")
    receipts = [user(f"client.{verb}", client="cursor")["receipt"] for verb in ("connect", "disconnect", "connect")]
    assert {path.name for path in backups.iterdir()} == set(receipts[1:])


def test_undo_steps_back_through_the_changes(user, status, user_home):
    write(user_home / ".codex/config.toml", "a = 1")
    original = snapshot(user_home)
    user("client.connect", client="codex")
    connected = snapshot(user_home)
    user("client.disconnect", client="codex")

    user("client.undo")
    assert snapshot(user_home) == connected and status("codex")["state"] == "restart_needed"
    user("client.undo", receipt=user("client.history")["receipts"][-1]["id"])
    assert snapshot(user_home) == original and status("codex")["state"] == "not_connected"


def test_undo_never_loses_a_later_edit(user, user_home):
    with pytest.raises(NotFound):
        user("client.undo")
    user("client.connect", client="codex")
    write(user_home / ".codex/AGENTS.md", "Later\n")
    before = snapshot(user_home)
    with pytest.raises(Conflict, match="edited since"):
        user("client.undo")
    assert snapshot(user_home) == before


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("cursor", ".cursor/mcp.json", '{"mcpServers":{"a":{"env":{"X":"opal"},"headers":{"Y":"\\u006fpal/2"}}}}'),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {\n"a": {"env": {\n"DB": "opal"}}\n}}'),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {\n"a": {"args": ["--api-key", "opal", "--token=opal2"]}\n}}'),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {\n"a": {"args": ["-e", "DB=opal", "PIN=opal2"]}\n}}'),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {\n"a": {"url": "https://u:opal@example.com/?k=opal2"}\n}}'),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {\n// "env": {"OLD": "opal"}\n}}'),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {\n/* off:\n"env": {"OLD": "opal"}\n*/\n}}'),
        ("codex", ".codex/config.toml", "[mcp_servers.a.http_headers]\nX = 'opal'\n# Y = 'opal2'\n"),
        ("codex", ".codex/config.toml", '[mcp_servers.a.env]\nPEM = """\nopal\nopal2"""\n'),
        ("hermes", ".hermes/config.yaml", "mcp_servers:\n  a:\n    env:\n      X: opal\n      Y: 'opal''s'\n"),
        ("hermes", ".hermes/config.yaml", "mcp_servers:\n  a:\n    env:\n      X: >\n        opal\n        opal2\n"),
        ("openclaw", ".openclaw/openclaw.json", "{\ngateway: {auth: {token: 'opal'}}\n}"),
    ],
)
def test_a_neighbours_secret_reaches_no_diff_and_no_store(user, hub, user_home, client, name, text):
    write(user_home / name, text)

    results = json.dumps([user(f"client.{verb}", client=client) for verb in ("connect", "disconnect", "connect")])
    results += json.dumps(user("client.undo"))

    assert "[masked]" in results and not re.search("o?pal\\b|opal", results.replace(str(user_home.parent), ""))
    assert not any(b"opal" in path.read_bytes() for path in hub.home.root.glob("memhub.db*"))


def test_the_diff_of_a_minified_file_shows_only_the_change(user, user_home):
    write(user_home / ".claude.json", json.dumps({"history": ["a private prompt", *["x"] * 2000], "mcpServers": {}}))
    diff = user("client.connect", client="claude-code", dry_run=True)["changes"][0]["diff"]
    assert '"memhub"' in diff and "private" not in diff and len(diff) < 1500
