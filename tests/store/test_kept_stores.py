"""Stores, exports and sync branches that earlier versions wrote. `python -m tests.store.keep` adds this version's."""

import gzip
import json

import pytest

from memhub import __version__
from tests.store.keep import FOLDER
from tests.support.devices import device, memories, query, records, sync
from tests.support.programs import git

VERSIONS = sorted({__version__, *(path.name.removesuffix(".db.gz") for path in FOLDER.glob("*.db.gz"))})


def kept_records(version):
    return [json.loads(line) for line in (FOLDER / f"{version}.jsonl").read_text(encoding="utf-8").splitlines()]


def whole_records(user, version):
    found = records(user)
    for record in kept_records(version):
        assert record["content"].items() <= found[record["type"], record["id"]].items()
    return found


def schema(user):
    return query(user, "SELECT type, name, sql FROM sqlite_master ORDER BY name")


@pytest.mark.parametrize("version", VERSIONS)
def test_a_kept_store_opens_with_its_records_whole(user, hub, tmp_path, version):
    hub.home.create()
    hub.home.database.write_bytes(gzip.decompress((FOLDER / f"{version}.db.gz").read_bytes()))
    found = whole_records(user, version)
    fresh = device(tmp_path / "fresh")
    assert schema(user) == schema(fresh), "A migration step was changed in place. Add a new step instead."
    assert [check["verdict"] for check in user("health.check")["checks"][:2]] == ["ok", "ok"]
    assert user.recall("port", project="shop") == ["Port 8080"]
    assert user("settings.get", name="profile")["value"] == "Keep it short"
    assert user("sync.conflicts")["total"] == 1
    assert fresh("data.import", path=user("data.export", path=str(tmp_path))["path"])["problems"] == []
    assert records(fresh) == found


@pytest.mark.parametrize("version", VERSIONS)
def test_a_kept_export_imports_whole(user, version):
    assert user("data.import", path=str(FOLDER / f"{version}.export.jsonl"))["problems"] == []
    whole_records(user, version)


@pytest.mark.parametrize("suffix", ["csv", "md"])
@pytest.mark.parametrize("version", VERSIONS)
def test_a_kept_export_of_memories_imports_them_all(user, version, suffix):
    assert user("data.import", path=str(FOLDER / f"{version}.export.{suffix}"))["problems"] == []
    kept = [record["content"] for record in kept_records(version) if record["type"] == "memory"]
    assert memories(user) == sorted(memory["text"] for memory in kept if memory["state"] == "active")


@pytest.mark.parametrize("version", VERSIONS)
def test_a_kept_sync_branch_is_taken_in_whole(tmp_path, version):
    git(tmp_path, "clone", "--bare", FOLDER / f"{version}.sync.bundle", "remote.git")
    user = device(tmp_path / "new", str(tmp_path / "remote.git"))
    assert sync(user)["conflicts"] == 1
    whole_records(user, version)


@pytest.mark.parametrize("bundle", sorted(FOLDER.glob("*.team.bundle")), ids=lambda path: path.name)
def test_a_kept_team_s_branch_is_joined_whole(tmp_path, bundle):
    git(tmp_path, "clone", "--bare", bundle, "remote.git")
    user = device(tmp_path / "new", str(tmp_path / "remote.git"))
    said = {(each["text"], each["author"], each["proposed"]) for each in user("memory.list")["memories"]}
    assert said == {("Prices are in cents", "Ada", True), ("Tax is rounded down", "Grace's Codex", False)}
    assert [(each["title"], each["assignee"]) for each in user("task.list")["tasks"]] == [("Add coupons", "Ada")]
