import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from memhub.core.errors import HubError, Refused
from memhub.domains import public_operations
from memhub.store import migrations
from memhub.store.database import sql
from memhub.store.records import Table
from memhub.store.sqlite import connect


@pytest.fixture
def add_step(monkeypatch, hub):
    """Pretend to be the next release."""

    def add(script):
        step = SimpleNamespace(apply=lambda connection: migrations.run_script(connection, script))
        monkeypatch.setitem(sys.modules, "memhub.store.migrations.next_release", step)
        monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, "next_release"])
        hub.close()

    return add


def descendants(model):
    return [found for child in model.__subclasses__() for found in (child, *descendants(child))]


def test_every_model_has_exactly_the_columns_of_its_table(user):
    public_operations()
    user("hub.status")
    for model in (model for model in descendants(Table) if not model.__subclasses__()):
        columns = {row[0] for row in sql("SELECT name FROM pragma_table_info(?)", model._meta.table_name)}
        assert columns == {field.column_name for field in model._meta.sorted_fields}, model


def test_an_upgrade_backs_up_first_and_keeps_the_data(user, hub, add_step):
    user.remember("Kept")
    add_step("CREATE TABLE extra (x);\n")
    assert user.recall("kept") == ["Kept"]
    (backup,) = hub.home.backups.glob("*.db")
    with closing(connect(backup)) as copy:
        assert migrations.version(copy) == len(migrations.STEPS) - 1
        assert copy.execute("SELECT text FROM memory").fetchall() == [("Kept",)]


def test_a_failed_upgrade_changes_nothing(user, hub, add_step, monkeypatch):
    user.remember("Kept")
    add_step("UPDATE memory SET text = 'Lost';\nTHIS IS NOT SQL;\n")
    with pytest.raises(HubError):
        user("hub.status")
    monkeypatch.setattr(migrations, "STEPS", migrations.STEPS[:-1])
    assert user.recall("kept") == ["Kept"]


def test_a_server_that_outlives_an_upgrade_refuses_to_write(user, mcp, add_step):
    old = mcp()
    old.call("remember", text="Before")
    add_step("CREATE TABLE extra (x);\n")
    user("hub.status")
    assert "newer MemHub" in old.failure("remember", text="After")
    assert "newer MemHub" in mcp().failure("recall", query="before")
    assert user.recall("") == ["Before"]


def test_another_programs_database_is_left_alone(user, hub):
    hub.home.create()
    with closing(connect(hub.home.database)) as other:
        other.execute("CREATE TABLE theirs (x)")
        with pytest.raises(Refused, match="not a MemHub store"):
            user.remember("x")
        assert other.execute("SELECT name FROM sqlite_master").fetchall() == [("theirs",)]
