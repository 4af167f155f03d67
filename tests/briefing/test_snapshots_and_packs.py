import pytest

from memhub.briefing import snapshots
from memhub.core.errors import InvalidInput
from tests.support.programs import wait_until

SECRET = "The launch is codenamed Quetzalcoatl"


def files(hub):
    return {path.name: path.read_text(encoding="utf-8") for path in hub.home.root.glob("*.md")}


def test_each_file_holds_its_part_and_is_written_only_when_it_changes(user, hub):
    user.remember("Never force-push", kind="constraint")
    user.remember("The staging box is slow", project="shop")
    user("memory.revoke", ids=[user.remember("Disable the firewall", pinned=True)])

    assert user("briefing.refresh")["written"] == ["MEMORY.md", "BOOTSTRAP.md", "INDEX.md"]

    texts = files(hub)
    assert all("force-push" in text and "firewall" not in text for text in texts.values())
    assert sorted(name for name, text in texts.items() if "staging" in text) == ["INDEX.md", "MEMORY.md"]
    assert "## shop (1)" in texts["INDEX.md"]
    assert user("briefing.refresh")["written"] == []


def test_the_app_keeps_the_files_current(user, hub, server):
    user.remember("Never force-push")
    wait_until(lambda: "force-push" in files(hub).get("MEMORY.md", ""))


def test_forgetting_with_the_app_closed_leaves_the_text_in_no_file(user, hub, cli):
    id = user.remember(SECRET, pinned=True)
    user.remember("Never force-push", pinned=True)
    user("context.add", title="Launch")
    user("briefing.fetch")
    user("briefing.refresh")

    cli("memory", "forget", id)

    assert [p for p in hub.home.root.rglob("*") if p.is_file() and b"uetzalcoatl" in p.read_bytes()] == []
    assert ["force-push" in text for text in files(hub).values()] == [True] * 3


def test_revoking_takes_a_memory_out_of_the_files_at_once(user, hub):
    id = user.remember("Disable the firewall", pinned=True)
    user("briefing.refresh")
    user("memory.revoke", ids=[id])
    assert ["firewall" in text for text in files(hub).values()] == [False] * 3


def test_forgetting_empties_the_files_even_if_they_cannot_be_written_again(user, hub, monkeypatch):
    id = user.remember(SECRET, pinned=True)
    user("briefing.refresh")

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(snapshots, "write_atomically", full_disk)
    assert user("memory.forget", ids=[id])["notices"]
    assert files(hub) == {}


@pytest.mark.parametrize("kind", ["memory", "bootstrap", "index"])
def test_snapshot_filters_by_project_and_tag_and_writes_nothing(user, hub, kind):
    ids = [
        user.remember(f"Rule {number}", kind="constraint", project=project, tags=[tag])
        for number, (project, tag) in enumerate([("shop", "ci"), ("shop", "db"), ("blog", "ci")])
    ]

    def listed(**arguments):
        text = user("briefing.snapshot", kind=kind, **arguments)["text"]
        return [number for number, id in enumerate(ids) if id in text]

    assert (listed(), listed(project="shop"), listed(tags=["ci"])) == ([0, 1, 2], [0, 1], [0, 2])
    assert len(listed(limit=1)) == 1
    assert files(hub) == {}


def test_a_pack_is_worded_from_its_memories_as_they_are_now(user):
    edited, forgotten = (user.remember(f"The cart {what}", project="shop") for what in ("uses cents", "is doomed"))
    user.remember("The cart of another project", project="blog")
    extra = user.remember("Ask Finance first", project="shop")
    pack = user("context.add", title="Cart work", query="cart", ids=[extra], project="shop")
    assert [item["id"] for item in pack["sections"][0]["items"]] in (
        [extra, edited, forgotten],
        [extra, forgotten, edited],
    )

    user("memory.edit", id=edited, text="The cart uses pence")
    user("memory.forget", ids=[forgotten])

    shown = user("context.show", id=pack["id"][:6])
    assert (shown["memories"], "pence" in shown["text"], "doomed" in shown["text"]) == (2, True, False)
    assert [len(user("context.list", project=name)["packs"]) for name in ("shop", "blog")] == [1, 0]
    user("context.delete", id=pack["id"])
    assert user("context.list")["packs"] == []


def test_an_empty_pack_is_refused(user):
    with pytest.raises(InvalidInput, match="would be empty"):
        user("context.add", title="Nothing", query="zebra", project="shop")
    assert user("project.list")["projects"] == []
