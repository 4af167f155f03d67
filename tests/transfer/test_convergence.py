"""Three devices edit, forget and sync in a random order through a real bare repository."""

import json
import random

import pytest

from tests.support.devices import device, holds, query, records, sync


class Story:
    def __init__(self, seed, devices):
        self.chance, self.devices, self.count = random.Random(seed), devices, 0
        # Each text ever written with its memory's id, and the texts that an edit knowingly replaced.
        self.written, self.replaced, self.forgotten = {}, set(), set()

    def step(self):
        user = self.chance.choice(self.devices)
        live = query(user, "SELECT id, text FROM memory WHERE deleted_at IS NULL ORDER BY seq")
        weights = {"add": 3, "edit": 8, "tag": 2, "forget": 1, "sync": 4, "resolve": 1}
        action = self.chance.choices(list(weights), list(weights.values()))[0] if live else "start"
        id, before = self.chance.choice(live[:4]) if live else (None, None)
        self.count += 1
        text = f"wording{self.count}x"
        if action in ("start", "sync"):
            sync(user)
        if action in ("start", "add"):
            self.written[text] = user.remember(text, project=self.chance.choice(["shop", "kite", "global"]))
        elif action == "edit":
            self.written[text] = user("memory.edit", id=id, text=text)["id"]
            self.replaced.add(before)
        elif action == "tag":
            user("memory.annotate", ids=[id], add_tags=[f"t{self.count}"])
        elif action == "forget":
            self.forgotten.add(user("memory.forget", ids=[id])["forgotten"][0])
        elif action == "resolve":
            self.resolve(user)

    def resolve(self, user):
        for conflict in user("sync.conflicts")["conflicts"]:
            kept = self.chance.choice(conflict["versions"])
            user("sync.resolve", id=conflict["id"], keep=kept["revision"])
            self.replaced |= {each["values"]["text"] for each in conflict["versions"] if each is not kept}

    def settle(self):
        for _ in range(4):
            order = self.chance.sample(self.devices, 3)
            if not sum(count for user in order for count in _counts(sync(user))):
                return
        pytest.fail("The devices never ran out of things to send")


def _counts(result):
    return result["remotes"][0]["sent"], result["remotes"][0]["received"]


def on_offer(user):
    """What the memories say, and every version that waits for a choice."""
    versions = [each for conflict in user("sync.conflicts")["conflicts"] for each in conflict["versions"]]
    return {text for (text,) in query(user, "SELECT text FROM memory")} | {each["values"]["text"] for each in versions}


@pytest.mark.parametrize("seed", range(3))
def test_three_devices_converge_and_lose_no_edit(tmp_path, remote, seed):
    story = Story(seed, [device(tmp_path / name, remote) for name in "abc"])
    for _ in range(70):
        story.step()
    story.settle()
    newcomer = device(tmp_path / "newcomer", remote)
    assert sync(newcomer)["remotes"][0]["sent"] == 0

    for user in story.devices:
        user("trash.delete")  # It has the rewrites that a forget overtook.
    story.settle()
    sync(newcomer)
    first = records(story.devices[0])
    names = [
        content["name"] for (kind, _), content in first.items() if kind == "project" and not content["merged_into"]
    ]
    assert len(names) == len(set(names))
    for user in (*story.devices, newcomer):
        assert records(user) == first
        history = {
            json.loads(content).get("text") for (content,) in query(user, "SELECT content FROM revision") if content
        }
        offered = on_offer(user)
        for text, id in story.written.items():
            if id in story.forgotten:
                assert not holds(user, text)
            else:
                assert text in (history if text in story.replaced else offered)

    story.resolve(story.devices[0])
    story.settle()
    assert [user("sync.conflicts")["total"] for user in story.devices] == [0, 0, 0]
    assert records(story.devices[1]) == records(story.devices[2]) == records(story.devices[0])
