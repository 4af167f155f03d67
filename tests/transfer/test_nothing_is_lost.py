"""Two devices save, edit, forget, sync and restore in a seeded random order. No text goes that no person erased."""

import json
import random
import re

import pytest

from tests.support.devices import holds, query, records, sync

WEIGHTS = {
    "save": 3,
    "edit": 7,
    "sync": 7,
    "person_forgets": 2,
    "agent_forgets": 3,
    "restore_from_trash": 2,
    "empty_trash": 1,
    "settle": 1,
    "back_up": 1,
    "restore_backup": 1,
}


def texts_in(user, table, column, id=None):
    rows = query(user, f"SELECT {column} FROM {table} WHERE record_id = coalesce(?, record_id)", id)
    return set(re.findall(r"wording\d+x", json.dumps(rows)))


def within_reach(user, id=None):
    """What the person can read, or bring back, on this device: memories with their history, and the trash."""
    return texts_in(user, "revision", "content", id) | texts_in(user, "trash", "copies", id)


class Story:
    def __init__(self, seed, devices):
        self.chance, self.devices = random.Random(seed), devices
        self.written, self.erased, self.steps = set(), set(), []
        self.backups = {user: [] for user in devices}

    def step(self):
        user, action = self.chance.choice(self.devices), self.chance.choices(*zip(*WEIGHTS.items(), strict=True))[0]
        self.steps.append((self.devices.index(user), action))
        live = [id for (id,) in query(user, "SELECT id FROM memory WHERE deleted_at IS NULL ORDER BY seq LIMIT 3")]
        trashed = [id for (id,) in query(user, "SELECT record_id FROM trash ORDER BY seq")]
        among = trashed if action.endswith("trash") else live
        if action in ("edit", "person_forgets", "agent_forgets") or action.endswith("trash"):
            getattr(self, action)(user, self.chance.choice(among)) if among else self.save(user)
        else:
            getattr(self, action)(user)
        reachable = within_reach(self.devices[0]) | within_reach(self.devices[1])
        assert self.written - self.erased <= reachable, self.steps

    def text(self):
        self.written.add(text := f"wording{len(self.written)}x")
        return text

    def someone(self, user):
        return self.chance.choice([user, user.as_agent("codex")])

    def save(self, user):
        self.someone(user).remember(self.text(), project=self.chance.choice(["shop", "global"]))

    def edit(self, user, id):
        self.someone(user)("memory.edit", id=id, text=self.text())

    def sync(self, user):
        sync(user)

    def person_forgets(self, user, id):
        self.erased |= self.known_of(user, id)
        user("memory.forget", ids=[id])

    def empty_trash(self, user, id):
        self.erased |= self.known_of(user, id)
        user("trash.delete", ids=[id])

    def known_of(self, user, id):
        """Erasing a memory erases its history, also the part of it that only the other device can still read."""
        revisions = {revision for (revision,) in query(user, "SELECT id FROM revision WHERE record_id = ?", id)}
        found = within_reach(user, id)
        for other in self.devices:
            rows = query(other, "SELECT id, content FROM revision WHERE record_id = ?", id)
            for (copies,) in query(other, "SELECT copies FROM trash WHERE record_id = ? AND cause != 'conflict'", id):
                rows += [(row["id"], row["content"]) for row in json.loads(copies)[0]["revisions"]]
            found |= set(re.findall(r"wording\d+x", json.dumps([row for row in rows if row[0] in revisions])))
        return found

    def agent_forgets(self, user, id):
        user.as_agent("codex")("memory.forget", ids=[id])

    def restore_from_trash(self, user, id):
        user("memory.restore", ids=[id])

    def settle(self, user):
        for conflict in user("sync.conflicts")["conflicts"]:
            choices = ["both", *(version["revision"] for version in conflict["versions"])]
            user("sync.resolve", id=conflict["id"], keep=self.chance.choice(choices))

    def back_up(self, user):
        self.backups[user].append(user("backup.now")["name"])

    def restore_backup(self, user):
        if self.backups[user]:
            self.backups[user].append(user("backup.restore", name=self.chance.choice(self.backups[user]))["previous"])
        else:
            self.back_up(user)


@pytest.mark.parametrize("seed", range(4))
def test_no_text_is_lost_that_no_person_chose_to_erase(pair, seed):
    story = Story(seed, pair)
    for _ in range(80):
        story.step()
    sync(*pair, *pair, *pair)
    assert story.written - story.erased <= within_reach(pair[0]) | within_reach(pair[1])
    assert records(pair[0]) == records(pair[1])
    assert story.erased and story.written - story.erased


@pytest.mark.parametrize("seed", range(2))
def test_without_restores_what_a_person_erased_is_gone_from_both_devices(pair, seed, monkeypatch):
    for action in ("restore_backup", "restore_from_trash", "back_up", "settle", "agent_forgets", "empty_trash"):
        monkeypatch.setitem(WEIGHTS, action, 0)
    story = Story(seed, pair)
    for _ in range(60):
        story.step()
    sync(*pair, *pair)
    assert story.erased
    assert not [text for text in story.erased for user in pair if holds(user, text)]
