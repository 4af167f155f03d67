"""The check that a release must pass, tried on the checkout so that it cannot fall behind the program."""

from importlib import import_module
from pathlib import Path

from tests.support.machine import ROOT
from tests.support.programs import MEMHUB
from tests.support.search_model import add_model


def test_the_release_check_passes_on_this_checkout(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "build")
    smoke = import_module("smoke")
    trial = smoke.Trial(Path(MEMHUB), tmp_path / "trial")
    add_model(trial.home)

    for check in smoke.checks_of_any_install(keywords_only=False):
        check(trial)

    assert [each["text"] for each in trial.ask("list")["memories"]] == [smoke.TEXT]
