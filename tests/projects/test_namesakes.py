"""A path, a name or a folder above is no evidence that two projects are one. A remote and a first commit are."""

import shutil
from pathlib import Path

import pytest

from memhub.system.files import delete_tree
from tests.support.devices import device, memories, records, sync
from tests.support.folders import write
from tests.support.programs import git, make_repository

SHOP, API = "https://github.com/acme/shop", "git@github.com:employer/api.git"


@pytest.fixture
def hobby(tmp_path):
    return write(tmp_path / "hobby" / "api" / "notes.txt", "").parent


@pytest.mark.parametrize("successor", ["clone", "clone into the emptied folder", "new repository", "plain folder"])
def test_what_takes_a_deleted_folders_place_is_apart(user, hobby, clone, seen, asked, successor):
    user.at(hobby).remember("Hobby")
    if "emptied" in successor:
        (hobby / "notes.txt").unlink()
    else:
        delete_tree(hobby)
    if "clone" in successor:
        clone("hobby/api", API)
    else:
        hobby.mkdir()
    if successor == "new repository":
        make_repository(hobby)

    assert seen(user, hobby) == []
    assert "same project as api" in user.at(hobby)("memory.remember", text="Work")["notices"][0]
    assert (seen(user, hobby), asked(user)) == (["Work"], [("api", "api")])
    assert sorted(len(project["folders"]) for project in user("project.list")["projects"]) == [0, 1]


def test_a_repository_that_is_cloned_again_is_the_same(user, clone, seen):
    user.at(clone("shop", SHOP)).remember("Use pnpm")
    delete_tree(Path(user("project.show", name="shop")["folders"][0]))
    assert seen(user, clone("shop", SHOP)) == ["Use pnpm"]


@pytest.mark.parametrize("make", [lambda folder: None, make_repository])
def test_a_renamed_folder_keeps_its_project_and_its_old_path_does_not(user, hobby, seen, make):
    make(hobby)
    user.at(hobby).remember("Hobby")
    renamed = hobby.rename(hobby.with_name("garden"))
    hobby.mkdir()
    user.at(hobby).remember("Another")
    (renamed / "src").mkdir()
    assert (seen(user, renamed / "src"), seen(user, hobby)) == (["Hobby"], ["Another"])
    assert user.at(renamed)("project.show")["folders"] == [str(renamed)]


@pytest.mark.parametrize("syncs_between", [True, False])
@pytest.mark.parametrize("by_name", [True, False])
def test_a_hobby_on_one_device_is_not_the_employers_on_another(pair, hobby, clone, seen, asked, by_name, syncs_between):
    home, work = pair
    home.remember("Hobby", project="api") if by_name else home.at(hobby).remember("Hobby")
    if syncs_between:
        sync(home, work)
    api = clone("work/api", API)
    work.at(api).remember("Employer's")
    sync(*pair, *pair)
    assert (seen(home, hobby), seen(work, api)) == (["Hobby"], ["Employer's"])
    assert asked(home) == asked(work) == [("api", "api")]


def test_plain_folders_on_two_devices_are_one_after_a_yes(pair, hobby, tmp_path, seen, asked, answer):
    other = shutil.copytree(hobby, tmp_path / "elsewhere" / "api")
    pair[0].at(hobby).remember("First")
    pair[1].at(other).remember("Second")
    sync(*pair, *pair)
    assert seen(pair[0], hobby) == ["First"]
    answer(pair[0], True)
    sync(*pair, *pair)
    assert (seen(pair[1], other), asked(pair[1])) == (["First", "Second"], [])
    assert records(pair[0]) == records(pair[1])


def test_a_team_neither_gets_nor_is_blocked_by_a_private_namesake(tmp_path, remote, hobby, clone, seen):
    api = clone("work/api", API)
    ours, theirs = (device(tmp_path / name, remote, projects=[str(api)]) for name in ("ours", "theirs"))
    ours.at(hobby).remember("Hobby")
    theirs.at(api).remember("Employer's")
    sync(theirs, ours, theirs)
    assert (seen(ours, hobby), seen(ours, api), memories(theirs)) == (["Hobby"], ["Employer's"], ["Employer's"])
    assert ours("sync.status")["remotes"][0]["skipped"] == []


@pytest.mark.parametrize("is_newcomer_first", [True, False])
def test_joining_a_team_by_name_gives_the_teams_project(tmp_path, remote, clone, seen, is_newcomer_first):
    api = clone("work/api", API)
    theirs = device(tmp_path / "theirs", remote, projects=[str(api)])
    theirs.at(api).remember("Employer's")
    newcomer = device(tmp_path / "newcomer", remote, projects=["api"])
    newcomer.remember("Newcomer's", project="api")
    sync(*[newcomer, theirs][:: 1 if is_newcomer_first else -1], newcomer, theirs)
    assert seen(theirs, api) == seen(newcomer, clone("mine/api", API)) == ["Employer's", "Newcomer's"]


def test_a_teammates_namesake_is_let_in_and_kept_apart(tmp_path, remote, hobby, clone, seen, asked):
    api = clone("work/api", API)
    ours, theirs = (device(tmp_path / n, remote, projects=[str(f)]) for n, f in (("ours", hobby), ("theirs", api)))
    for text in ("First", "Second"):
        theirs.at(api).remember(text)
        sync(theirs, ours)
    assert (seen(ours, hobby), memories(ours), asked(ours)) == ([], ["First", "Second"], [("api", "api")])


@pytest.mark.parametrize(
    ("parent", "files"),
    [
        ("code", ["todo.txt", "blog/a.md", "thesis/a.md"]),
        ("stuff", ["blog/a.md", "thesis/a.md"]),
        ("stuff", ["todo.txt", "blog/package.json", "thesis/a.md"]),
    ],
)
def test_a_save_in_a_folder_of_projects_does_not_join_them(user, tmp_path, seen, parent, files):
    for name in files:
        write(tmp_path / parent / name, "")
    for folder in (parent, f"{parent}/blog"):
        user.at(tmp_path / folder).remember(f"About {folder}")
    assert seen(user, tmp_path / parent / "thesis") == []
    assert seen(user, tmp_path / parent / "blog") == [f"About {parent}/blog"]


def test_a_plain_project_keeps_its_own_subfolders(user, hobby, seen):
    user.at(hobby).remember("Hobby")
    assert seen(user, write(hobby / "handlers" / "deep" / "a.py", "").parent) == ["Hobby"]


@pytest.mark.parametrize("is_alias_first", [True, False])
@pytest.mark.parametrize(
    "alias",
    [
        "git@github-work:acme/shop",
        "work:acme/shop.git",
        "ssh://git@github-work/acme/shop.git",
        "git@github.com-work:Acme/Shop.git",
        "git@work.github.com:acme/shop",
        "git@github.work:acme/shop",
        "ssh://git@ssh.github.com:443/acme/shop.git",
    ],
)
def test_an_ssh_alias_is_its_host(user, clone, seen, asked, alias, is_alias_first):
    first, second = (clone(name, url) for name, url in [("a", alias), ("b", SHOP)][:: 1 if is_alias_first else -1])
    user.at(first).remember("First")
    assert seen(user, second) == ["First"]
    user.at(second).remember("Second")
    assert (seen(user, first), asked(user)) == (["First", "Second"], [])


@pytest.mark.parametrize("for_team", [True, False])
def test_an_ssh_alias_is_its_host_across_devices(tmp_path, remote, clone, seen, for_team):
    folders = [clone("a", "git@github-work:acme/shop"), clone("b", SHOP)]
    pair = [device(tmp_path / f"{f.name}-hub", remote, projects=[str(f)] if for_team else None) for f in folders]
    for user, folder in zip(pair, folders, strict=True):
        user.at(folder).remember(f"From {folder.name}")
    sync(*pair, *pair)
    assert seen(pair[0], folders[0]) == seen(pair[1], folders[1]) == ["From a", "From b"]


def test_another_host_or_another_history_is_no_alias(user, clone, tmp_path, seen):
    user.at(clone("shop", SHOP)).remember("Use pnpm")
    assert seen(user, clone("mirror", "git@gitlab.com:acme/shop")) == []
    assert seen(user, make_repository(tmp_path / "other", remote="git@work:acme/shop")) == []


def test_switching_to_an_alias_parts_nothing(user, clone, seen):
    first, second = clone("a", SHOP), clone("b", SHOP)
    user.at(first).remember("First")
    user.at(second).remember("Second")
    git(first, "remote", "set-url", "origin", "git@github-work:acme/shop")
    assert seen(user, first) == seen(user, second) == ["First", "Second"]
