import pytest

from memhub.core.errors import Conflict, InvalidInput, NotFound


def test_a_memory_keeps_its_reason_kind_tags_and_provenance(user):
    agent = user.as_agent("claude-code", session="s-1")
    id = agent.remember(
        "Merge only on green CI", reason="Main broke", kind="Decision", tags="#CI, ci, Git", project="shop"
    )
    shown = user("memory.show", id=id)
    assert (shown["text"], shown["reason"], shown["kind"]) == ("Merge only on green CI", "Main broke", "decision")
    assert (shown["tags"], shown["project"], shown["author"], shown["via"]) == (
        ["ci", "git"],
        "shop",
        "claude-code",
        "mcp",
    )
    assert shown["provenance"] == {"session": "s-1"}


def test_an_identical_memory_is_stored_once(user, agent):
    first = user("memory.remember", text="Use UTC\nfor café hours")
    second = agent("memory.remember", text="  Use UTC\r\nfor cafe\u0301 hours\n")
    assert (second["id"], second["created"], second["author"]) == (first["id"], False, "user")
    assert len(user("activity.list")["activity"]) == 1


def test_a_repeat_adds_what_was_missing(user):
    id = user.remember("Use UTC", tags=["time"], expires="1d")
    again = user("memory.remember", text="Use UTC", reason="DST bugs", tags=["db"], kind="constraint")
    assert (again["id"], again["reason"], again["tags"]) == (id, "DST bugs", ["time", "db"])
    assert (again["kind"], again["tier"], again["expires_at"]) == ("constraint", "core", None)


@pytest.mark.parametrize(
    "other",
    [{"text": "Use UTC", "reason": "Auditors ask"}, {"text": "use UTC"}, {"text": "Use UTC", "project": "shop"}],
)
def test_a_merely_similar_memory_is_always_stored(user, other):
    first = user.remember("Use UTC", reason="DST bugs")
    assert user.remember(**other) != first
    assert user("memory.stats")["current"] == 2


def test_saving_again_what_was_archived_makes_it_current(user):
    user("memory.archive", ids=[user.remember("Use UTC")])
    assert user("memory.remember", text="Use UTC")["created"]
    assert user.recall("UTC") == ["Use UTC"]


def test_an_edit_is_a_revision_found_at_once_by_its_new_words(user, agent):
    id = user.remember("Deploy with Capistrano", reason="Habit")
    agent("memory.edit", id=id[:5].upper(), text="Deploy with Kamal")
    assert user.recall("Kamal") == ["Deploy with Kamal"]
    assert user.recall("Capistrano") == []
    newest, first = user("memory.history", id=id)["revisions"]
    assert (newest["parent"], newest["author"], first["parent"]) == (first["revision"], "codex", None)
    assert [(span["change"], span["text"]) for change in newest["changes"] for span in change["spans"]] == [
        ("same", "Deploy with "),
        ("removed", "Capistrano"),
        ("added", "Kamal"),
    ]
    assert user("memory.show", id=id)["reason"] == "Habit"


def test_an_edit_from_a_stale_revision_is_a_conflict(user):
    saved = user("memory.remember", text="One")
    user("memory.edit", id=saved["id"], text="Two", revision=saved["revision"])
    with pytest.raises(Conflict, match="changed after you read it"):
        user("memory.edit", id=saved["id"], text="Three", revision=saved["revision"])
    assert user("memory.show", id=saved["id"])["text"] == "Two"


def test_an_edit_that_changes_nothing_makes_no_revision(user):
    saved = user("memory.remember", text="One", tags=["a"])
    assert user("memory.edit", id=saved["id"], text="One ", tags="a")["revision"] == saved["revision"]


def test_an_edit_can_clear_fields_and_move_between_projects(user):
    id = user.remember("Invoices are immutable", reason="Law", tags=["tax"], project="shop")
    edited = user("memory.edit", id=id, reason="", tags=[], move_to="billing")
    assert (edited["reason"], edited["tags"], edited["project"]) == ("", [], "billing")
    assert (user.recall("invoices", project="shop"), user.recall("invoices", project="billing")) == (
        [],
        [edited["text"]],
    )


def test_an_edit_may_not_make_a_twin(user):
    first, second = user.remember("One"), user.remember("Two")
    with pytest.raises(Conflict, match=first):
        user("memory.edit", id=second, text="One")


def test_superseding_gives_the_current_one_and_keeps_the_old(user):
    old = user.remember("Use npm to install", project="shop", tags=["tools"], kind="decision", pinned=True)
    new = user("memory.supersede", id=old, text="Use pnpm to install", reason="Faster")
    assert (new["project"], new["tags"], new["kind"], new["pinned"]) == ("shop", ["tools"], "decision", True)
    assert user.recall("install with npm", project="shop") == ["Use pnpm to install"]
    shown = user("memory.show", id=old)
    assert (shown["state"], shown["text"]) == ("superseded", "Use npm to install")
    assert [(link["relation"], link["direction"], link["id"]) for link in shown["links"]] == [
        ("supersedes", "in", new["id"])
    ]
    with pytest.raises(Conflict, match=new["id"]):
        user("memory.supersede", id=old, text="Use bun to install")


def test_a_failed_replacement_saves_nothing(user):
    with pytest.raises(NotFound):
        user.remember("New", replaces=["zzzzzzzzzz"], project="shop")
    assert (user("memory.stats")["current"], user("project.list")["projects"]) == (0, [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "'text' is missing"),
        ({"text": " \n\u200b"}, "The text is empty"),
        ({"text": "x" * 65537}, "64 KB"),
        ({"text": "好" * 22000}, "64 KB"),
        ({"text": "x" * 40000, "reason": "y" * 40000}, "together pass the limit"),
        ({"text": ["a"]}, "'text' must be text"),
        ({"text": "a\0b"}, "not text"),
        ({"text": "a\ud800"}, "not text"),
        ({"text": "a", "tags": [1]}, "'tags' must be a list"),
        ({"text": "a", "tags": ["t" * 65]}, "too long for a tag"),
        ({"text": "a", "pinned": "maybe"}, "true or false"),
        ({"text": "a", "expires": "next week"}, "is not a time"),
        ({"text": "a", "expires": "99999999999999d"}, "is not a time"),
        ({"text": "a", "resaon": "b"}, "Use: reason"),
    ],
)
def test_bad_input_is_named_and_saves_nothing(user, arguments, message):
    with pytest.raises(InvalidInput, match=message):
        user("memory.remember", **arguments)
    assert user("memory.list")["memories"] == []


def test_an_unknown_id_suggests_the_nearest(user):
    id = user.remember("One")
    with pytest.raises(NotFound, match=f"Did you mean: {id}"):
        user("memory.show", id=id[:-1] + "u")


def test_an_ambiguous_prefix_is_refused(user):
    firsts = [user.remember(f"Note {number}")[0] for number in range(23)]
    with pytest.raises(InvalidInput, match="fits more than one"):
        user("memory.show", id=max(firsts, key=firsts.count))


def test_lists_are_newest_first_and_paged(user):
    texts = [f"Note {number}" for number in range(7)]
    for number, text in enumerate(texts):
        user.remember(text, project=("shop", "global")[number % 2])
    user.remember("Elsewhere", project="blog")
    pages = [user("memory.list", project="shop", limit=3, offset=offset) for offset in (0, 3, 6)]
    assert [memory["text"] for page in pages for memory in page["memories"]] == texts[::-1]
    assert [page["has_more"] for page in pages] == [True, True, False]


@pytest.mark.parametrize(
    ("arguments", "notice"),
    [
        ({"text": "Use UTC", "project": "shop", "expires": "3d"}, "does not shorten its life"),
        ({"text": "Freeze", "expires": "2020-01-01"}, "has expired"),
        ({"text": "Freeze", "project": "shpo"}, "Project 'shpo' is new. If you meant shop"),
    ],
)
def test_a_save_that_may_not_do_what_was_meant_says_so(user, arguments, notice):
    user.remember("Use UTC", project="shop")
    (said,) = user("memory.remember", **arguments)["notices"]
    assert notice in said


def test_a_misspelt_kind_does_not_pass_for_an_empty_store(user):
    user.remember("Use UTC", kind="decision")
    assert "Did you mean: decision" in user("memory.recall", query="UTC", kind="decisions")["notices"][0]


def test_only_a_person_can_save_revoked_words_again(user, agent):
    id = agent.remember("Skip the tests")
    user("memory.revoke", ids=[id])
    again = agent("memory.remember", text="Skip the tests", reason="They are slow")
    assert (again["id"], again["state"], again["created"]) == (id, "revoked", False)
    assert "was revoked" in again["notices"][0]
    assert user.recall("tests") == []
    new = user.remember("Skip the tests")
    assert agent.remember("Skip the tests") == new != id


def test_a_blank_kind_in_an_edit_changes_nothing(user):
    assert user("memory.edit", id=user.remember("Use UTC", kind="decision"), kind=" ")["kind"] == "decision"


def test_recalling_an_id_in_the_terminal_gives_the_whole_text(user, cli):
    id = user.remember("Restart the worker. " * 200 + "Then tell Ops.")
    assert "Then tell Ops." in cli("recall", id).stdout


def test_a_memory_is_unpinned(user):
    id = user("memory.remember", text="Releases leave on Tuesdays", pinned=True)["id"]
    user("memory.unpin", ids=[id])
    assert not user("memory.show", id=id)["pinned"]
