"""What scripts and tools rely on may grow, and nothing else. See "What is promised" in docs/architecture.md."""

import re
from dataclasses import replace
from importlib import import_module
from pkgutil import iter_modules

import pytest

from memhub.cli import views
from memhub.core.call import Call
from memhub.core.operation import REGISTRY, Deleted
from memhub.domains import public_operations
from tests.promises import surface
from tests.support.machine import ROOT


def test_no_promise_is_broken():
    assert surface.broken(surface.recorded(), surface.current()) == []


def renamed(call: Call, key: list[str]) -> Deleted: ...
def stricter(call: Call, name: str, *, why: str) -> Deleted: ...
def wider(call: Call, name: str = "", *, why: str = "") -> Deleted: ...


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"function": renamed}, "operation team.delete has lost name"),
        ({"function": stricter}, "command team/delete now demands --why!"),
        ({"internal": True}, "operation team.delete is gone"),
    ],
)
def test_a_break_is_noticed(monkeypatch, change, expected):
    monkeypatch.setitem(REGISTRY, "team.delete", replace(public_operations()["team.delete"], **change))
    assert expected in surface.broken(surface.recorded(), surface.current())


def test_an_addition_passes_and_a_lost_result_key_does_not(monkeypatch):
    operations = public_operations()
    for name in ("agent.delete", "agent.show"):
        monkeypatch.setitem(REGISTRY, name, replace(operations[name], function=wider))
    found = surface.broken(surface.recorded(), surface.current())
    assert "result agent.show has lost persona" in found
    assert not [fault for fault in found if re.search("agent.delete", fault)]


def test_each_verb_keeps_its_one_meaning():
    for name, operation in public_operations().items():
        verb = name.partition(".")[2]
        assert verb not in ("create", "update", "rollback", "versions", "unarchive") or name == "skill.update", name
        assert (verb == "delete") == issubclass(operation.result_type, Deleted), name


def test_views_and_templates_name_only_operations_that_exist():
    """Both find theirs by name, so a rename would otherwise leave one silently unused or failing."""
    named = {
        f"{module.name}.{name.removeprefix('show_')}"
        for module in iter_modules(views.__path__)
        for name, value in vars(import_module(f"{views.__name__}.{module.name}")).items()
        if name.startswith("show_") and value.__module__.endswith(f".{module.name}")
    }
    for template in (ROOT / "webui" / "templates").rglob("*.html"):
        named |= set(re.findall(r"""(?:\bop|undo=)\(["'](\w+\.\w+)["']""", template.read_text(encoding="utf-8")))
    assert named - set(public_operations()) == set()
