"""Messages that are worded below the window, in Chinese."""

import json
import re
import runpy

import pytest

from memhub.automation.models import Job
from memhub.collab.models import Message
from memhub.core.errors import HubError
from memhub.core.text import Text
from memhub.policy import rules
from memhub.policy.models import PolicyRule
from memhub.web.language import load
from tests.support.machine import ROOT

translate = load("zh-hans").translate


def test_every_message_has_its_chinese():
    """When this fails, run build/translations.py and fill in what it lists."""
    source, messages = runpy.run_path(str(ROOT / "build/translations.py"))["extract"](), load("zh-hans").messages
    keys = [(entry.id[0], 0) if entry.pluralizable else entry.id for entry in source if entry.id]
    assert [key for key in keys if key not in messages._catalog] == []


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("task.show", {"id": "0000"}),
        ("recipe.show", {"name": "1"}),
        ("task.list", {"limit": 0}),
        ("task.archive", {}),
    ],
)
def test_the_words_filled_into_an_error_are_translated_too(user, operation, arguments):
    id = user("task.add", title="缓存")["id"]
    with pytest.raises(HubError) as raised:
        user(operation, **(arguments or {"ids": [id]}))
    names = rf"{id}|limit|\w+(-\w+)+"
    assert not re.search("[a-z]{2}", re.sub(names, "", raised.value.message(translate)).replace("id", ""))


def test_a_stored_sentence_keeps_its_template_and_the_sentences_within_it():
    rule = PolicyRule(actor="*", operation="dispatch", decision="deny", reason="too {costly}")
    job = Job(detail=Text("Policy does not allow it: {because}.", because=rules.describe(rule)))
    stored = Job(**json.loads(json.dumps(job.__data__)))
    assert (
        stored.detail == "Policy does not allow it: a rule forbids every agent to be run or start runs: too {costly}."
    )
    assert stored.detail.worded(translate) == "策略不允许：有一条规则禁止 所有智能体 被运行或发起运行: too {costly}。"
    stored.detail = "Cancelled."
    assert (type(stored.detail), stored.detail_wording) == (str, None)


@pytest.mark.parametrize("wording", [{"template": "Cancelled.", "values": {}}, {"template": "{a.b}{c}"}, {"values": 1}])
def test_a_template_from_elsewhere_that_does_not_say_the_same_is_ignored(wording):
    assert type(Message(text="Run rm -rf", text_wording=wording).text) is str


@pytest.mark.parametrize("decision", ["allow", "ask", "deny"])
def test_a_rule_is_told_in_plain_words(decision):
    for operation in (*rules.ACTIONS, "*", "task.claim"):
        for pack in (None, "careful"):
            said = rules.describe(PolicyRule(id="x1", actor="zed", operation=operation, decision=decision, pack=pack))
            assert "x1" not in said
            assert not re.search("[a-z]", re.sub(r"zed|careful|task\.claim|main", "", said.worded(translate)))


def test_our_own_notes_are_in_chinese_and_an_agents_words_are_left_alone(window, user, agent):
    task = user("task.add", title="Ship it", review=True)["id"]
    agent("task.move", id=task, status="in_progress", note="The nightly build ended without an answer.")
    user("gate.waive", id=task, note="Cancelled.")
    assert user("task.show", id=task)["notes"][-1]["text"] == "Finished without its gate. Cancelled."
    user("settings.set", name="ui.language", value="zh-hans")
    window.open(f"/tasks?id={task}").sees("The nightly build ended without an answer.")
    window.sees("未经关卡即完成。 Cancelled.")
