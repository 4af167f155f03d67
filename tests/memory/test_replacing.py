"""What a change of mind carries over, and taking an edit back."""

import pytest

from memhub.agent_text import memory_entry
from memhub.core.errors import Conflict, NotFound


def waiting_pairs(user):
    return [(pair["newer"]["id"], pair["older"]["id"]) for pair in user("memory.similar")["pairs"]]


def test_an_undecided_older_version_stays_in_doubt_when_its_rival_is_replaced(user):
    tuesday = user.remember("Deploys go out on Tuesdays via GitHub Actions")
    thursday = user.remember("Deploys go out on Thursdays via GitHub Actions")
    friday = user("memory.remember", text="We deploy each Friday", replaces=[thursday])
    assert [older["id"] for older in friday["similar"]] == [tuesday]
    assert waiting_pairs(user) == [(friday["id"], tuesday)]
    assert f"possibly outdated by {friday['id']}" in user("briefing.show")["text"]


class TestEditingOneOfAPair:
    TEXT = "We deploy the API with Docker on {}"

    @pytest.fixture
    def pair(self, user):
        older, newer = (user.remember(self.TEXT.format(day), project="blog") for day in ("Mondays", "Fridays"))
        return newer, older

    @pytest.mark.parametrize("which", [0, 1])
    @pytest.mark.parametrize("change", [{"text": "Lunch is at noon"}, {"move_to": "infra"}])
    def test_setting_them_apart_ends_the_pair_until_it_is_undone(self, user, pair, which, change):
        edited = user("memory.edit", id=pair[which], **change)
        assert waiting_pairs(user) == []
        user("memory.revert", id=pair[which], to=edited["previous"])
        assert waiting_pairs(user) == [pair]

    @pytest.mark.parametrize("change", [{"text": TEXT.format("Sundays")}, {"move_to": "global"}, {"tags": ["ops"]}])
    def test_a_small_change_leaves_it_waiting(self, user, pair, change):
        user("memory.edit", id=pair[0], **change)
        assert waiting_pairs(user) == [pair]

    def test_a_decision_to_keep_both_is_not_asked_for_again(self, user, pair):
        user("memory.settle", newer=pair[0], older=pair[1], keep="both")
        user("memory.edit", id=pair[0], text=self.TEXT.format("Sundays"))
        assert waiting_pairs(user) == []

    def test_one_handed_on_outlasts_a_small_edit_only(self, user, pair):
        newest = user.remember("Releases leave each Sunday night", project="blog", replaces=[pair[0]])
        user("memory.edit", id=newest, text="Releases leave each Sunday evening")
        assert waiting_pairs(user) == [(newest, pair[1])]
        user("memory.edit", id=newest, text="Lunch is at noon")
        assert waiting_pairs(user) == []


def test_the_terminal_says_how_many_doubts_it_left_out(user, cli):
    for day in ("Mondays", "Tuesdays", "Fridays", "Sundays"):
        user("memory.feedback", id=user.remember(f"We deploy the API with Docker on {day}"), verdict="outdated")
    assert "And 2 more." in cli("memory", "similar", "--limit", "1").stdout
    assert "And 3 more." in cli("memory", "stale", "--limit", "1").stdout
    assert "more." not in cli("memory", "stale").stdout


def test_replacing_both_of_a_pair_leaves_nothing_to_decide(user):
    ids = [user.remember(f"Deploys go out on {day} via GitHub Actions") for day in ("Tuesdays", "Thursdays")]
    assert user("memory.remember", text="We deploy each Friday", replaces=ids)["similar"] == []
    assert waiting_pairs(user) == []


def test_a_changed_rule_is_still_a_rule(agent):
    old = agent.remember("Use npm", kind="constraint")
    new = agent("memory.remember", text="Use pnpm", replaces=[old])
    assert (new["kind"], new["tier"]) == ("constraint", "core")


def test_the_id_of_a_replaced_memory_leads_to_its_successor(agent):
    old = agent.remember("Use npm")
    new = agent.remember("Use pnpm", replaces=[old])
    (hit,) = agent("memory.recall", query=old)["results"]
    assert f"replaced by {new}" in memory_entry(hit, length=100)


def test_the_writer_is_told_when_other_projects_lose_a_global_memory(agent):
    old = agent.remember("Indent with tabs", project="global")
    (notice,) = agent("memory.remember", text="Indent with spaces", project="shop", replaces=[old])["notices"]
    assert notice.startswith(f"{old} applied to every project")


def test_revert_takes_back_every_field_of_an_edit(user):
    id = user.remember("Use npm", reason="Habit", tags=["js"], project="shop", expires="30d")
    before = user("memory.show", id=id)
    edited = user("memory.edit", id=id, text="Use pnpm", reason="", kind="constraint", move_to="global", expires="")
    user("memory.revert", id=id, to=edited["previous"], revision=edited["revision"])
    after = user("memory.show", id=id)
    assert {name for name in before if before[name] != after[name]} <= {"revision", "updated_at"}
    assert user.recall("npm", project="shop") == ["Use npm"]
    assert user("memory.edit", id=id, text="Use npm")["previous"] is None


def test_revert_refuses_a_later_edit_and_an_unknown_revision(user):
    id = user.remember("One")
    mine = user("memory.edit", id=id, text="Two")
    user("memory.edit", id=id, text="Three")
    with pytest.raises(Conflict):
        user("memory.revert", id=id, to=mine["previous"], revision=mine["revision"])
    with pytest.raises(NotFound):
        user("memory.revert", id=id, to="nothing")
    assert user("memory.show", id=id)["text"] == "Three"


def test_forgetting_the_middle_of_a_line_of_replacements_closes_the_gap(user):
    first = user.remember("Use npm")
    second = user.remember("Use yarn", replaces=[first])
    third = user.remember("Use pnpm", replaces=[second])
    user("memory.forget", ids=[second])
    shown = user("memory.show", id=first)
    assert (shown["state"], [link["id"] for link in shown["links"]]) == ("superseded", [third])


def test_undoing_a_restore_puts_it_back_under_its_successor(user):
    old = user.remember("Use npm")
    new = user.remember("Use pnpm", replaces=[old])
    user("memory.undo", changes=user("memory.restore", ids=[old])["undo"])
    shown = user("memory.show", id=old)
    assert (shown["state"], [link["id"] for link in shown["links"]]) == ("superseded", [new])


def test_a_move_that_one_memory_cannot_make_moves_none(user):
    id = user.remember("Use npm", project="shop")
    with pytest.raises(NotFound):
        user("memory.move", ids=[id, "zzzzzzzzzz"], move_to="blog")
    assert user("memory.show", id=id)["project"] == "shop"


def test_a_listing_by_time_marks_the_older_of_two_that_disagree(user):
    user.remember("We deploy from the main branch on Tuesdays")
    newer = user.remember("We deploy from the main branch on Thursdays")
    assert [hit["newer"] for hit in user("memory.recall", query="what did we decide today?")["results"]] == [
        None,
        newer,
    ]
