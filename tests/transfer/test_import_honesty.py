import json

import pytest

from memhub.core.errors import Unavailable
from memhub.store.database import sql
from memhub.transfer.imports.load import Loader
from tests.support.devices import memories

RULES = """\
## Never do these
- Push to main
### Data
- Drop tables
## Notes
- Use pnpm

**Don't**

- use tabs
## 禁止
- 删除日志
"""


def test_a_heading_that_forbids_stays_with_its_rules(user, take):
    take("CLAUDE.md", RULES)
    assert set(memories(user)) == {
        "Never do these › Data: Drop tables",
        "Never do these: Push to main",
        "Notes › Don't: use tabs",
        "Notes: Use pnpm",
        "禁止: 删除日志",
    }


def test_an_edit_in_the_source_that_is_not_taken_is_named(user, take, tmp_path):
    id = user.remember("Use npm")
    user("data.export", path=str(tmp_path / "all.csv"))
    exported = (tmp_path / "all.csv").read_bytes()
    user("memory.edit", id=id, text="Use pnpm")
    assert not take("old.csv", exported).get("notices")
    assert id in take("edited.csv", exported.replace(b"Use npm", b"Use yarn"))["notices"][0]
    assert memories(user) == ["Use pnpm"]


def test_a_disk_that_fills_midway_says_what_was_kept(user, take, monkeypatch):
    take_batch = Loader._take

    def fill_up(self, batch, receiver):
        if receiver and len(batch) < 1000:
            sql("PRAGMA max_page_count = 1")
        take_batch(self, batch, receiver)

    monkeypatch.setattr(Loader, "_take", fill_up)
    with pytest.raises(Unavailable, match="after 1000 records, which were kept"):
        take("many.csv", "text\n" + "".join(f"Fact {n}\n" for n in range(1900)))
    assert len(memories(user)) == 1000
    assert not any("Nothing has changed" in check["detail"] for check in user("health.check")["checks"])


def test_imported_memberships_hold_but_neither_widen_nor_lock_out(user, tmp_path):
    user("agent.add", name="gemini", roles=["qa"])
    member = {"from": {"type": "agent", "id": "codex"}, "to": {"type": "team", "id": "web"}, "relation": "member-of"}
    files = {
        "memories/ledger": [],
        "roles/roles": [{"id": "tester", "permissions": ["run-tests"]}],
        "teams/teams": [{"id": "web"}],
        "agents/agents": [{"id": name, "roles": ["tester"]} for name in ("codex", "gemini")],
        "relations/events": [member],
    }
    for name, rows in files.items():
        path = tmp_path / "theirs" / f"{name}.jsonl"
        path.parent.mkdir(parents=True)
        path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    notices = user("data.import", path=str(tmp_path / "theirs"))["notices"]
    codex = user("agent.show", name="codex")
    assert (codex["roles"], codex["teams"]) == (["tester"], ["web"])
    assert user.as_agent("codex").remember("Still allowed")
    assert user("role.show", name="tester")["permissions"] == ["*"]
    assert user("agent.show", name="gemini")["roles"] == ["qa"]
    assert "given no more" in notices[0] and "of: codex." in notices[1]
