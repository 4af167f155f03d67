"""One search through memories, tasks, messages and workflows."""

from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memhub.collab.models import Status
from memhub.store.database import sql

GROUPS = ("memories", "tasks", "messages", "workflows")


def fill(user, text, **where):
    user.remember(text, **where)
    user("task.add", title=text, **where)
    user("message.send", text=text, to="all", **where)
    user("workflow.start", goal=text, recipe="docs-cleanup", executor="codex", isolate=False, **where)


def found(user, text, **options):
    result = user("hub.search", query=text, **options)
    return [group for group in GROUPS if result[group]]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Round the tax per invoice line", "INVOICE tax"),
        ("税率缓存放在Redis里", "缓存"),
        ("Проверить Налоги [срочно]", "налоги [СРОЧНО]"),
        ("Keep 100% of cache_key in C:\\tmp", "100% cache_key c:\\tmp"),
    ],
)
def test_every_kind_is_found_by_its_words(user, text, query):
    fill(user, text)
    fill(user, "Something else")
    result = user("hub.search", query=query)
    for group in ("memories", "messages", "workflows"):
        assert [match["text"] for match in result[group]] == [text]
    assert text in [match["text"] for match in result["tasks"]]


def test_any_text_is_a_query_and_no_sign_is_a_wildcard(user):
    user("message.send", text="plain", to="all")
    assert not any(found(user, query) for query in ("%", "_", "p_ain", "pl*é", "\\", "\0plan", "", "x " * 5000))

    @given(st.text())
    def ask(text):
        assert user("hub.search", query=text).keys() >= set(GROUPS)

    ask()


def test_finished_and_archived_work_is_found_and_a_long_text_is_shown_at_the_match(user):
    old, new = (user("task.add", title=f"Mend the {what} cart")["id"] for what in ("old", "new"))
    user("task.done", id=old)
    user("task.archive", ids=[old])
    user("task.done", id=new)
    user("message.send", text="filler " * 100 + "the cart is mended", to="all")
    result = user("hub.search", query="cart")
    assert [(task["id"], task["archived"]) for task in result["tasks"]] == [(new, False), (old, True)]
    assert result["messages"][0]["text"].startswith("…") and "the cart" in result["messages"][0]["text"]


def test_it_keeps_to_the_project_and_to_policy(user, agent):
    fill(user, "Tax rules", project="shop")
    user("project.add", name="blog")
    assert found(user, "tax", project="blog") == []
    assert found(user, "tax", project="blog", all_projects=True) == list(GROUPS)
    user("policy.add", decision="deny", operation="read-memory")
    assert found(agent, "tax") == ["tasks", "messages", "workflows"]


def test_the_command_prints_each_group(user, cli):
    fill(user, "Tax rules")
    printed = cli("search", "tax").stdout
    assert all(group.upper() in printed for group in GROUPS)


def test_weak_matches_do_not_pad_a_strong_one(user):
    strong, weak = "Round the tax per invoice line", "Each invoice has a number"
    user.remember(weak)
    assert [match["text"] for match in user("hub.search", query="round invoice tax")["memories"]] == [weak]
    user.remember(strong)
    assert user.recall("round invoice tax") == [strong, weak]
    assert [match["text"] for match in user("hub.search", query="round invoice tax")["memories"]] == [strong]


def test_a_weak_memory_is_marked_and_gives_way_to_any_other_match(user, cli):
    user.remember("Print the invoice")
    assert [match["weak"] for match in user("hub.search", query="round invoice tax")["memories"]] == [True]
    assert "user, weak" in cli("search", "round invoice tax").stdout
    user("message.archive", id=user("message.send", text="Round the tax per invoice", to="all")["id"])
    assert found(user, "round invoice tax") == ["messages"]
    assert "user, archived" in cli("search", "round invoice tax").stdout


@pytest.mark.parametrize("status", get_args(Status))
def test_tasks_of_every_status_are_searched(user, status):
    id = user("task.add", title="Mend the cart")["id"]
    sql("UPDATE task SET status = ?", status)
    assert [(task["id"], task["status"]) for task in user("hub.search", query="cart")["tasks"]] == [(id, status)]


def test_a_tasks_words_may_be_spread_over_its_id_title_and_details(user):
    id = user("task.add", title="Mend the cart", details="Налоги are rounded twice")["id"]
    assert found(user, f"CART налоги {id[:6]}") == ["tasks"]
    assert found(user, "cart refunds") == []
