"""Three people, one with two devices, work and sync in a random order through real bare repositories."""

import random

import pytest

from tests.support.devices import bare_repository, ever_pushed, person, sync
from tests.transfer.test_sync import newest_files

WEIGHTS = {"add": 5, "edit": 5, "hide": 3, "show": 3, "move": 1, "pin": 2, "forget": 1, "talk": 2, "task": 2, "sync": 9}


class Story:
    """Words written into something private are `secretN`; all others are `wordingN`."""

    def __init__(self, seed, devices):
        self.chance, self.devices, self.count = random.Random(seed), devices, 0
        # Only a person's own forget may take their private memory away.
        self.private, self.forgotten = {}, set()

    def step(self):
        self.count += 1
        user, action = self.chance.choice(self.devices), self.chance.choices(list(WEIGHTS), list(WEIGHTS.values()))[0]
        listed = sorted(listing(user), key=lambda memory: memory["created_at"])[:5]
        if action in ("add", "talk", "task", "sync"):
            getattr(self, action)(user)
        elif listed:
            getattr(self, action)(user, self.chance.choice(listed))

    def words(self, is_secret):
        return f"{'secret' if is_secret else 'wording'}{self.count}x"

    def add(self, user):
        options = self.chance.choice(
            [{}, {}, {"pinned": True}, {"private": True}, {"kind": "preference"}, {"project": "diary"}]
        )
        is_secret = bool(options) and "pinned" not in options
        id = user.remember(self.words(is_secret), **{"project": "shop"} | options)
        if is_secret:
            self.private[id] = user

    def edit(self, user, memory):
        # Ada's other device may be sharing it at this very moment, which would take these words along.
        is_secret = not memory["shared"] and user not in self.devices[:2]
        user("memory.edit", id=memory["id"], text=self.words(is_secret))

    def hide(self, user, memory):
        if not memory["from_teammate"]:
            user("memory.edit", id=memory["id"], private=True)

    def show(self, user, memory):
        if not memory["shared"] and not (memory["id"] in self.private and user in self.devices[:2]):
            self.private.pop(memory["id"], None)
            user("memory.edit", id=memory["id"], text=self.words(False), private=False, move_to="shop")

    def move(self, user, memory):
        if not memory["from_teammate"]:
            user("memory.edit", id=memory["id"], move_to="diary")

    def pin(self, user, memory):
        user("memory.accept", id=memory["id"]) if memory["proposed"] else user("memory.pin", ids=[memory["id"]])

    def forget(self, user, memory):
        self.forgotten.update(user("memory.forget", ids=[memory["id"]])["forgotten"])

    def talk(self, user):
        to = self.chance.choice(["codex", "all", *teammates(user)])
        user("message.send", text=self.words(to in ("codex", "all")), to=to, project="shop")

    def task(self, user):
        is_secret = self.chance.random() < 0.3
        to = "codex" if is_secret else self.chance.choice(["codex", *teammates(user)])
        id = user("task.add", title=self.words(is_secret), to=to, private=is_secret, project="shop")["id"]
        user("task.note", id=id, text=self.words(is_secret))

    def sync(self, user):
        remote = self.chance.choice([None, *(each["name"] for each in user("sync.status")["remotes"])])
        assert user("sync.now", remote=remote)["ok"]

    def settle(self):
        for _ in range(8):
            results = [sync(user) for user in self.chance.sample(self.devices, len(self.devices))]
            if any(each["sent"] or each["received"] for result in results for each in result["remotes"]):
                continue
            user = next((each for each in self.devices if each("sync.conflicts")["total"]), None)
            if user is None:
                return
            for conflict in user("sync.conflicts")["conflicts"]:
                user("sync.resolve", id=conflict["id"], keep=conflict["versions"][-1]["revision"])
        pytest.fail("The devices never ran out of things to send")


def teammates(user):
    return [each["name"] for each in user("person.list")["people"] if not each["is_me"]]


def listing(user):
    return user("memory.list", all_projects=True, limit=1000)["memories"]


def as_the_team_sees_it(user):
    me = user("person.list")["people"][0]["name"]
    names = {"user": me, "codex": f"{me}'s Codex"}
    tasks = [each for each in user("task.list", project="shop", limit=1000)["tasks"] if not each["private"]]
    return (
        {
            each["id"]: (each["text"], names.get(each["author"], each["author"]))
            for each in listing(user)
            if each["shared"]
        },
        {each["id"]: (each["title"], names.get(each["assignee"], each["assignee"])) for each in tasks},
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_team_converges_and_nothing_private_is_ever_pushed(tmp_path, remote, seed):
    folders = {"desk": "Ada", "laptop": "Ada", "grace": "Grace", "lin": "Lin"}
    desk, laptop, grace, lin = devices = [person(tmp_path / folder, name) for folder, name in folders.items()]
    own = bare_repository(tmp_path / "own.git")
    desk("sync.add", remote=remote, projects=["shop"])
    for user in (desk, laptop):
        user("sync.add", remote=own)
        sync(user)
    for user in (laptop, grace, lin):
        user("sync.add", remote=remote)
        sync(user)
    story = Story(seed, devices)
    for _ in range(90):
        story.step()
    story.settle()
    newcomer = person(tmp_path / "newcomer", "Kim")
    newcomer("sync.add", remote=remote)

    assert "secret" not in ever_pushed(remote)
    shared = as_the_team_sees_it(desk)
    assert all(shared) and [as_the_team_sees_it(user) for user in (laptop, grace, lin, newcomer)] == [shared] * 4
    whole = [
        {m["id"]: [m[name] for name in ("text", "pinned", "tier", "private", "project")] for m in listing(user)}
        for user in (desk, laptop)
    ]
    assert whole[0] == whole[1]
    for id, user in story.private.items():
        assert id in story.forgotten or not user("memory.show", id=id)["shared"]
    for memory in (each for user in devices for each in listing(user) if not each["shared"]):
        assert memory["text"] not in newest_files(remote)
