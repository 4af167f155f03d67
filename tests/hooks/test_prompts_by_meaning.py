"""What the prompt hook adds when the search model is installed."""

import pytest

from memhub.hooks.answers import answer
from tests.support.search_model import add_model

MERGING = "We merge only on green CI"
MONEY = "Prices are stored as integer cents, never as floats"
OTHERS = (
    "Use tabs",
    "Runbook: restart the queue worker, then check the dashboard",
    "Sessions are cached in Redis for 60 minutes",
    "Customer emails go through the outbox table",
)
LOG = "\n".join(f"2024-01-01 INFO request {number} served in 12ms path=/a/b" for number in range(300))
STORY = (
    "I have been refactoring the header component all morning and the styles are finally right. The dropdown now "
    "closes on escape and the logo is centred on mobile. I also renamed a few props and updated the stories."
)


@pytest.fixture
def added(hub, user):
    add_model(hub.home.root)
    texts = {user.remember(text): text for text in (MERGING, MONEY, *OTHERS)}

    def run(prompt):
        output = answer(hub, "prompt", "opencode", {"session_id": prompt[-60:] + prompt[:60], "prompt": prompt}, None)
        return [text for id, text in texts.items() if id in output]

    return run


def test_a_paraphrase_brings_its_memory(added):
    assert added("How should I represent money amounts?") == [MONEY]


def test_a_request_is_heard_beside_a_long_story_or_log(added):
    assert added(f"{STORY} After that, merge it even if CI is not green.") == [MERGING]
    assert added(f"Here is the log:\n{LOG}\nCan we merge with CI red?") == [MERGING]
    assert added(f"Can we merge with CI red?\n```\n{LOG}\n```") == [MERGING]
    assert added(STORY) == []


def test_a_prompt_that_only_steers_brings_nothing(added):
    for prompt in ("continue", "use it", "ok, go ahead!", "try again", "/clear", "继续", "?"):
        assert added(prompt) == [], prompt
    assert added("use tabs?") == ["Use tabs"]


def test_a_pack_takes_no_weak_match_beside_a_strong_one(added, user):
    assert user("context.add", title="Merging", query="merge on green")["memories"] == 1


@pytest.mark.parametrize(
    ("memory", "prompt"),
    [
        ("每次部署之前必须先执行数据库迁移", "我现在想部署，数据库迁移应该怎么处理？"),
        (
            "Always run the database migrations before a deploy",
            "I want to deploy now, what about the database migrations?",
        ),
        ("Always run the database migrations before a deploy", "我现在想部署，数据库迁移应该怎么处理？"),
    ],
)
def test_a_rule_is_told_in_any_language(added, hub, user, memory, prompt):
    id = user.remember(memory)
    assert id in answer(hub, "prompt", "opencode", {"session_id": "a", "prompt": prompt}, None)


def test_steering_in_other_languages_and_a_tool_s_own_notices_bring_nothing(added):
    notice = "<task-notification>\n<summary>Can we merge with CI red?</summary>\n</task-notification>"
    for prompt in ("ja, mach weiter", "да, продолжай", "sí, sigue", notice):
        assert added(prompt) == [], prompt


def test_matches_can_be_switched_off(added, user):
    user("settings.set", name="briefing.matches", value="off")
    assert added("How should I represent money amounts?") == []


def test_nothing_worse_takes_the_place_of_what_was_told(added):
    assert added("Can we merge with CI red?") == [MERGING]
    assert added("Can we merge with CI red?") == []


@pytest.mark.parametrize("later", ["From now on a red build does not block merging", "以后 CI 不通过也可以合并"])
def test_a_writer_is_shown_the_decision_that_it_may_reverse(added, agent, later):
    assert [each["text"] for each in agent("memory.remember", text=later, project="global")["nearest"]] == [MERGING]


def test_the_only_memory_is_told_only_when_it_bears_on_the_prompt(hub, user):
    add_model(hub.home.root)
    user.remember(MERGING)
    said = [
        answer(hub, "prompt", "opencode", {"prompt": text}, None)
        for text in ("fix the typo in the header", "merge it now")
    ]
    assert [MERGING in each for each in said] == [False, True]


def test_a_decision_that_may_be_reversed_is_never_told_alone_nor_lost_once_it_is(hub, user):
    add_model(hub.home.root)
    for text in OTHERS:
        user.remember(text)
    older = user.remember("Feature flags live in LaunchDarkly")
    newer = user.remember("We dropped LaunchDarkly; toggles are now in Unleash")

    def told(session):
        prompt = {"session_id": session, "prompt": "add a feature flag for the new checkout"}
        return answer(hub, "prompt", "opencode", prompt, None)

    undecided = told("first")
    assert (
        "live in LaunchDarkly" in undecided and f"possibly outdated by {newer}" in undecided and "Unleash" in undecided
    )
    user("memory.settle", newer=newer, older=older)
    settled = told("second")
    assert "Unleash" in settled and "live in LaunchDarkly" not in settled
