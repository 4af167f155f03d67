import pytest

from memhub.core.errors import Conflict, InvalidInput, NotFound, Refused
from tests.support.programs import make_repository
from tests.support.search_model import add_model


@pytest.mark.parametrize(("verb", "state"), [("archive", "archived"), ("revoke", "revoked"), ("expire", "expired")])
def test_a_hidden_memory_leaves_recall_until_restored(user, verb, state):
    id = user.remember("Use UTC")
    assert user(f"memory.{verb}", ids=[id])["memories"][0]["state"] == state
    assert (user.recall("UTC"), user.recall("UTC", state=state)) == ([], ["Use UTC"])
    assert user("memory.stats")["states"] == {state: 1}
    user("memory.restore", ids=[id])
    assert user.recall("UTC") == ["Use UTC"]


def test_an_agent_cannot_bring_back_what_was_revoked(user, agent):
    id = user.remember("Disable TLS checks")
    user("memory.revoke", ids=[id], reason="Unsafe")
    agent("memory.archive", ids=[id])
    agent.remember("Keep TLS checks on", replaces=[id])
    with pytest.raises(Conflict, match="revoked"):
        agent("memory.restore", ids=[id])
    assert (agent.recall(id), user.recall(id)) == ([], ["Disable TLS checks"])


def test_a_bulk_change_is_all_or_nothing(user):
    id = user.remember("Use UTC")
    with pytest.raises(NotFound):
        user("memory.archive", ids=[id, "zzzzzzzzzz"])
    assert user.recall("UTC") == ["Use UTC"]


def test_annotating_and_promoting_keep_the_id_and_text(user, agent):
    id = user.remember("Retry on 502", tags=["old"])
    agent("memory.annotate", ids=[id], note="Seen again", add_tags=["nginx"], remove_tags=["old"])
    user("memory.promote", ids=[id], kind="lesson")
    shown = user("memory.show", id=id)
    assert (shown["text"], shown["tags"], shown["tier"], shown["kind"]) == ("Retry on 502", ["nginx"], "core", "lesson")
    assert [(note["author"], note["text"]) for note in shown["notes"]] == [("codex", "Seen again")]
    assert user.recall("nginx") == ["Retry on 502"]
    assert [step["action"] for step in user("memory.history", id=id)["revisions"]] == ["promoted", "annotated", "saved"]


def test_forgetting_leaves_no_trace_in_any_file(user, hub, mcp):
    add_model(hub.home.root)
    for number in range(40):
        user.remember(f"Filler number {number}")
    id = user.remember("The quokkafirst plan", reason="quokkareason", tags=["quokkatag"], entity="quokkaentity")
    user("memory.edit", id=id, text="The quokkasecond plan " + "quokkapadding " * 2000)
    user("memory.annotate", ids=[id], note="quokkanote")
    user("memory.feedback", id=id, verdict="misleading", reason="quokkafeedback")
    user("model.index")
    assert id in mcp().call("recall", query="quokkasecond")  # Another process now has the store open.

    user("memory.forget", ids=[id])

    files = [path for path in hub.home.root.rglob("*") if path.is_file() and "models" not in path.parts]
    assert [path.name for path in files if b"quokka" in path.read_bytes()] == []
    assert user("model.status")["encoded"] == 40
    assert {event["label"] for event in user("activity.list")["activity"] if event["record_id"] == id} == {None}
    with pytest.raises(NotFound, match="was deleted"):
        user("memory.show", id=id)


def test_forgetting_can_be_undone_with_what_it_returned(user, agent):
    id, other = user.remember("One", reason="Why", tags=["a"]), user.remember("Two")
    user("memory.edit", id=id, text="Uno")
    user("memory.link", source=id, relation="supports", target=other)
    undo = user("memory.forget", ids=[id], undoable=True)["undo"]
    assert user("memory.show", id=other)["links"] == []
    with pytest.raises(Refused):
        agent("memory.undo_forget", undo=undo)
    user("memory.undo_forget", undo=undo)
    shown = user("memory.show", id=id)
    assert (shown["reason"], shown["tags"], len(shown["links"]), user.recall("uno")) == ("Why", ["a"], 1, ["Uno"])
    assert "One" in [change["after"] for change in user("memory.history", id=id)["revisions"][-1]["changes"]]
    with pytest.raises(Conflict):
        user("memory.undo_forget", undo=undo)


def test_links_are_typed_and_make_a_graph(user):
    cents = user.remember("Totals are in cents", entity="shop/cart.py")
    floats = user.remember("Floats lost a penny once")
    user.remember("Unrelated")
    user("memory.link", source=floats, relation="Derived From", target=cents)
    graph = user("memory.graph", around="shop/cart.py")
    labels = {node["id"]: node["label"] for node in graph["nodes"]}
    assert {(labels[edge["source"]], edge["relation"], labels[edge["target"]]) for edge in graph["edges"]} == {
        ("Totals are in cents", "about", "shop/cart.py"),
        ("Floats lost a penny once", "derived_from", "Totals are in cents"),
    }
    assert {node["label"] for node in user("memory.graph")["nodes"]} == set(labels.values())
    assert user.recall("", linked_to=cents) == ["Floats lost a penny once"]
    assert [(e["name"], e["memories"]) for e in user("memory.entities")["entities"]] == [("shop/cart.py", 1)]
    assert user("memory.unlink", source=floats, relation="derived-from", target=cents)["links"] == []
    with pytest.raises(InvalidInput, match="itself"):
        user("memory.link", source=cents, relation="supports", target=cents)


def test_feedback_moves_a_memory_within_bounds(user):
    exact = user.remember("Rotate the signing certificate yearly")
    one, two = user.remember("Staging certificate lives in Vault"), user.remember("Preview certificate needs an owner")
    assert [hit["id"] for hit in user("memory.recall", query="certificate")["results"]].index(two) == 0
    for number in range(30):
        voter = user.as_agent(f"agent-{number}")
        voter("memory.feedback", id=one, verdict="helpful")
        voter("memory.feedback", id=exact, verdict="misleading", reason="No")
    assert user("memory.recall", query="certificate")["results"][0]["id"] == one
    assert user("memory.recall", query="rotate signing certificate")["results"][0]["id"] == exact


def test_one_author_has_one_verdict(user, agent):
    id = user.remember("Use UTC")
    for verdict in ("helpful", "helpful", "outdated"):
        agent("memory.feedback", id=id, verdict=verdict, reason="We moved")
    assert [item["verdict"] for item in user("memory.show", id=id)["feedback"]] == ["outdated"]
    assert user("memory.stale")["memories"][0]["stale"] == ["codex reported it as outdated: We moved"]
    user("memory.confirm", id=id)
    assert user("memory.stale")["total"] == 0


class TestSimilarMemories:
    @pytest.fixture
    def pair(self, user):
        older = user.remember("The API rate limit is 100 a minute.")
        saved = user("memory.remember", text="The API rate limit is 500 a minute since the March upgrade.")
        assert [memory["id"] for memory in saved["similar"]] == [older]
        return saved["id"], older

    def test_both_are_kept_and_the_newer_ranks_first(self, user, pair):
        hits = user("memory.recall", query="API rate limit")["results"]
        assert [(hit["id"], hit["newer"]) for hit in hits] == [(pair[0], None), (pair[1], pair[0])]
        assert [(found["newer"]["id"], found["older"]["id"]) for found in user("memory.similar")["pairs"]] == [pair]

    def test_a_word_that_only_the_older_has_finds_the_older(self, user, pair):
        assert user("memory.recall", query="rate limit 100")["results"][0]["id"] == pair[1]

    @pytest.mark.parametrize(("keep", "left"), [("newer", [0]), ("older", [1]), ("both", [0, 1])])
    def test_one_decision_settles_the_pair(self, user, pair, keep, left):
        user("memory.settle", newer=pair[0], older=pair[1], keep=keep)
        assert [memory["id"] for memory in user("memory.list")["memories"]] == [pair[index] for index in left]
        assert user("memory.similar")["total"] == 0

    def test_restoring_undoes_the_decision(self, user, pair):
        user("memory.settle", newer=pair[0], older=pair[1])
        user("memory.restore", ids=[pair[1]])
        assert user("memory.similar")["total"] == 1

    @pytest.mark.parametrize("text", ["The API is documented with OpenAPI.", "Uploads have a limit of 25 MB."])
    def test_a_shared_word_is_no_resemblance(self, user, pair, text):
        assert user("memory.remember", text=text)["similar"] == []


class TestAnchors:
    SOURCE = "".join(f"def step_{number}(cart):\n    return cart.total * {number}\n" for number in range(40))

    @pytest.fixture
    def shop(self, tmp_path):
        return make_repository(tmp_path / "shop", {"src/cart.py": self.SOURCE})

    @pytest.fixture
    def id(self, user, shop):
        return user.at(shop / "src").remember("Totals are in cents", files=["cart.py"])

    def stale(self, user):
        return user("memory.recall", query="totals")["results"][0]["stale"]

    @pytest.mark.parametrize("change", [lambda path: path.unlink(), lambda path: path.rename(path.with_stem("bag"))])
    def test_deleting_or_moving_the_file_marks_it(self, user, shop, id, change):
        change(shop / "src/cart.py")
        assert self.stale(user) == ["src/cart.py was deleted or moved"]
        assert [memory["id"] for memory in user("memory.stale")["memories"]] == [id]

    def test_the_list_has_each_current_one_once_and_keeps_to_the_project(self, user, shop, id):
        reported, archived, both = (
            user.at(shop).remember(text, files=files)
            for text, files in (("Use npm", []), ("Carts expire", ["src/cart.py"]), ("Steps multiply", ["src/cart.py"]))
        )
        for each in (reported, archived, both):
            user("memory.feedback", id=each, verdict="outdated")
        user("memory.archive", ids=[archived])
        (shop / "src/cart.py").unlink()
        listed = user("memory.stale", limit=2)
        assert ([memory["id"] for memory in listed["memories"]], listed["total"]) == ([both, reported], 3)
        user("project.add", name="blog")
        assert user("memory.stale", project="blog")["total"] == 0

    def test_rewriting_marks_it_until_confirmed(self, user, shop, id):
        (shop / "src/cart.py").write_text("class Cart:\n    total: Decimal\n")
        user("memory.edit", id=id, tags=["money"], files=["src/cart.py"])
        assert self.stale(user) == ["src/cart.py was rewritten"]
        assert user("memory.confirm", id=id)["files"] == ["src/cart.py"]
        assert self.stale(user) == []

    def test_growing_and_reformatting_do_not(self, user, shop, id):
        changed = self.SOURCE.replace("    ", "\t").replace("step_3(", "third(") + "print('more')\n" * 300
        (shop / "src/cart.py").write_bytes(changed.replace("\n", "\r\n").encode())
        assert self.stale(user) == []

    def test_a_project_that_is_not_on_this_disk_is_not_judged(self, user, shop, id):
        shop.rename(shop.with_name("elsewhere"))
        assert self.stale(user) == []

    def test_a_file_outside_the_project_is_reported_and_the_memory_saved(self, user, shop, tmp_path):
        (tmp_path / "outside.txt").write_text("private")
        saved = user.at(shop)("memory.remember", text="A note", files=["../outside.txt", "nope.py"])
        assert (saved["created"], saved["files"]) == (True, [])
        assert "../outside.txt, nope.py" in saved["notices"][0]
