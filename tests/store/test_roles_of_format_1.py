"""Roles and agents that 0.1.0 stored, exported or pushed."""

import json
from contextlib import closing

import pytest

from memhub.core.errors import Refused
from memhub.core.paths import Home
from memhub.store import migrations
from memhub.store.migrations import first
from memhub.store.sqlite import connect, transaction
from memhub.transfer.sync.git import BRANCH
from tests.support.devices import bare_repository, device, query, records, sync
from tests.support.programs import commit, git

AT = "2026-03-01T09:00:00.000Z"
TASK = {"kind": "task", "details": "", "status": "open", "priority": 2, "author": "user", "budget": {}, "spent": {}}
MESSAGE = {"thread_id": "message001", "kind": "note", "author": "user", "author_session": ""}


def role(id, name, *permissions):
    return "role", id, {"name": name, "description": "", "permissions": list(permissions)}


def member(id, name, role_id):
    link = {"source_type": "agent", "source_id": id, "relation": "plays-role", "target_type": "role", "author": "user"}
    return [
        ("agent", id, {"name": name, "persona": "", "bio": ""}),
        ("link", f"l{id}", link | {"target_id": role_id}),
    ]


OLD = [
    role("role000001", "crew"),
    role("role000002", "scribe", "memory.remember"),
    *member("agent00001", "gemini", "role000001"),
    *member("agent00002", "Claude Code", "role000002"),
    ("agent", "agent00003", {"name": "claude-code", "persona": "Be brief", "bio": ""}),
]
WORK = [
    ("task", "task000001", TASK | {"title": "Fix", "assignee": "Claude Code", "assigned_at": AT}),
    ("message", "message001", MESSAGE | {"text": "Hello", "recipient": "Claude Code"}),
]


def old_store(folder, rows, *statements):
    home = Home(folder)
    home.create()
    with closing(connect(home.database)) as store, transaction(store):
        first.apply(store)
        store.execute(f"PRAGMA application_id = {migrations.APPLICATION_ID}; PRAGMA user_version = 1")
        for table, id, content in rows:
            row = {"id": id, "revision": f"r{id}", "origin": "olddevice", "created_at": AT, "updated_at": AT} | content
            values = [json.dumps(value) if isinstance(value, list | dict) else value for value in row.values()]
            store.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", values)
            store.execute(
                "INSERT INTO revision VALUES (NULL, ?, ?, ?, NULL, 'olddevice', 'user', 'added', ?, ?)",
                (f"r{id}", table, id, AT, json.dumps({"created_at": AT} | content)),
            )
        for statement in statements:
            store.execute(statement)
    return folder


def old_file(rows):
    step = {"parents": [], "device": "olddevice", "author": "user", "action": "added", "at": AT}
    entries = [
        {"type": table, "id": id, "revisions": [step | {"id": f"r{id}", "content": {"created_at": AT} | content}]}
        for table, id, content in rows
    ]
    return "".join(f"{json.dumps(line)}\n" for line in [{"memhub": 1, "store": 1}, *entries])


def from_store(tmp_path, rows):
    return device(old_store(tmp_path / "old", rows))


def from_export(tmp_path, rows):
    (tmp_path / "old.jsonl").write_text(old_file(rows))
    user = device(tmp_path / "new")
    assert user("data.import", path=str(tmp_path / "old.jsonl"))["problems"] == []
    return user


def from_branch(tmp_path, rows):
    remote = bare_repository(tmp_path / "remote.git")
    user, clone = device(tmp_path / "new", remote, force=True), tmp_path / "clone"
    git(tmp_path, "clone", remote, clone)
    commit(clone, {"memhub.json": '{"memhub":1,"files":1}', "changes/0/00/00000001-olddevice.jsonl": old_file(rows)})
    git(clone, "push", "origin", f"HEAD:{BRANCH}")
    sync(user)
    return user


@pytest.mark.parametrize("upgraded", [from_store, from_export, from_branch])
def test_an_empty_role_still_allows_everything_and_a_look_alike_binds(tmp_path, upgraded):
    user = upgraded(tmp_path, OLD)
    permissions = [user("role.show", name=name)["permissions"] for name in ("crew", "scribe", "read-only")]
    assert permissions == [["*"], ["memory.remember"], []]
    assert user.as_agent("gemini")("task.add", title="Allowed")
    agents = {agent["name"]: (agent["roles"], agent["persona"]) for agent in user("agent.list")["agents"]}
    assert agents == {"gemini": (["crew"], ""), "claude-code": (["scribe"], "Be brief")}
    with pytest.raises(Refused, match="scribe"):
        user.as_agent("claude-code")("task.add", title="Refused")


@pytest.mark.parametrize("upgraded", [from_store, from_export, from_branch])
def test_work_for_a_look_alike_reaches_the_tool(tmp_path, upgraded):
    claude = upgraded(tmp_path, WORK).as_agent("claude-code")
    assert [task["title"] for task in claude("task.list", to="claude-code")["tasks"]] == ["Fix"]
    assert [message["text"] for message in claude("message.read")["messages"]] == ["Hello"]


def test_a_look_alike_s_rules_tokens_and_passed_messages_are_the_tool_s(tmp_path):
    folder = old_store(
        tmp_path / "old",
        WORK,
        f"INSERT INTO policy_rule VALUES (1, 'rule', '{AT}', NULL, 'Claude Code', 'all', 'push', 'deny', 1, NULL, '')",
        f"INSERT INTO token VALUES ('a', 'VS Code', 'x', '{AT}'), ('b', 'vs_code', 'y', '{AT}')",
        "INSERT INTO read_cursor VALUES ('claude-code', 'claude-code', '', '2026-04-01T00:00:00.000Z')",
    )
    user = device(folder)
    assert user("policy.check", operation="push", actor="claude-code")["decision"] == "deny"
    assert len(user.as_agent("claude-code")("message.read")["messages"]) == 1
    assert [user("token.revoke", name=name)["name"] for name in ("vs_code", "VS Code")] == ["vs_code", "vscode"]


def test_a_read_only_role_stays_so_when_0_1_0_passes_it_on(user, tmp_path):
    user("role.add", name="watcher")
    path = tmp_path / "all.jsonl"
    user("data.export", path=str(path))
    path.write_text('{"memhub":1,"store":1}\n' + path.read_text().partition("\n")[2])
    other = device(tmp_path / "other")
    other("data.import", path=str(path))
    assert other("role.show", name="watcher")["permissions"] == []


def test_devices_that_upgrade_apart_converge_without_a_conflict(tmp_path):
    rows, remote = [*OLD, role("role000003", "Read-Only")], bare_repository(tmp_path / "remote.git")
    desk, laptop = (device(old_store(tmp_path / name, rows), remote) for name in ("desk", "laptop"))
    revisions = "SELECT id, record_id, parent, device, content FROM revision ORDER BY id"
    assert query(desk, revisions) == query(laptop, revisions)
    laptop("role.edit", name="crew", permissions=["task.*"])
    desk("role.edit", name="crew", description="Builds")
    new = device(tmp_path / "new", remote)
    assert sync(desk, laptop, desk, new)["conflicts"] == 0
    assert records(desk) == records(laptop) == records(new)
    permissions = {each["name"]: each["permissions"] for each in new("role.list")["roles"]}
    assert (permissions["crew"], permissions["Read-Only"], permissions["read-only-2"]) == (["task.*"], ["*"], [])
