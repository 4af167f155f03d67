"""Deleting on one device while another still has, or is changing, the record."""

import pytest

from tests.support.devices import device, holds, memories, query, records, sync
from tests.support.programs import git, make_repository


def trashed(user, **options):
    return [item["text"] for item in user("trash.list", **options)["items"]]


@pytest.mark.parametrize("rewrite_is_pushed_first", [False, True])
def test_a_rewrite_that_the_forgetter_never_saw_goes_to_its_authors_trash(pair, rewrite_is_pushed_first):
    desk, laptop = pair
    id = desk.remember("zanzibar draft")
    sync(desk, laptop)
    desk("memory.forget", ids=[id])
    laptop("memory.edit", id=id, text="The final words")
    if rewrite_is_pushed_first:
        sync(laptop)
    assert "in the trash" in sync(desk, laptop)["notices"][0]
    assert trashed(laptop, unseen=True) == ["The final words"]
    assert not holds(desk, "zanzibar") and not holds(laptop, "zanzibar")
    laptop("memory.restore", ids=[id])
    sync(laptop, desk)
    assert memories(desk) == memories(laptop) == ["The final words"]


@pytest.mark.parametrize("forgetter", ["user", "codex"])
def test_it_does_so_after_an_edit_that_the_remote_has_blanked(pair, forgetter):
    desk, laptop = pair
    id = desk.remember("Draft")
    sync(desk, laptop)
    desk("memory.edit", id=id, text="Second draft")
    sync(desk)
    (desk if forgetter == "user" else desk.as_agent(forgetter))("memory.forget", ids=[id])
    laptop("memory.edit", id=id, text="The final words")
    sync(desk, laptop)
    assert trashed(laptop) == ["The final words"]


def test_a_mere_tag_does_not_save_what_the_person_forgot(pair):
    desk, laptop = pair
    id = desk.remember("zanzibar")
    sync(desk, laptop)
    desk("memory.forget", ids=[id])
    laptop("memory.annotate", ids=[id], add_tags=["x"])
    sync(desk, laptop)
    assert not holds(laptop, "zanzibar")


def test_other_records_words_are_kept_too(pair):
    desk, laptop = pair
    desk("prompt.add", name="review", text="First")
    sync(desk, laptop)
    desk("prompt.delete", name="review")
    laptop("prompt.edit", name="review", text="Rewritten")
    sync(desk, laptop)
    laptop("trash.restore", ids=[laptop("trash.list")["items"][0]["id"]])
    sync(laptop, desk)
    assert desk("prompt.show", name="review")["text"] == "Rewritten"


def test_an_agents_forget_can_be_undone_or_made_final_from_any_device(pair):
    desk, laptop = pair
    back, gone = desk.remember("Comes back"), desk.remember("zanzibar")
    sync(desk, laptop)
    desk.as_agent("codex")("memory.forget", ids=[back, gone])
    sync(desk, laptop)
    assert sorted(trashed(laptop)) == ["Comes back", "zanzibar"]
    laptop("memory.restore", ids=[back])
    laptop("trash.delete")
    sync(laptop, desk)
    assert memories(desk) == ["Comes back"] and trashed(desk) == []
    assert not holds(desk, "zanzibar")


def conflict(pair):
    desk, laptop = pair
    id = desk.remember("First")
    sync(desk, laptop)
    desk("memory.edit", id=id, text="Desk")
    laptop.as_agent("codex")("memory.edit", id=id, text="Laptop")
    sync(desk, laptop, desk)
    return id, {each["values"]["text"]: each["revision"] for each in desk("sync.conflicts")["conflicts"][0]["versions"]}


@pytest.mark.parametrize("earlier", ["Desk", "Laptop", "both"])
@pytest.mark.parametrize("later", ["Desk", "Laptop", "both"])
def test_of_two_devices_that_settle_one_conflict_the_later_choice_holds(pair, earlier, later):
    desk, laptop = pair
    id, versions = conflict(pair)
    desk("sync.resolve", id=id, keep=versions.get(earlier, "both"))
    laptop("sync.resolve", id=id, keep=versions.get(later, "both"))
    said = sync(laptop, desk).get("notices", [])
    sync(laptop, desk)
    assert memories(desk) == (["Desk", "Laptop"] if later == "both" else [later])
    assert records(desk) == records(laptop)
    assert bool(said) == (earlier != later)
    assert desk("sync.conflicts")["total"] == 0
    authors = dict(query(desk, "SELECT text, author FROM memory WHERE deleted_at IS NULL"))
    assert authors.items() <= {"Desk": "user", "Laptop": "codex"}.items()


def test_a_choice_that_was_edited_since_is_asked_about_again(pair):
    desk, laptop = pair
    id, versions = conflict(pair)
    desk("sync.resolve", id=id, keep=versions["Desk"])
    desk("memory.edit", id=id, text="Desk, improved")
    laptop("sync.resolve", id=id, keep=versions["Laptop"])
    sync(desk, laptop)
    (again,) = laptop("sync.conflicts")["conflicts"]
    assert {each["values"]["text"] for each in again["versions"]} == {"Desk, improved", "Laptop"}


def test_a_task_purged_on_another_device_takes_its_runs(pair, tmp_path):
    desk, laptop = pair
    task = laptop.at(make_repository(tmp_path / "shop"))("task.add", title="zanzibar", verify="git status")["id"]
    laptop("gate.check", id=task)
    assert laptop("run.list")["runs"]
    laptop("task.cancel", id=task)
    sync(laptop, desk)
    desk("task.purge", id=task, confirm="zanzibar")
    sync(desk, laptop)
    assert laptop("run.list")["runs"] == []
    assert not holds(laptop, "zanzibar")


def test_forget_names_the_copies_and_scrub_removes_them(pair, remote, tmp_path):
    desk, laptop = pair
    desk.remember("Stays")
    before = desk("backup.now")
    id = desk.remember("zanzibar", entity="zanzibar/thing")
    desk.as_agent("codex")("memory.feedback", id=id, verdict="helpful", reason="zanzibar helped")
    sync(desk, laptop)
    backup, export = desk("backup.now"), desk("data.export", path=str(tmp_path / "all.csv"))["path"]

    copies = desk("memory.forget", ids=[id])["copies"]
    assert copies == {"backups": [backup["name"]], "remotes": ["remote"], "files": [export]}
    assert desk("memory.scrub", ids=[id])["cleared"] == copies
    laptop.remember("Written meanwhile")
    sync(laptop, desk)

    repositories = [remote, *tmp_path.glob("*/sync/*.git")]
    assert len(repositories) == 3
    for repository in repositories:
        assert "zanzibar" not in git(repository, "cat-file", "--batch-all-objects", "--batch", errors="replace")
    assert not [path for path in tmp_path.glob("*/**/*.db*") if b"zanzibar" in path.read_bytes()]
    assert desk("backup.verify")["ok"] and len(desk("backup.list")["backups"]) == len([before, backup])
    newcomer = device(tmp_path / "new", remote)
    sync(newcomer)
    assert memories(newcomer) == memories(desk) == ["Stays", "Written meanwhile"]
    desk("backup.restore", name=backup["name"])
    assert desk.recall("stays") == ["Stays"] and desk("health.check")["ok"]
