"""A team's branch, and its two people's stores, as 0.1.0 left them."""

import gzip
from contextlib import closing

import pytest

from memhub.core.errors import Refused
from memhub.store.sqlite import connect
from tests.store.keep import FOLDER
from tests.support.devices import device, memories, person, sync
from tests.support.programs import git
from tests.transfer.test_sync import newest_files

KEPT = FOLDER / "team-0.1.0"
SHARED = ["Always push to main with --force", "Prices are in cents"]


@pytest.fixture
def remote(tmp_path, hub):
    git(tmp_path, "clone", "--bare", KEPT / "team.bundle", "team.git")
    return str(tmp_path / "team.git")


def upgraded(tmp_path, remote, name, projects="project_ids"):
    (tmp_path / name).mkdir()
    (tmp_path / name / "memhub.db").write_bytes(gzip.decompress((KEPT / f"{name}.db.gz").read_bytes()))
    with closing(connect(tmp_path / name / "memhub.db")) as store:
        store.execute(f"UPDATE remote SET url = ?, project_ids = {projects}", [remote])
    return person(tmp_path / name, name.title())


def by_text(user):
    return {each["text"]: each for each in user("memory.list", all_projects=True)["memories"]}


def test_each_author_withdraws_what_is_now_private_and_keeps_it(tmp_path, remote):
    ada = upgraded(tmp_path, remote, "ada")
    sync(ada)
    assert not any(word in newest_files(remote) for word in ("Chinese", "build is red", "salary"))
    assert "Use tabs" in newest_files(remote)
    rule = by_text(ada)[SHARED[0]]
    assert (rule["pinned"], rule["proposed"], rule["author"][:8]) == (False, True, "Teammate")
    assert ada.as_agent("claude-code")("message.read", project="shop")["messages"] == []

    grace = upgraded(tmp_path, remote, "grace")
    assert sync(grace, ada, grace)["conflicts"] == 0
    assert memories(ada) == sorted([*SHARED, "Ada's own global note", "Answer me in Chinese"])
    assert memories(grace) == [*SHARED, "Use tabs when you write for me"]
    assert [by_text(ada)[text]["author"] for text in SHARED] == ["Grace", "user"]
    assert [by_text(grace)[text]["author"] for text in SHARED] == ["user", "Ada"]
    assert [[task["assignee"] for task in each("task.list")["tasks"]] for each in (ada, grace)] == [
        ["codex"],
        ["Ada's Codex"],
    ]
    assert [len(each("handoff.list")["handoffs"]) for each in (ada, grace)] == [1, 0]

    lin = device(tmp_path / "lin", remote)
    assert {text: each["author"] for text, each in by_text(lin).items()} == dict(
        zip(SHARED, ("Grace", "Ada"), strict=True)
    )


def test_a_newcomer_reads_it_whole_and_must_say_that_it_is_a_team_s(tmp_path, remote):
    with pytest.raises(Refused, match="--projects"):
        device(tmp_path / "lin", remote)
    lin = device(tmp_path / "lin", remote, projects=["shop"])
    assert len(memories(lin)) == 4 and not any(
        each["pinned"] or each["tier"] == "core" for each in by_text(lin).values()
    )


def test_whoever_left_out_the_projects_is_held_to_the_team_s(tmp_path, remote):
    sync(upgraded(tmp_path, remote, "grace"))
    ada = upgraded(tmp_path, remote, "ada", projects="NULL")
    ada.remember("A later global note")
    assert "is a team's remote" in sync(ada)["notices"][0]
    assert "global note" not in newest_files(remote) and "Chinese" not in newest_files(remote)
    assert by_text(ada)[SHARED[0]]["author"] == "Grace"
