"""The few tables that name code by text, each held to the code itself."""

from pathlib import Path
from pkgutil import resolve_name, walk_packages
from typing import get_type_hints

import memhub
from memhub.core.operation import REGISTRY
from memhub.domains import DOMAINS, MODEL_OPERATIONS, public_operations
from memhub.events import RECEIVERS
from memhub.store.database import sql
from memhub.transfer.record_types import RECORD_TYPES


def test_each_receiver_takes_its_event():
    for event, receivers in RECEIVERS.items():
        assert [get_type_hints(resolve_name(name))["event"] for name in receivers] == [event] * len(receivers)


def test_every_module_with_operations_is_listed_under_their_domain():
    for module in walk_packages(memhub.__path__, "memhub."):
        source = Path(module.module_finder.find_spec(module.name).origin).read_text(encoding="utf-8")
        if '\n@operation("' in source:
            resolve_name(module.name)
    for name, declared in REGISTRY.items():
        assert declared.function.__module__.removeprefix("memhub.") in DOMAINS[name.partition(".")[0]][1], name
    assert REGISTRY.keys() >= MODEL_OPERATIONS | public_operations().keys()


def test_every_table_with_revisions_and_tombstones_travels(user):
    user("hub.status")
    tables = sql(
        "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' "
        "AND c.name IN ('revision', 'origin', 'deleted_at') GROUP BY t.name HAVING count(*) = 3"
    )
    assert {name for (name,) in tables} == RECORD_TYPES.keys()


def test_copies_are_cleared_after_a_process_that_died_between_forgetting_and_clearing(user, hub, monkeypatch):
    id = user("memory.remember", text="The vault code is blue", project="global", pinned=True)["id"]
    user("briefing.refresh")
    snapshot = hub.home.root / "MEMORY.md"
    with monkeypatch.context() as dying:
        dying.setattr("memhub.hub._announce_erased", lambda call: None)
        user("memory.forget", ids=[id])
    assert "vault" in snapshot.read_text(encoding="utf-8")
    user("task.add", title="Any later write")
    assert "vault" not in snapshot.read_text(encoding="utf-8")


def test_a_merged_project_leaves_the_snapshots(user, hub):
    for name in ("first", "second"):
        user("memory.remember", text=f"A rule, number {len(name)}", project=name)
    user("briefing.refresh")
    assert "first" in (hub.home.root / "INDEX.md").read_text(encoding="utf-8")
    user("project.merge", name="first", into="second")
    assert "first" not in (hub.home.root / "INDEX.md").read_text(encoding="utf-8")
