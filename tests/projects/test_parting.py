"""Checkouts that come to have different remotes part, each with what was saved from it."""

import shutil
from contextlib import closing

import pytest

from memhub.store.sqlite import connect
from memhub.system.files import delete_tree
from tests.support.devices import query, records, sync
from tests.support.programs import commit, git, make_repository


def own_address(folder):
    git(folder, "remote", "set-url", "origin", f"git@github.com:me/{folder.name}.git")


def no_origin(folder):
    git(folder, "remote", "remove", "origin")


def own_bare_repository(folder):
    git(folder, "clone", "--bare", folder, folder.with_suffix(".git"))
    git(folder, "remote", "set-url", "origin", folder.with_suffix(".git"))


def template_kept_as_upstream(folder):
    git(folder, "remote", "rename", "origin", "upstream")
    git(folder, "remote", "add", "origin", f"https://github.com/me/{folder.name}")


def fresh_history(folder):
    delete_tree(folder / ".git")
    make_repository(folder)


WAYS = [own_address, no_origin, own_bare_repository, template_kept_as_upstream, fresh_history]
SHOP, MOVED = "https://github.com/acme/shop", "https://github.com/acme-inc/store"


@pytest.mark.parametrize("origin", ["https://github.com/starters/template", None])
@pytest.mark.parametrize("become_own", WAYS)
def test_two_apps_from_one_template_part(user, clone, seen, origin, become_own):
    apps = [clone(name, origin) for name in ("bakery", "clinic")]
    for app in apps:
        user.at(app).remember(f"About {app.name}")
        user.at(app)("task.add", title=f"Finish {app.name}")
    for app in apps:
        become_own(app)

    assert seen(user, clone("later", origin)) == []
    for app in apps:
        assert seen(user, app) == [f"About {app.name}"]
        assert [task["title"] for task in user.at(app)("task.list")["tasks"]] == [f"Finish {app.name}"]
    assert [project["name"] for project in user("project.list")["projects"]] == ["bakery", "clinic"]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize("become_own", WAYS[:3])
def test_they_part_across_two_devices(pair, clone, seen, become_own, order):
    apps = [clone(name) for name in ("bakery", "clinic")]
    for user, app in zip(pair, apps, strict=True):
        user.at(app).remember(f"About {app.name}")
    sync(*pair, *pair)
    for number in order:
        become_own(apps[number])
        sync(pair[number], *pair)

    for user, app in zip(pair, apps, strict=True):
        assert seen(user, app) == user.recall("", project=app.name) == [f"About {app.name}"]
        assert seen(user, clone(f"later-than-{app.name}")) == []
    assert records(pair[0]) == records(pair[1])


def test_a_device_whose_project_was_taken_elsewhere_keeps_its_own(pair, clone, seen):
    desk, laptop = pair
    bakery, clinic = clone("bakery"), clone("clinic")
    desk.at(bakery).remember("About bakery")
    sync(desk, laptop)
    laptop.at(clinic).remember("About clinic")
    own_address(bakery)
    sync(desk, laptop, desk)
    assert (seen(desk, bakery), seen(laptop, clinic)) == (["About bakery"], ["About clinic"])


def test_real_tools_are_told_only_their_own_from_the_first_hook_on(mcp, hook, clone):
    bakery, clinic = clone("bakery"), clone("clinic")
    servers = [mcp(cwd=app) for app in (bakery, clinic)]
    servers[0].call("remember", text="The client wants pink")
    servers[1].call("remember", text="The client wants teal")
    own_address(bakery)

    told = hook(clinic)
    assert "teal" in told and "pink" not in told
    found = servers[0].call("recall", query="client wants")
    assert "pink" in found and "teal" not in found and "the same project as clinic" in found


def test_a_hook_that_cannot_part_them_yet_tells_neither(user, hook, clone):
    bakery, clinic = clone("bakery"), clone("clinic")
    user.at(bakery).remember("The client wants pink")
    user.at(clinic).remember("The client wants teal")
    own_address(bakery)
    with closing(connect(user.hub.home.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "wants" not in hook(clinic)


def test_what_belongs_together_leaves_together(user, clone, seen):
    bakery, clinic = (user.at(clone(name)) for name in ("bakery", "clinic"))
    for app in (clinic, bakery):
        app.remember("Use pnpm")
    clinic.remember("Visits are booked", entity="calendar")
    bakery("memory.supersede", id=bakery.remember("Open at six", entity="calendar"), text="Open at five")
    thread = bakery("message.send", text="Which oven?")["id"]
    user("message.send", text="The left one", reply_to=thread)
    user("policy.add", operation="memory.forget", decision="deny", project="clinic")
    clinic("briefing.pause")
    git(bakery.caller.folder, "remote", "remove", "origin")

    assert seen(user, bakery.caller.folder) == ["Open at five", "Use pnpm"]
    assert seen(user, clinic.caller.folder) == ["Use pnpm", "Visits are booked"]
    assert [[each["memories"] for each in app("memory.entities")["entities"]] for app in (bakery, clinic)] == [[1], [1]]
    assert [len(app("message.list")["messages"]) for app in (bakery, clinic)] == [2, 0]
    assert bakery("project.show")["hooks_paused"]
    assert query(user, "SELECT 1 FROM policy_rule WHERE project_id = ?", bakery("project.show")["id"])


def test_near_copies_that_part_wait_for_no_decision(user, clone):
    bakery, clinic = clone("bakery"), clone("clinic")
    user.at(bakery).remember("The brand colour of the client is pink")
    assert user.at(clinic)("memory.remember", text="The brand colour of the client is teal")["similar"]
    own_address(bakery)
    assert user.at(clinic)("memory.similar")["pairs"] == user("memory.similar")["pairs"] == []


def test_a_repository_that_moves_keeps_everything(user, clone, seen, asked):
    shop = clone("shop", SHOP)
    id = user.at(shop)("memory.remember", text="From the checkout")["project_id"]
    user.remember("From the window", project="shop")
    for arguments in (("rename", "origin", "github"), ("set-url", "github", MOVED), ("remove", "github")):
        git(shop, "remote", *arguments)
        assert seen(user, shop) == ["From the checkout", "From the window"]
    assert (user.at(shop)("project.show")["id"], asked(user)) == (id, [])


def test_renaming_origin_beside_another_remote_changes_nothing(user, clone, asked):
    shop, second = clone("shop", SHOP), clone("second", SHOP)
    git(shop, "remote", "remove", "origin")
    git(shop, "remote", "add", "upstream", "https://github.com/other/shop")
    git(shop, "remote", "add", "origin", SHOP)
    git(shop, "config", "branch.main.remote", "origin")
    for folder in (shop, second):
        user.at(folder).remember(f"From {folder.name}")
    git(shop, "remote", "rename", "origin", "mine")
    assert (len(user.at(shop).recall("from")), asked(user)) == (2, [])


@pytest.mark.parametrize("says_yes", [True, False])
def test_a_move_is_asked_about_until_the_other_device_follows_it(pair, clone, seen, asked, answer, says_yes):
    desk, laptop = pair
    here, there = clone("a/shop", SHOP), clone("b/shop", SHOP)
    desk.at(here).remember("From the desk")
    laptop.at(there).remember("From the laptop")
    sync(*pair, *pair)
    git(here, "remote", "set-url", "origin", MOVED)
    assert (seen(desk, here), asked(desk)) == (["From the desk"], [("shop", "shop")])

    if says_yes:
        answer(desk, True)
        sync(desk, laptop)
        assert len(seen(laptop, there)) == 2
    git(there, "remote", "set-url", "origin", MOVED)
    sync(*pair, *pair)
    assert seen(desk, here) == seen(laptop, there) == ["From the desk", "From the laptop"]
    assert asked(desk) == asked(laptop) == []


def test_a_first_remote_parts_nothing(pair, tmp_path, seen):
    shop = make_repository(tmp_path / "a" / "shop")
    copy = shutil.copytree(shop, tmp_path / "b" / "shop")
    for user, folder in zip(pair, (shop, copy), strict=True):
        user.at(folder).remember(f"From {folder.parent.name}")
    sync(*pair, *pair)
    git(shop, "remote", "add", "origin", SHOP)
    sync(*pair, *pair)
    assert seen(pair[0], shop) == seen(pair[1], copy) == ["From a", "From b"]
    git(copy, "remote", "add", "origin", MOVED)
    sync(pair[1], pair[0])
    assert (seen(pair[0], shop), seen(pair[1], copy)) == (["From a"], ["From b"])


def test_a_fork_is_apart_and_a_no_is_remembered_everywhere(pair, clone, seen, asked, answer):
    desk, laptop = pair
    shop, fork = clone("shop", SHOP), clone("fork", "https://github.com/me/shop")
    desk.at(shop).remember("Upstream's")
    assert "same project as shop" in desk.at(fork)("memory.recall")["notices"][0]
    assert "same project as shop" in desk.at(fork)("memory.remember", text="Mine")["notices"][0]
    assert (seen(desk, fork), asked(desk)) == (["Mine"], [("fork", "shop")])

    answer(desk, False)
    sync(desk, laptop)
    assert asked(desk) == asked(laptop) == []
    assert "notices" not in desk.at(fork)("memory.remember", text="More")


def test_a_yes_in_the_terminal_merges_for_good(cli, user, clone, seen):
    shop, fork = clone("shop", SHOP), clone("fork", "https://github.com/me/shop")
    for folder in (shop, fork):
        user.at(folder).remember(f"From {folder.name}")
    question, yes, _ = cli("project", "similar").stdout.splitlines()
    assert question.startswith("Is fork (") and "the same project as shop (" in question
    cli(*yes.split()[2:])
    git(fork, "config", "core.autocrlf", "false")
    assert seen(user, fork) == seen(user, shop) == ["From fork", "From shop"]
    assert cli("project", "similar").stdout == "No two projects look like one.\n"


def test_each_app_from_a_template_raises_one_question(user, clone, asked):
    for name in "abcd":
        user.at(clone(name, f"https://github.com/me/{name}")).remember(f"About {name}")
    assert asked(user) == [("b", "a"), ("c", "a"), ("d", "a")]


def test_copies_of_a_github_template_are_apart_without_a_question(user, tmp_path, seen, asked):
    apps = [make_repository(tmp_path / who / "app", {"a": "a"}, f"https://github.com/{who}/app") for who in "xy"]
    user.at(apps[0]).remember("First")
    user.at(apps[1]).remember("Second")
    assert (seen(user, apps[1]), asked(user)) == (["Second"], [])


def test_clones_that_were_cut_loose_before_any_save_are_apart(pair, clone, seen):
    apps = [clone(name) for name in ("bakery", "clinic", "dairy")]
    for user, app in zip((*pair, pair[0]), apps, strict=True):
        no_origin(app)
        user.at(app).remember(f"About {app.name}")
    sync(*pair, *pair)
    assert [seen(user, app) for user, app in zip((*pair, pair[0]), apps, strict=True)] == [
        [f"About {app.name}"] for app in apps
    ]


def test_a_copied_folder_is_apart_and_an_orphan_branch_is_not(user, tmp_path, seen, asked):
    shop = make_repository(tmp_path / "shop")
    user.at(shop).remember("The original")
    user.at(shutil.copytree(shop, tmp_path / "copy")).remember("The copy")
    git(shop, "checkout", "--orphan", "pages")
    commit(shop, {"index.html": ""})
    git(shop, "config", "core.autocrlf", "false")
    assert (seen(user, shop), asked(user)) == (["The original"], [("copy", "shop")])


def test_hooks_and_recall_run_no_git_in_a_known_checkout(cli, user, clone, monkeypatch, tmp_path):
    shop = clone("shop", SHOP)
    user.at(shop).remember("Use pnpm")
    user.at(clone("second", SHOP)).remember("Use Vite")
    spy = tmp_path / "spy" / "git"
    spy.parent.mkdir()
    spy.write_text(f"#!/bin/sh\necho > {tmp_path}/ran\n")
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", str(spy.parent))
    assert "pnpm" in cli("recall", "pnpm", cwd=shop).stdout
    cli("hook", "prompt", "--client", "my-tool", input=f'{{"cwd": "{shop}", "prompt": "Which pnpm do we use?"}}')
    assert not (tmp_path / "ran").exists()
