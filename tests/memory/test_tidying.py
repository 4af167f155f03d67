"""Likely reversals, and Tidy up."""

import pytest

from memhub.core.errors import Conflict, Refused
from memhub.memory.replacing import RESEMBLES
from memhub.search import classifier, model
from memhub.store.database import sql
from tests.support.search_model import add_model

NPM, PNPM = "Install packages with npm in this repository", "Install packages with pnpm in this repository"
SQUASH, REBASE = "Pull requests are squashed into one commit", "From now on we rebase PRs and keep every commit"
PROGRESS, ONE_OFF = "Finished the header refactor, all tests pass now", "Don't run the tests yet"
LONG = "Exports go through the queue. " + "The worker reads them in batches of fifty and retries each twice. " * 14


@pytest.fixture
def shop(agent, tmp_path):
    (tmp_path / "shop").mkdir()
    return agent.at(tmp_path / "shop")


@pytest.fixture
def with_model(hub):
    add_model(hub.home.root)


def pairs(user):
    return [(pair["newer"]["text"], pair["older"]["text"]) for pair in user("memory.similar")["pairs"]]


def proposed(user):
    return {each["memory"]["text"]: each for each in user("tidy.list")["proposals"]}


def test_one_shared_word_is_no_near_copy(user):
    user.remember("The tests are in tests/")
    assert user("memory.remember", text="test")["similar"] == []


def test_a_pair_has_its_difference_marked(user):
    user.remember(NPM), user.remember(PNPM)
    (pair,) = user("memory.similar")["pairs"]
    assert [(span["change"], span["text"]) for span in pair["spans"] if span["change"] != "same"] == [
        ("removed", "npm"),
        ("added", "pnpm"),
    ]


def test_keeping_the_newer_keeps_the_older_s_tier_and_pin_until_it_is_undone(user):
    older, newer = user.remember(NPM, kind="constraint", pinned=True), user.remember(PNPM)

    def states():
        return [[user("memory.show", id=id)[name] for name in ("state", "tier", "pinned")] for id in (older, newer)]

    before = states()
    settled = user("memory.settle", newer=newer, older=older)
    assert states()[1] == ["active", "core", True]
    user("memory.undo", changes=settled["undo"])
    assert states() == before and pairs(user) == [(PNPM, NPM)]
    with pytest.raises(Conflict):
        user("memory.undo", changes=settled["undo"])


@pytest.mark.parametrize("way", ["save", "move", "merge", "file"])
def test_a_reversal_in_other_words_waits_on_home(user, agent, with_model, way):
    user.remember(SQUASH, project="shop"), user.remember("Prices are in cents", project="shop")
    if way == "file":
        user("project.file", name="shop", ids=[agent.remember(REBASE)])
    else:
        id = user.remember(REBASE, project="shop" if way == "save" else "blog")
    if way == "move":
        user("memory.edit", id=id, move_to="shop")
    elif way == "merge":
        user("project.merge", name="blog", into="shop")
    assert pairs(user) == [(REBASE, SQUASH)]


@pytest.mark.parametrize("is_opening", [True, False])
def test_only_a_word_of_change_in_the_opening_is_a_sign_of_a_reversal(user, with_model, is_opening):
    sentences = [
        "A pull request needs one approval from an owner of the code that it touches, and a green build.",
        "Reviewers answer within a working day, and the author keeps the branch up to date with main.",
        "Comment on a colleague's commit instead of pushing to it.",
    ]
    user.remember(SQUASH), user.remember("Prices are in cents")
    saved = user("memory.remember", text=" ".join(reversed(sentences) if is_opening else sentences))
    assert [each["text"] for each in saved["nearest"]] == [SQUASH]
    assert len(pairs(user)) == is_opening


def test_the_newer_of_a_pair_goes_first_only_if_it_fits_the_question_too(user, with_model):
    for text in ("Prices are in cents", "Logs are kept for a week", "Sessions live in Redis"):
        user.remember(text)
    older, newer = user.remember("Invoices are emailed as PDF files"), user.remember("We now email a weekly digest")
    user("memory.link", source=newer, relation=RESEMBLES, target=older)
    first = user("memory.recall", query="发票是什么格式？")["results"][0]
    assert (first["id"], first["newer"]) == (older, newer)


def test_a_pair_that_was_kept_is_not_asked_about_again(user, with_model):
    older, newer = user.remember(SQUASH), user.remember(REBASE)
    user("memory.settle", newer=newer, older=older, keep="both")
    user("memory.edit", id=newer, move_to="shop")
    assert pairs(user) == []


def test_the_classifier_was_trained_on_the_present_model(hub, user, with_model):
    user("model.status")
    assert classifier._trained()["model"] == model.chosen_identity(hub.home)


def test_proposals_are_accepted_in_bulk_and_undone(user, shop, with_model):
    for text in (NPM, PNPM, PROGRESS, ONE_OFF, LONG, "Prices are stored as integer cents"):
        shop.remember(text)
    user("model.index")
    found = proposed(user)
    assert {text[:30]: (each["action"], each["cause"]) for text, each in found.items()} == {
        NPM[:30]: ("merge", "repeat"),
        PROGRESS[:30]: ("retire", "progress"),
        ONE_OFF: ("retire", "one-off"),
        LONG[:30]: ("shorten", "long"),
    }
    before, ids = sorted(user.recall("", limit=10)), [each["id"] for each in found.values()]
    with pytest.raises(Refused):
        shop("tidy.accept", ids=ids)

    done = user("tidy.accept", ids=ids)

    assert sorted(map(len, user.recall("", limit=10))) == [34, len(PNPM), len(found[LONG.strip()]["text"])]
    assert proposed(user) == {}
    user("memory.undo", changes=done["undo"])
    assert sorted(user.recall("", limit=10)) == before


def test_what_was_declined_is_not_proposed_again(user, shop, with_model):
    for text in (NPM, PNPM, PROGRESS, LONG):
        shop.remember(text)
    user("model.index")
    user("tidy.decline", ids=[each["id"] for each in proposed(user).values()])
    assert proposed(user) == {} and len(user.recall("", limit=10)) == 4


def test_a_proposal_that_is_out_of_date_stops_them_all(user):
    user.remember(NPM), user.remember(PNPM)
    long = user.remember(LONG)
    ids = [each["id"] for each in proposed(user).values()]
    user("memory.edit", id=long, reason="Batches are cheaper")
    with pytest.raises(Conflict):
        user("tidy.accept", ids=ids)
    assert len(user.recall("", limit=10)) == 3


def test_what_no_tool_needed_in_two_months_is_proposed(user, shop):
    shop.remember("The queue drops large jobs"), shop.remember("The logo is blue")
    shop.recall("queue drops jobs")
    assert proposed(user) == {}
    sql("UPDATE memory SET updated_at = '2020'; UPDATE recall SET created_at = '2020'").fetchall()
    assert {text: each["cause"] for text, each in proposed(user).items()} == {"The logo is blue": "unused"}


def test_an_agent_s_one_off_instruction_is_briefed_for_half_a_day(user, shop, with_model):
    assert shop("memory.remember", text=ONE_OFF, kind="constraint")["seems_passing"]
    assert not shop("memory.remember", text="Never edit the generated client by hand", kind="constraint")[
        "seems_passing"
    ]
    assert ONE_OFF in shop("briefing.show")["text"]
    sql("UPDATE memory SET created_at = '2020-01-01T00:00:00.000Z'")
    told = shop("briefing.show")["text"]
    assert ONE_OFF not in told and "generated client" in told


def test_the_mcp_prompt_lists_the_proposals(user, mcp):
    older, _ = user.remember(NPM), user.remember(PNPM)
    (message,) = mcp().request("prompts/get", {"name": "tidy-up"})["result"]["messages"]
    assert f"[{older}] {NPM}" in message["content"]["text"] and PNPM in message["content"]["text"]
