"""A project is shared and joined, in the windows of two people."""

from tests.support.devices import bare_repository, ever_pushed, memories, person, sync


def test_sharing_with_a_preview_handing_over_a_task_and_withdrawing(window, user, tmp_path):
    remote = bare_repository(tmp_path / "team.git")
    cents, gossip = (user.remember(text, project="shop") for text in ("Prices are in cents", "Lin is always late"))
    user.remember("Answer me in Chinese", kind="preference", project="shop")
    window.open("/team/people").click("Rename…")
    window.field("Name").fill("Ada")
    window.click("Save")
    window.sees("Ada", "#people")

    window.open("/settings/sync").click("Share with a team…")
    window.field("Git address").fill(remote)
    window.field("shop").check()
    window.click("See what would go")
    window.sees("Lin is always late")
    window.click("Keep private", f"#going-{gossip}")
    window.sees("2 private memories stay here")
    window.lacks("Chinese")
    assert "cents" not in ever_pushed(remote)
    window.click("Start sharing")
    window.sees("Synced", "#remotes")

    grace = person(tmp_path / "grace", "Grace")
    grace("sync.add", remote=remote)
    sync(grace, user)
    assert memories(grace) == ["Prices are in cents"]
    window.open("/team/people").sees("Grace", "#people")
    window.open("/tasks?new=1").field("Title").fill("Fix the cart")
    window.field("For").select_option("Grace")
    window.field("Project").last.select_option(label="shop")
    window.click("Save")
    window.toast("Task added")
    window.open(f"/memories?id={cents}").click("Make private")
    window.sees("Share with the team")
    sync(user, grace)
    assert memories(grace) == [] and "late" not in ever_pushed(remote)
    assert [(task["title"], task["assignee"], task["author"]) for task in grace("task.list")["tasks"]] == [
        ("Fix the cart", "user", "Ada")
    ]


def test_joining_by_the_address_and_accepting_a_rule(window, user, tmp_path):
    remote, grace = bare_repository(tmp_path / "team.git"), person(tmp_path / "grace", "Grace")
    rule = grace.remember("Merge only on green CI", pinned=True, project="shop")
    grace.as_agent("codex").remember("Tax is rounded per line", project="shop")
    grace("sync.add", remote=remote, projects=["shop"])
    sync(grace)
    user.remember("My own global note")

    window.open("/settings/sync").click("Join a team…")
    window.field("The team's git address").fill(remote)
    window.click("Join")
    window.sees("What will go to team")
    window.open().sees("Nothing has gone to team yet")
    window.click("See what would go")
    window.click("Start sharing")
    window.sees("Synced", "#remotes")
    assert "global note" not in ever_pushed(remote)

    window.open().sees("Grace proposes a rule")
    window.sees("Grace's Codex", "#team-news")
    window.click("Make it my rule too")
    window.lacks("proposes a rule")
    assert user("memory.show", id=rule)["pinned"]
    window.click("Got it", "#team-news")
    window.lacks("What the team learned")
