import json
import shutil
from pathlib import Path

import pytest

from memhub.core.errors import InvalidInput, Refused
from memhub.system.files import delete_tree
from memhub.transfer.sync.git import Repository
from tests.support.devices import bare_repository, device, fill, holds, memories, query, records, sync
from tests.support.programs import git, make_repository, wait_until

SECRET = "ghp_" + "a1B2" * 9


def newest_files(remote):
    return git(remote, "grep", "-h", "", "memhub-sync")


def tamper(tmp_path, remote, files):
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-b", "memhub-sync", remote, clone)
    for name, lines in files.items():
        (clone / name).write_text("\n".join(each if isinstance(each, str) else json.dumps(each) for each in lines))
    git(clone, "add", "-A")
    git(clone, "commit", "-m", "By hand")
    git(clone, "push")


def forged(id, device="somebody", **content):
    step = {"id": "rev0000001", "parents": [], "device": device, "author": "x", "action": "saved"}
    content = {"author": "x", "via": "cli", "text": "Forged"} | content
    return {"type": "memory", "id": id, "revisions": [step | {"at": "2026-01-01T00:00:00Z", "content": content}]}


@pytest.mark.parametrize(("default", "remotes"), [("sha256", "sha1"), ("sha1", "sha256")])
def test_the_remote_decides_the_hash_whatever_git_s_default(tmp_path, hub, monkeypatch, default, remotes):
    git(tmp_path, "init", "--bare", f"--object-format={remotes}", "remote.git")
    monkeypatch.setenv("GIT_DEFAULT_HASH", default)
    desk, laptop = (device(tmp_path / name, str(tmp_path / "remote.git")) for name in ("desk", "laptop"))
    desk.remember("Use UTC")
    sync(desk, laptop)
    assert laptop.recall("UTC") == desk.recall("UTC") != []


def test_a_new_machine_restores_everything_but_what_stays_on_a_device(pair, remote):
    desk, laptop = pair
    ids = fill(desk)
    desk("settings.set", name="profile", value="Stays here")
    desk("task.claim", id=ids["task"])
    sync(desk, laptop)
    assert records(laptop) == records(desk)
    assert laptop.recall("pnpm", project="shop") == ["Use pnpm 9"]
    assert query(laptop, "SELECT count(*) FROM memory WHERE standing > 0") == [(1,)]
    assert query(laptop, "SELECT * FROM lease") == []
    assert "Stays here" not in newest_files(remote)
    assert sync(desk)["remotes"] == sync(laptop)["remotes"] == [{"name": "remote", "received": 0, "sent": 0}]


@pytest.mark.parametrize(
    ("keep", "expected"), [("mine", ["Desk"]), ("theirs", ["Laptop"]), ("both", ["Desk", "Laptop"])]
)
def test_two_edits_are_both_kept_until_a_person_chooses(pair, keep, expected):
    desk, laptop = pair
    id = desk.remember("First")
    sync(desk, laptop)
    desk("memory.edit", id=id, text="Desk")
    laptop("memory.edit", id=id, text="Laptop")
    assert sync(laptop, desk)["conflicts"] == 1
    with pytest.raises(Refused):
        desk.as_agent("codex")("sync.resolve", id=id, keep=keep)
    desk("sync.resolve", id=id, keep=keep)
    assert sync(desk, laptop)["conflicts"] == 0
    assert memories(desk) == memories(laptop) == expected
    assert len(laptop("memory.history", id=id)["revisions"]) == 4


def test_edits_of_different_things_join_without_asking(pair):
    desk, laptop = pair
    id = desk.remember("First", tags=["old"])
    sync(desk, laptop)
    desk("memory.edit", id=id, text="Second", tags=["old", "desk"])
    laptop("memory.pin", ids=[id])
    laptop("memory.edit", id=id, tags=["laptop"])
    assert sync(desk, laptop, desk)["conflicts"] == 0
    shown = desk("memory.show", id=id)
    assert (shown["text"], shown["pinned"], sorted(shown["tags"])) == ("Second", True, ["desk", "laptop"])


def test_forgetting_reaches_every_store_and_the_remotes_newest_files(pair, remote):
    desk, laptop = pair
    id = desk.remember("zanzibar one")
    sync(desk, laptop)
    laptop("memory.edit", id=id, text="zanzibar two")
    sync(laptop)
    laptop("memory.edit", id=id, text="zanzibar three")
    desk("memory.forget", ids=[id])
    sync(desk, laptop)
    laptop("trash.delete")
    assert not holds(desk, "zanzibar") and not holds(laptop, "zanzibar")
    assert "zanzibar" not in newest_files(remote)


def test_undoing_a_forget_travels_too(pair):
    desk, laptop = pair
    undo = desk("memory.forget", ids=[desk.remember("Back again")], undoable=True)["undo"]
    sync(desk, laptop)
    desk("memory.undo_forget", undo=undo)
    sync(desk, laptop)
    assert laptop.recall("again") == ["Back again"]


def test_one_repository_is_one_project_on_every_machine(pair, tmp_path):
    desk, laptop = pair
    for user, name in ((desk, "shop"), (laptop, "shop-checkout")):
        folder = make_repository(tmp_path / "code" / name, remote="git@example.com:acme/shop.git")
        user.at(folder).remember(f"Fact from {name}", entity="cart")
    sync(desk, laptop, desk)
    assert len(laptop.at(folder).recall("fact")) == len(desk.recall("fact", project="shop")) == 2
    assert records(desk) == records(laptop)
    assert len(desk("project.list")["projects"]) == len(desk("memory.entities")["entities"]) == 1


def test_one_name_made_on_two_devices_means_the_same_on_both(pair):
    for user, value in zip(pair, ("first", "second"), strict=True):
        user("state.set", key="release", value=value, project="shop")
    assert sync(*pair, *pair)["conflicts"] == 0
    for user in pair:
        assert user("state.get", key="release", project="shop")["value"] == "first"
        assert query(user, "SELECT value FROM shared_state WHERE name LIKE 'release-%'") == [("second",)]


def test_the_app_syncs_by_itself(user, remote, pair, request):
    pair[0].remember("From afar")
    sync(pair[0])
    user("sync.add", remote=remote)
    request.getfixturevalue("server")
    assert wait_until(lambda: user("sync.status")["remotes"][0]["state"] == "synced")
    assert memories(user) == ["From afar"]


def test_a_team_gets_its_projects_and_nothing_else(tmp_path, remote):
    ours, theirs = (device(tmp_path / name, remote, projects=["shop"]) for name in ("ours", "theirs"))
    fill(ours)
    moved = ours.remember("private wording", project="diary")
    ours("memory.edit", id=moved, text="Public wording", move_to="shop")
    theirs.remember("Theirs", project="shop")
    sync(ours, theirs, ours)
    assert memories(theirs) == ["Public wording", "Theirs", "Use pnpm 9"]
    assert ours.recall("theirs", project="shop") == ["Theirs"]
    assert query(theirs, "SELECT text FROM task_note WHERE text != ''") == [("Started",)]
    assert not any(word in newest_files(remote) for word in ("private", "diary", "税率"))
    tamper(tmp_path, remote, {"changes/0/00/00000099-x.jsonl": [forged("global0001", pinned=True)]})
    sync(ours)
    assert "Forged" not in memories(ours)


def test_a_teammates_merge_does_not_pull_in_a_private_project_of_the_same_name(tmp_path, remote):
    ours, theirs = (device(tmp_path / name, remote, projects=["shop"]) for name in ("ours", "theirs"))
    sync(ours, theirs, ours)
    ours.remember("Private", project="notes")
    theirs.remember("Theirs", project="notes")
    theirs("project.merge", name="notes", into="shop")
    sync(theirs, ours, theirs)
    assert "Private" not in newest_files(remote)
    assert ours.recall("private", project="shop") == []
    assert ours("sync.status")["remotes"][0]["skipped"]


def test_a_credential_blocks_the_push_and_names_the_record(pair, remote):
    desk, laptop = pair
    desk.remember("See /home/ann/shop and http://10.0.0.1/admin")
    sync(desk)
    id = desk.remember("Deploy with PLACEHOLDER")
    query(desk, "UPDATE revision SET content = replace(content, 'PLACEHOLDER', ?)", SECRET)
    assert id in desk("sync.now")["failures"][0]["message"]
    assert desk("sync.status")["remotes"][0]["state"] == "blocked"
    desk("memory.edit", id=id, text="Deploy with the token in the vault")
    sync(desk, laptop)
    assert len(memories(laptop)) == 2
    assert SECRET not in git(remote, "log", "--all", "-p")


def test_offline_and_refused_pushes_lose_nothing(pair, remote, tmp_path):
    desk, laptop = pair
    desk.remember("Written offline")
    Path(remote).rename(tmp_path / "away")
    assert "Could not fetch" in desk("sync.now")["failures"][0]["message"]
    (tmp_path / "away").rename(remote)
    git(remote, "config", "receive.maxInputSize", "1")
    assert "did not take" in desk("sync.now")["failures"][0]["message"]
    git(remote, "config", "--unset", "receive.maxInputSize")
    sync(desk, laptop)
    assert memories(laptop) == ["Written offline"]
    assert desk("sync.status")["remotes"][0]["problem"] is None


def test_a_push_that_is_overtaken_is_made_again(pair, cli, monkeypatch):
    desk, laptop = pair
    desk.remember("Desk")
    laptop.remember("Laptop")
    push = Repository.push

    def overtaken(self, commit):
        monkeypatch.setattr(Repository, "push", push)
        cli("sync", "now", "--home", laptop.hub.home.root)
        push(self, commit)

    monkeypatch.setattr(Repository, "push", overtaken)
    sync(desk, laptop)
    assert memories(desk) == memories(laptop) == ["Desk", "Laptop"]


def test_deleting_the_branch_sheds_its_history_and_a_lost_cache_costs_nothing(pair, remote):
    desk, laptop = pair
    desk.remember("Stays")
    id = desk.remember("zanzibar")
    sync(desk, laptop)
    desk("memory.forget", ids=[id])
    sync(desk, laptop)
    git(remote, "branch", "-D", "memhub-sync")
    delete_tree(laptop.hub.home.root / "sync")
    sync(desk, laptop)
    history = git(remote, "log", "--all", "-p")
    assert "Stays" in history and "zanzibar" not in history


def test_what_a_remote_sends_is_checked_masked_and_never_passes_for_ours(pair, remote, tmp_path):
    desk, _ = pair
    desk.remember("Ours")
    sync(desk)
    here = desk("sync.status")["device"]
    lines = [
        forged("good000001", device=here, text=f"Key {SECRET}"),
        "{broken",
        forged("bad0000001", state="excellent"),
        forged("bad0000002", anchors=[{"path": "../../etc/passwd", "lines": []}]),
        forged("bad0000003", project_id="missing001"),
        forged("bad0000004") | {"type": "approval"},
    ]
    tamper(tmp_path, remote, {"changes/0/00/00000099-x.jsonl": lines})
    assert "damaged lines (5)" in sync(desk)["notices"][0]
    assert memories(desk) == ["Key [masked]", "Ours"]
    assert query(desk, "SELECT text FROM memory WHERE origin = ?", here) == [("Ours",)]


def test_a_task_that_another_device_edited_no_longer_counts_as_made_here(pair):
    desk, laptop = pair
    id = desk("task.add", title="Tidy")["id"]
    sync(desk, laptop)
    laptop("task.edit", id=id, title="Run something else")
    sync(laptop, desk)
    assert query(desk, "SELECT origin FROM task") == [(laptop("sync.status")["device"],)]


@pytest.mark.parametrize(
    "files",
    [
        {"memhub.json": [{"memhub": 999}]},
        {"changes/0/00/00000099-x.jsonl": [{"memhub": 1, "store": 999}, forged("new0000001", mood="fine")]},
    ],
)
def test_a_newer_format_is_left_intact(pair, remote, tmp_path, files):
    desk, _ = pair
    desk.remember("One")
    sync(desk)
    tamper(tmp_path, remote, files)
    tip = git(remote, "rev-parse", "memhub-sync")
    desk.remember("Two")
    assert "Update MemHub" in desk("sync.now")["failures"][0]["message"]
    assert git(remote, "rev-parse", "memhub-sync") == tip


def test_a_restored_or_copied_home_is_a_new_device_and_catches_up(pair, tmp_path):
    desk, laptop = pair
    desk.remember("Early")
    backup = desk("backup.now")["name"]
    desk.remember("Late")
    sync(desk)
    before = desk("sync.status")["device"]
    desk.hub.close()
    copy = device(shutil.copytree(desk.hub.home.root, tmp_path / "copy"))
    desk("backup.restore", name=backup)
    assert len({before, desk("sync.status")["device"], copy("sync.status")["device"]}) == 3
    copy.remember("Copy")
    sync(copy, desk, laptop)
    assert memories(desk) == memories(laptop) == ["Copy", "Early", "Late"]


def test_undoing_an_import_that_was_pushed_reaches_other_devices(pair, tmp_path):
    desk, laptop = pair
    (notes := tmp_path / "notes.md").write_text("- Imported\n")
    desk("data.import", path=str(notes))
    sync(desk, laptop)
    desk("data.undo_import")
    sync(desk, laptop)
    assert memories(laptop) == []
    desk("data.import", path=str(notes))
    sync(desk, laptop)
    assert memories(laptop) == ["Imported"]


def test_two_remotes_pass_changes_on(pair, tmp_path):
    desk, laptop = pair
    second = bare_repository(tmp_path / "second.git")
    laptop("sync.add", remote=second)
    far = device(tmp_path / "far", second)
    desk.remember("Passed on")
    sync(desk, laptop, far)
    assert memories(far) == ["Passed on"]


@pytest.mark.parametrize("address", ["", "nowhere", "--upload-pack=x", "ext::x", "https://ann:hunter22@example.com/r"])
def test_a_bad_address_is_refused(user, address):
    with pytest.raises(InvalidInput):
        user("sync.add", remote=address)


def revised(type, id, *contents):
    """One line for each revision, each the child of the one before."""
    step = {"device": "somebody", "author": "x", "action": "edited", "at": "2026-01-01T00:00:00Z"}
    ids = [f"{id}-{number}" for number in range(len(contents))]
    return [
        {"type": type, "id": id, "revisions": [step | {"id": ids[n], "parents": ids[:n][-1:], "content": content}]}
        for n, content in enumerate(contents)
    ]


def test_a_teams_remote_cannot_give_an_agent_a_role(tmp_path, remote):
    ours = device(tmp_path / "ours", remote, projects=["shop"])
    agent = ours("agent.add", name="codex", roles=["qa"])["id"]
    one, other = (ours.remember(text, project="shop") for text in ("Use pnpm", "Orders are in Postgres"))
    sync(ours)
    link = {"source_type": "memory", "source_id": one, "target_type": "memory", "target_id": other, "author": "x"}
    membership = link | {"source_id": agent, "relation": "plays-role", "target_id": "r0prgrm002"}
    lines = [
        *revised("role", "role000001", None, {"name": "anything", "permissions": ["*"]}),
        *revised("link", "link000001", None, membership),
        *revised("link", "link000002", link | {"relation": "supports"}, membership),
    ]
    tamper(tmp_path, remote, {"changes/0/00/00000099-x.jsonl": lines})
    sync(ours)
    assert ours("agent.show", name="codex")["roles"] == ["qa"]
    assert query(ours, "SELECT 1 FROM role WHERE name = 'anything'") == []
    assert query(ours, "SELECT relation FROM link WHERE id = 'link000002'") == [("supports",)]


def test_a_change_to_an_agents_rights_is_announced(pair, tmp_path):
    desk, laptop = pair
    desk("agent.add", name="codex", roles=["qa"])
    assert "of: codex." in sync(desk, laptop)["notices"][0]
    desk.remember("Nothing to do with roles")
    assert not sync(desk, laptop).get("notices")
    desk("role.edit", name="qa", permissions=["*"])
    path = desk("data.export", path=str(tmp_path / "all.jsonl"))["path"]
    assert "may do" in laptop("data.import", path=path, dry_run=True)["notices"][0]
    assert "of: codex." in laptop("data.import", path=path)["notices"][0]


def test_everything_is_not_sent_to_a_projects_own_repository_by_mistake(user, tmp_path):
    folder = make_repository(tmp_path / "shop")
    git(folder, "remote", "add", "origin", "git@example.invalid:ann/shop.git")
    user.at(folder).remember("Use pnpm")
    for address in ("https://example.invalid/ann/shop", str(folder)):
        with pytest.raises(InvalidInput, match="code of shop"):
            user("sync.add", remote=address)
    assert user("sync.add", remote="https://example.invalid/ann/shop", projects=["shop"])["projects"] == ["shop"]
    assert user("sync.add", remote=str(folder), force=True)["projects"] is None


def test_an_account_without_a_name_can_sync(tmp_path, remote, monkeypatch):
    def nameless():
        raise OSError("No username set in the environment")

    monkeypatch.setattr("getpass.getuser", nameless)
    desk = device(tmp_path / "desk", remote)
    sync(desk)
    assert [person["name"] for person in desk("person.list")["people"]] == [Path.home().name]
