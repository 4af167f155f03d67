"""Other memory tools' stores. Those in `written/` were written by the real programs."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.devices import memories, query
from tests.support.programs import commit, make_repository
from tests.transfer import samples

WRITTEN = Path(__file__).with_name("written")
WHERE = "SELECT text, kind, tier, coalesce(name, 'global') FROM memory LEFT JOIN project ON project.id = project_id"


@pytest.fixture
def shop(user, tmp_path):
    folder = make_repository(tmp_path / "shop")
    user.at(folder)("task.add", title="Known here")
    return folder


def import_found(user, tool):
    (store,) = (each for each in user("data.find")["stores"] if each["tool"] == tool)
    result = user("data.import", path=store["path"])
    assert store["offered"] and not result["problems"] and user("data.import", path=store["path"])["added"] == {}
    return result


def database(path, script):
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as store:
        store.executescript(script)


def test_claude_mem(user, user_home):
    database(user_home / ".claude-mem/claude-mem.db", (WRITTEN / "claude-mem.db.sql").read_text(encoding="utf-8"))
    assert import_found(user, "claude-mem")["left_out_count"] == 2
    cents = "Prices are stored in cents: Floats lost a cent on large carts\n- Every price column is an integer"
    assert query(user, WHERE) == [
        (cents, "decision", "working", "shop"),
        ("Renamed the cart module", "change", "archive", "shop"),
        ("Tax was rounded twice", "lesson", "working", "shop"),
    ]
    assert query(user, "SELECT DISTINCT created_at, private FROM memory") == [("2026-03-01T09:00:00.000Z", 1)]


def test_engram(user, user_home, shop):
    database(
        user_home / ".engram/engram.db",
        f"""CREATE TABLE sessions (id, project, directory);
        CREATE TABLE observations (id, session_id, type, title, content, project, scope, created_at, deleted_at);
        INSERT INTO sessions VALUES ('s', 'web', '{shop}');
        INSERT INTO observations VALUES
            (1, 's', 'decision', 'Cents', 'Store prices in cents', 'web', 'project', '2026-03-01 09:00:00', NULL),
            (2, 's', 'preference', 'Tone', 'Be brief', 'web', 'personal', '2026-03-01 09:00:00', NULL),
            (3, 's', 'decision', 'Floats', 'Use floats', 'web', 'project', '2026-03-01 09:00:00', '2026-03-02');""",
    )
    import_found(user, "engram")
    assert query(user, WHERE) == [
        ("Cents\nStore prices in cents", "decision", "working", "shop"),
        ("Tone\nBe brief", "preference", "working", "global"),
    ]
    assert query(user, "SELECT DISTINCT created_at FROM memory") == [("2026-03-01T09:00:00.000Z",)]


def test_codex_s_own_memories(user, user_home, shop):
    def group(title, folder):
        return (
            f"# Task Group: {title}\nscope: carts\napplies_to: cwd={folder}; reuse_rule=while the schema holds\n\n"
            "## Task 1: Fix it, success\n### keywords\n- cart, tax\n\n## Reusable knowledge\n- Round once [Task 1]\n"
        )

    folder = user_home / ".codex/memories"
    samples.write_lines(folder / "MEMORY.md", group("Cart", shop), group("Blog", "/gone/blog"))
    summary = ("## User preferences", "- Wants short answers", "## What's in Memory", "- Cart: tax")
    samples.write_lines(folder / "memory_summary.md", *summary)
    samples.write_lines(folder / "raw_memories.md", "- Raw")
    import_found(user, "Codex")
    assert query(user, WHERE) == [
        ("Cart: Round once", "fact", "working", "shop"),
        ("Blog: Round once", "fact", "working", "unfiled"),
        ("User preferences: Wants short answers", "note", "working", "global"),
    ]


def test_gemini_s_own_memories(user, user_home, shop):
    samples.write_lines(user_home / ".gemini/tmp/shop-1/memory/MEMORY.md", "- The port is 8080")
    samples.write_lines(user_home / ".gemini/tmp/shop-1/.project_root", str(shop))
    import_found(user, "Gemini CLI")
    assert query(user, WHERE) == [("The port is 8080", "note", "working", "shop")]


def test_cline_s_memory_bank(user, shop):
    commit(
        shop, {"memory-bank/techContext.md": "## Stack\n- Flask", "memory-bank/activeContext.md": "- Fixing the cart"}
    )
    assert "stale" in import_found(user, "Cline")["left_out"][0]["message"]
    assert query(user, WHERE) == [("Stack: Flask", "note", "working", "shop")]


def test_basic_memory(user, user_home):
    (user_home / "notes/pricing").mkdir(parents=True)
    shutil.copy(WRITTEN / "basic-memory-0.24.1.md", user_home / "notes/pricing/Cart pricing.md")
    config = {"projects": {"shop": {"path": str(user_home / "notes")}}}
    samples.write_lines(user_home / ".basic-memory/config.json", json.dumps(config))
    assert import_found(user, "basic-memory")["projects"] == ["shop"]
    assert query(user, "SELECT entity, kind, text FROM memory") == [
        ("Cart pricing", "note", "Prices come from the catalogue."),
        ("Cart pricing", "decision", "Prices are stored in cents #money (floats drifted)"),
        ("Cart pricing", "note", "[rejected] Store prices as floats"),
    ]
    assert query(user, "SELECT relation FROM link") == [("depends_on",)]


def test_beads_issues_become_tasks(user, shop):
    base = {"issue_type": "task", "created_at": "2026-03-01T10:00:00.123456789+01:00"}
    issues = [
        {
            "id": "shop-2",
            "title": "Show tax",
            "status": "open",
            "priority": 4,
            "dependencies": [{"depends_on_id": "shop-1", "type": "blocks"}],
        },
        {
            "id": "shop-1",
            "title": "Charge tax",
            "status": "in_progress",
            "priority": 0,
            "comments": [{"text": "See rates.py"}],
        },
        {"id": "shop-3", "title": "Old idea", "status": "closed", "priority": 2},
        {"id": "shop-4", "title": "Deleted", "status": "tombstone"},
    ]
    commit(shop, {".beads/issues.jsonl": "".join(json.dumps(base | each) + "\n" for each in issues)})
    assert import_found(user, "beads")["projects"] == ["shop"]
    assert query(user, "SELECT title, status, priority FROM task WHERE author = 'import'") == [
        ("Show tax", "open", 3),
        ("Charge tax", "in_progress", 0),
        ("Old idea", "done", 2),
    ]
    assert query(user, "SELECT relation FROM link UNION ALL SELECT text FROM task_note") == [
        ("depends-on",),
        ("See rates.py",),
    ]


def test_a_store_that_a_tool_s_config_names_is_offered(user, user_home, tmp_path):
    samples.graph(tmp_path / "mine/graph.jsonl")
    server = {
        "command": "npx",
        "args": ["server-memory"],
        "env": {"MEMORY_FILE_PATH": str(tmp_path / "mine/graph.jsonl")},
    }
    samples.write_lines(user_home / ".cursor/mcp.json", json.dumps({"mcpServers": {"memory": server}}))
    import_found(user, "server-memory")
    assert memories(user)


def test_a_project_s_own_files_are_offered(user, shop):
    commit(
        shop,
        {
            "AGENTS.md": "- Use npm",
            ".cursor/rules/a.mdc": "- Use tabs",
            "docs/adr/0001.md": "# 1. Redis",
            "CLAUDE.md": "@AGENTS.md",
        },
    )
    assert [each["tool"] for each in user("data.find")["stores"]] == ["AGENTS.md", ".cursor/rules", "ADR"]
