import json
import re

import pytest

from tests.support.devices import device, holds, memories, query, records
from tests.support.programs import make_repository
from tests.transfer import samples

INSTRUCTIONS = """# Shop

@docs/style.md

## Testing
- Run the tests first
  - even the slow ones
-\xa0Never skip CI

To release:
1. Tag
2. Push

```sh
# not a heading
make
```
<!-- memhub:begin -->
Our own block.
<!-- memhub:end -->
"""


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def links(user):
    return sorted(relation for (relation,) in query(user, "SELECT relation FROM link WHERE deleted_at IS NULL"))


@pytest.mark.parametrize("make", [samples.graph, samples.bridge, samples.memory_hub])
def test_preview_import_repeat_undo(user, tmp_path, make):
    (folder := tmp_path / "theirs").mkdir()
    path, empty = str(make(folder / "store")), records(user)
    before = files_under(folder)
    preview = user("data.import", path=path, dry_run=True)
    assert (records(user), user("backup.list")["backups"]) == (empty, [])
    assert user("data.import", path=path)["added"] == preview["added"]
    imported = records(user)
    assert user("data.import", path=path)["added"] == {}
    assert records(user) == imported
    assert [each["reason"] for each in user("backup.list")["backups"]] == ["before-import"]
    assert user("data.undo_import")["kept"] == 0
    assert records(user) == empty
    assert not holds(user, preview["samples"][0])
    assert user("data.import", path=path)["added"] == preview["added"]
    assert files_under(folder) == before


def test_entities_and_namespaces_land_in_one_project(user, tmp_path):
    user("data.import", path=str(samples.graph(tmp_path / "memory.json")))
    user("data.import", path=str(samples.bridge(tmp_path / "bridge.db")))
    assert [project["name"] for project in user("project.list")["projects"]] == ["shop"]
    (hit,) = user("memory.recall", query="cents", project="shop")["results"]
    assert (hit["text"], hit["author"], hit["created_at"]) == ("In cents", "codex", "2026-03-01T09:00:00.000Z")
    assert memories(user) == ["In cents", "Likes tabs (mostly, 2 wide)", "Store\nUse SQLite"]
    assert query(user, "SELECT text, kind, state_reason FROM memory WHERE state = 'superseded'") == [
        ("Use MySQL", "decision", "Simpler")
    ]
    assert links(user) == ["owns", "supersedes"]
    assert user("signal.list", project="shop")["signals"][0]["text"] == "Review it"


def test_the_bridges_export_tool(user, take):
    items = [
        {"id": "b1", "namespace": "project:shop", "content": "Old"},
        {"id": "b2", "namespace": "project:shop", "content": "New", "relations": {"supersedes": ["b1", "gone"]}},
    ]
    answer = {"namespace": "project:shop", "format": "json", "content": json.dumps({"items": items})}
    assert "their records: 1." in take("answer.json", json.dumps(answer))["notices"][0]
    assert (memories(user), memories(user, "superseded")) == (["New"], ["Old"])


def test_an_ai_memory_hub_folder(user, tmp_path):
    result = user("data.import", path=str(samples.memory_hub(tmp_path / "theirs")))
    assert [(each["file"].endswith("ledger.jsonl"), each["line"]) for each in result["problems"]] == [(True, 3)]
    assert memories(user) == ["Keep answers short", "Port 8080", "Use pnpm", "Waiting"]
    assert (memories(user, "superseded"), memories(user, "revoked")) == (["Port 80", "Use npm"], ["Skip the tests"])
    assert links(user) == ["member-of", "plays-role", "related_to", "supersedes", "supersedes"]
    assert query(user, "SELECT title, status, assignee, origin FROM task WHERE project_id IS NOT NULL") == [
        ("Fix cart", "claimed", "codex", "import"),
        ("Checkout: build", "done", "codex", "import"),
    ]
    assert query(user, "SELECT count(DISTINCT thread_id), count(*) FROM message") == [(1, 2)]
    assert query(user, "SELECT count(*) FROM role WHERE name LIKE 'qa'") == [(1,)]
    for kind in ("task", "handoff", "workflow", "project"):
        for (id,) in query(user, f"SELECT id FROM {kind}"):
            assert id in json.dumps(user(f"{kind}.show", **{"name" if kind == "project" else "id": id}))


def test_a_later_import_follows_the_source_but_not_over_an_edit(user, tmp_path):
    folder = samples.memory_hub(tmp_path / "theirs")
    user("data.import", path=str(folder))
    ids = dict(query(user, "SELECT text, id FROM memory"))
    user("memory.edit", id=ids["Port 8080"], text="Port 9090")
    user("memory.forget", ids=[ids["Waiting"]])
    with (folder / "memories/operations.jsonl").open("a") as log:
        for id in ("m2", "m4"):
            print(json.dumps({"ts": samples.LATER, "action": "archive", "target": {"recordId": id}}), file=log)
    assert user("data.import", path=str(folder))["added"] == {"memory": 1}
    assert memories(user) == ["Keep answers short", "Port 9090"]
    user("data.undo_import")
    assert "Use pnpm" in memories(user)
    user("data.undo_import")
    assert memories(user) == ["Port 9090"]


def test_instructions_go_to_their_repositorys_project(user, tmp_path):
    folder = make_repository(tmp_path / "shop", {"AGENTS.md": INSTRUCTIONS})
    user.remember("Testing: Never skip CI", project=str(folder))
    result = user("data.import", path=str(folder / "AGENTS.md"))
    assert (result["projects"], result["known"]) == (["shop"], 1)
    assert memories(user) == [
        "Testing: Never skip CI",
        "Testing: Run the tests first\n- even the slow ones",
        "Testing: To release:\n1. Tag\n2. Push\n```sh\n# not a heading\nmake\n```",
    ]


def test_claude_codes_notes_are_found_offered_and_imported(user, user_home, tmp_path):
    project = make_repository(tmp_path / "my-shop.v2")
    notes = user_home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(project)) / "memory"
    samples.write_lines(notes / "MEMORY.md", "- [Real store](tests.md) — no mocks")
    samples.write_lines(
        notes / "tests.md",
        "---",
        "name: Real store",
        "type: feedback",
        "---",
        "No mocks",
        "",
        "**Why:** They hid a bug",
    )
    samples.write_lines(user_home / ".claude/CLAUDE.md", "<!-- memhub:begin -->", "Ours", "<!-- memhub:end -->")
    samples.graph(user_home / ".agent-memory/memory.json")
    assert [store["tool"] for store in user("data.find")["stores"]] == ["shared-agent-memory", "Claude Code"]
    assert user("data.import", path=str(notes))["projects"] == ["my-shop.v2"]
    assert query(user, "SELECT text, reason, kind, author FROM memory") == [
        ("No mocks", "They hid a bug", "correction", "claude-code")
    ]
    assert [store["offered"] for store in user("data.find")["stores"]] == [True, False]
    assert [store["offered"] for store in user("data.decline")["stores"]] == [False, False]


def test_a_long_import_shows_progress_and_the_commands_round_trip(cli, hub, tmp_path):
    path = samples.write_lines(tmp_path / "many.csv", "text", *(f"Fact number {number}" for number in range(1100)))
    done = cli("import", path, "--project", "shop")
    assert "1,100 memories" in done.stdout and "%" in done.stderr
    cli("export", tmp_path / "out.csv")
    assert device(tmp_path / "other")("data.import", path=str(tmp_path / "out.csv"), dry_run=True)["added"] == {
        "memory": 1100,
        "project": 1,
    }


def test_an_imported_task_waits_for_what_it_depended_on(user, tmp_path):
    tasks = [{"id": "t1", "title": "Build"}, {"id": "t2", "title": "Ship", "dependsOn": ["t1"]}]
    samples.write_lines(tmp_path / "theirs/tasks/tasks.jsonl", *tasks)
    user("data.import", path=str(tmp_path / "theirs"))
    assert [task["title"] for task in user("task.list", ready=True)["tasks"]] == ["Build"]
