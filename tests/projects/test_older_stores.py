"""Stores of format 1, in which projects were joined on less evidence and nothing says where a record came from."""

import json
from contextlib import closing

import pytest

from memhub.core.ids import new_id
from memhub.store import migrations
from memhub.store.migrations import first
from memhub.store.sqlite import connect, transaction
from tests.support.devices import memories
from tests.support.folders import write
from tests.support.programs import git

THEN = "2026-01-01T09:00:00.000Z"
BAKERY, CLINIC, TEMPLATE = (f"github.com/{path}" for path in ("me/bakery", "me/clinic", "starters/template"))


class OldStore:
    def __init__(self, connection):
        self.connection, self.device = connection, "thisdevice"
        first.apply(connection)
        connection.execute(f"PRAGMA application_id = {migrations.APPLICATION_ID}; PRAGMA user_version = 1")
        self.insert("local_value", name="device", value=json.dumps(self.device))

    def insert(self, table, **row):
        values = [json.dumps(value) if isinstance(value, list | dict) else value for value in row.values()]
        self.connection.execute(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", values)

    def record(self, table, device=None, local=(), **content):
        id, revision, device = new_id(), new_id(), device or self.device
        content["created_at"] = THEN
        self.insert(table, id=id, revision=revision, origin=device, updated_at=THEN, **content, **dict(local))
        self.insert(
            "revision",
            id=revision,
            record_type=table,
            record_id=id,
            device=device,
            author="codex",
            action="saved",
            created_at=THEN,
            content=content,
        )
        return id

    def project(self, name, keys, folders, root_commit=None):
        blank = {"aliases": [], "description": "", "status": "active", "merged_into": None}
        id = self.record("project", name=name, key=keys[0], former_keys=keys[1:], root_commit=root_commit, **blank)
        for folder in folders:
            config = folder / ".git" / "config"
            stamp = str(config.stat().st_mtime_ns) if config.exists() else ""
            self.insert("project_folder", path=str(folder), project_id=id, stamp=stamp)
        return id

    def memory(self, project_id, text, device=None, **given):
        content = {
            "kind": "note",
            "state": "active",
            "tier": "working",
            "pinned": False,
            "author": "codex",
            "via": "mcp",
        }
        content |= dict.fromkeys(("entity", "state_reason", "reason"), "") | {"provenance": {}}
        content |= {name: [] for name in ("tags", "anchors", "notes")} | given
        self.record("memory", device, {"standing": 0}, project_id=project_id, text=text, **content)


@pytest.fixture
def old(hub):
    hub.home.create()
    with closing(connect(hub.home.database)) as connection:
        with transaction(connection):
            store = OldStore(connection)
        yield store


@pytest.fixture
def apps(clone):
    return [clone(remote.rpartition("/")[2], f"https://{remote}") for remote in (BAKERY, CLINIC)]


def joined(old, apps):
    keys = [f"remote:{remote}" for remote in (CLINIC, TEMPLATE, BAKERY)]
    return old.project("bakery", keys, apps, git(apps[0], "rev-parse", "HEAD"))


def test_joined_apps_part_with_whatever_can_be_traced(old, user, apps, clone, seen, asked):
    bakery, clinic = apps
    id = joined(old, apps)
    write(clinic / "visits.py", "")
    old.memory(id, "Untraceable")
    old.memory(id, "By its file", anchors=[{"path": "visits.py", "lines": []}])
    old.memory(id, "By its conversation", provenance={"session": "s1"})
    old.insert("presence", name="codex", session="s1", conversation="s1", has_hooks=1, root=str(clinic), seen_at=THEN)

    assert seen(user, clone("later")) == []
    assert (seen(user, bakery), seen(user, clinic)) == ([], ["By its conversation", "By its file"])
    assert memories(user.at(bakery)) == ["By its conversation", "By its file", "Untraceable"]
    assert user("project.unfiled")["total"] == 1
    assert asked(user) == [("clinic", "bakery")]

    (backup,) = user("backup.list")["backups"]
    user("backup.restore", name=backup["name"])
    assert [seen(user, each) for each in (bakery, clinic, clone("last"))] == [
        [],
        ["By its conversation", "By its file"],
        [],
    ]


def test_what_a_person_merged_stays_merged(old, user, apps, seen):
    id = joined(old, apps)
    old.memory(id, "Ours")
    merge = {"operation": "project.merge", "action": "edited", "actor": "user", "via": "cli"}
    old.insert("activity", created_at=THEN, record_type="project", record_id=id, **merge)
    assert [seen(user, app) for app in apps] == [["Ours"], ["Ours"]]


def test_a_hobby_that_sync_had_joined_to_a_repository_leaves_it(old, user, tmp_path, seen, asked):
    hobby = write(tmp_path / "api" / "notes.txt", "").parent
    id = old.project("api", ["remote:github.com/employer/api", "name:api"], [hobby], "0" * 40)
    old.memory(id, "Hobby")
    old.memory(id, "Employer's", device="otherdevice")
    assert (seen(user, hobby), memories(user), asked(user)) == (["Hobby"], ["Employer's", "Hobby"], [("api", "api")])


def test_what_was_rightly_joined_is_left_alone(old, user, clone, tmp_path, seen, asked):
    clones = [clone(name) for name in ("shop", "second")]
    plain = write(tmp_path / "notes" / "a.md", "").parent
    root_commit = git(clones[0], "rev-parse", "HEAD")
    folders = [*clones, tmp_path / "deleted"]
    old.memory(old.project("shop", [f"remote:{TEMPLATE}", f"commit:{root_commit}"], folders, root_commit), "Shop's")
    old.memory(old.project("notes", ["name:notes"], [plain]), "Notes")
    assert [seen(user, folder) for folder in (*clones, plain)] == [["Shop's"], ["Shop's"], ["Notes"]]
    assert asked(user) == []
