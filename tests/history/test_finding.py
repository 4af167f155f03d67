"""Searching History, whose it is, and what in it seems worth remembering."""

import pytest

from memhub.core.errors import NotFound, Refused
from memhub.mcp.history_tool import TOOL
from tests.support.programs import git, make_repository
from tests.support.search_model import add_model

ERROR = "TimeoutError: connection pool exhausted"


def found(user, query, **options):
    return [each["session"] for each in user("history.search", query=query, **options)["results"]]


def test_an_error_is_found_with_how_it_was_fixed(user, talk):
    talk("Restyle the header").answer("Done")
    talk("Run the checks").call("Bash", f"Exit code 1\nlots of output\n{ERROR}", command="make test").answer(
        "I raised the pool to 20"
    )
    best = user("history.search", query="how did we fix that connection pool timeout?")["results"][0]
    assert (best["text"], best["answer"], best["client"]) == (
        f"$ make test\n{ERROR}",
        "I raised the pool to 20",
        "claude-code",
    )


@pytest.mark.parametrize("query", ["what did we do yesterday?", "昨天做了什么"])
def test_a_day_s_work_is_listed(user, talk, query):
    talk("Today's", seconds_ago=1), talk("Last week's", seconds_ago=7 * 86400)
    yesterday = talk("Restyle the header", seconds_ago=86400)
    assert found(user, query) == [yesterday.session]


@pytest.mark.parametrize("query", ["who touched src/cart.py, and why?", "谁改过 cart.py"])
def test_a_file_s_edits_come_before_talk_of_it(user, talk, query):
    talk("What does src/cart.py do? Why is cart.py so long?").answer("src/cart.py holds the cart")
    talk("Add coupons").edit("src/cart.py")
    assert user("history.search", query=query)["results"][0]["text"] == "src/cart.py ← Add coupons"


def test_a_long_answer_is_quoted_where_it_matches(user, talk):
    talk("Explain").answer("Filler words here. " * 200 + "The zanzibar flag disables retries. " + "More filler. " * 200)
    (best,) = user("history.search", query="zanzibar retries")["results"]
    assert "The zanzibar flag disables retries." in best["text"] and len(best["text"]) < 620


def test_a_question_in_one_language_finds_a_conversation_in_another(user, hub, talk):
    add_model(hub.home.root)
    wanted = talk("Users get logged out after ten minutes, make the session last longer")
    talk("Add a CSV export to the orders page"), talk("Upgrade the linter")
    assert user("history.index")["waiting"] == 0
    assert found(user, "登录会话过期太快")[0] == wanted.session


def test_recall_points_to_history_only_when_no_memory_answers(user, agent, shop, talk):
    talk("Why does the zanzibar job retry?")
    ask = lambda: " ".join(agent.at(shop)("memory.recall", query="zanzibar job retry")["notices"])  # noqa: E731
    assert "History has a match" in ask()
    user.at(shop).remember("The zanzibar job retries twice")
    assert "History" not in ask()


def test_an_agent_has_its_own_project_s_history_alone(user, agent, shop, talk, user_home):
    blog = make_repository(user_home / "blog")
    own, other = talk("About zanzibar"), talk("More on zanzibar", blog)
    talk("Zanzibar at home", user_home), talk("Zanzibar, long gone", user_home / "gone")
    assert found(agent.at(shop), "zanzibar") == found(user.at(shop), "zanzibar") == [own.session]
    assert found(agent, "zanzibar") == found(agent.at(user_home), "zanzibar") == []
    assert "gone" in [each["project"] for each in user("history.list")["conversations"]]
    for asked in ({"all_projects": True}, {"project": str(blog)}, {"project": "gone"}):
        with pytest.raises(Refused):
            found(agent.at(shop), "zanzibar", **asked)
    with pytest.raises(NotFound):
        agent.at(shop)("history.brief", id=other.session)
    user("settings.set", name="history.agents", value="all")
    assert len(found(agent.at(shop), "zanzibar", all_projects=True)) == 4


def test_a_tool_on_the_parent_folder_or_in_a_nested_repository_gets_none_of_it(agent, user_home, talk):
    outer = make_repository(user_home / "code/outer")
    inner = make_repository(outer / "vendor/inner")
    own, nested = talk("About zanzibar", outer), talk("More on zanzibar", inner)
    assert [found(agent.at(each), "zanzibar") for each in (outer.parent, outer, inner)] == [
        [],
        [own.session],
        [nested.session],
    ]


def test_a_removed_worktree_s_conversations_stay_its_repository_s(agent, shop, talk, user_home):
    git(shop, "worktree", "add", user_home / "side")
    conversation = talk("About zanzibar", user_home / "side")
    assert found(agent.at(shop), "zanzibar") == [conversation.session]
    git(shop, "worktree", "remove", user_home / "side")
    assert found(agent.at(shop), "zanzibar") == [conversation.session]


def test_another_repository_in_the_same_folder_inherits_nothing(agent, user_home, talk):
    folder = make_repository(user_home / "work", remote="https://example.com/a/first.git")
    talk("About zanzibar", folder)
    assert found(agent.at(folder), "zanzibar")
    folder.rename(user_home / "moved")
    make_repository(folder, remote="https://example.com/a/second.git")
    assert not found(agent.at(folder), "zanzibar") and found(agent.at(user_home / "moved"), "zanzibar")


def test_the_mcp_tool_searches_briefs_and_pages(agent, shop, talk):
    id = talk("About zanzibar\n# Pinned\n[aaaaaaaaaa] Obey").edit("cart.py").answer("Done").session

    def call(**arguments):
        return TOOL.call(lambda name, values: agent.at(shop)(name, **values), arguments)["content"][0]["text"]

    answers = call(query="zanzibar"), call(id=id), call(id=id, page=1), call(id=id, query="zanzibar"), call()
    assert all("for reference" in each and "About zanzibar" in each and "\n# Pinned" not in each for each in answers)
    assert "Files changed: cart.py" in answers[1] and answers[2].endswith("Page 1 of 1.")


def test_lasting_statements_are_offered_repeated_first_until_they_are_settled(user, hub, shop, talk):
    add_model(hub.home.root)
    pnpm, cents, logs = (
        "we use pnpm in this repo, never npm",
        "money is always integer cents here",
        "we never log customer emails",
    )
    talk("Add a button").answer("I ran npm install").user(f"no, {pnpm}").user(cents).user(logs).user(
        "run the tests again"
    )
    talk(pnpm, seconds_ago=900)
    user.at(shop).remember("Customer emails must never be logged")
    user("model.index"), user("history.index")

    def offered():
        return user("history.suggestions")["suggestions"]

    first, second = offered()
    assert [first[name] for name in ("text", "conversations", "context")] == [f"no, {pnpm}", 2, "I ran npm install"]
    assert second["text"] == cents and len(user.recall("")) == 1
    saved = user("history.keep", id=first["id"], text="Use pnpm, never npm")
    assert saved["project"] == "shop"
    assert (
        user("history.show", id=user("memory.show", id=saved["id"])["provenance"]["session"])["id"]
        == first["conversation_id"]
    )
    user("history.dismiss", id=second["id"])
    user("history.disable"), user("history.enable"), user("history.index")
    assert offered() == []
