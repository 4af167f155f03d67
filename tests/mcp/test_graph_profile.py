"""`--profile graph` against the real @modelcontextprotocol/server-memory, on the same calls."""

import json
import os
import random

import pytest

from tests.support import npm_packages
from tests.support.programs import make_repository

NAMES = ["Ada", "ada", "shop/cart.py", "缓存 层", "Acme, Inc.", "O'Neil 🎉", "100%_"]
FACTS = ["Likes tea", "likes TEA", "部署前清空缓存", 'Says "no"', "Line one\nline two", "a, b", "Élan", "[1]"]
KINDS = ["person", "File", "组件"]
VERBS = ["works_at", "Depends On", "supersedes"]


@pytest.fixture
def ours(mcp):
    return mcp("codex", "--profile", "graph")


@pytest.fixture
def theirs(mcp, tmp_path):
    environment = os.environ | {"MEMORY_FILE_PATH": str(tmp_path / "memory.jsonl")}
    return mcp(command=npm_packages.command(npm_packages.SERVER_MEMORY), env=environment)


def entity(name, *observations, kind="person"):
    return {"name": name, "entityType": kind, "observations": list(observations)}


def random_call(chance):
    """No list repeats an item: that server would store it twice, and we store it once."""

    def some(items, most=3):
        return chance.sample(items, chance.randint(0, most))

    def relations():
        triples = [{"from": a, "to": b, "relationType": verb} for a in NAMES[:4] for b in NAMES[2:] for verb in VERBS]
        return {"relations": some(triples, 12)}

    makers = {
        "create_entities": lambda: {
            "entities": [entity(n, *some(FACTS), kind=chance.choice(KINDS)) for n in some(NAMES)]
        },
        "create_relations": relations,
        "add_observations": lambda: {"observations": [{"entityName": n, "contents": some(FACTS)} for n in some(NAMES)]},
        "delete_entities": lambda: {"entityNames": some(NAMES)},
        "delete_observations": lambda: {
            "deletions": [{"entityName": n, "observations": some(FACTS)} for n in some(NAMES)]
        },
        "delete_relations": relations,
        "search_nodes": lambda: {"query": chance.choice(["ADA", "tea", "缓存", "%", "élan", "file", "", "nothing"])},
        "open_nodes": lambda: {"names": some(NAMES)},
    }
    tool = chance.choice(list(makers))
    return tool, makers[tool]()


def outcome(server, tool, arguments):
    result = server.result(tool, **arguments)
    return "failed" if result.get("isError") else result["structuredContent"]


def test_the_tools_take_the_same_arguments(ours, theirs):
    def shape(schema):
        inner = {name: shape(each) for name, each in schema.get("properties", {}).items()}
        return schema["type"], sorted(schema.get("required", ())), inner, "items" in schema and shape(schema["items"])

    def shapes(server):
        return {
            t["name"]: (shape(t["inputSchema"]), t["annotations"].get("destructiveHint") or False)
            for t in server.tools()
        }

    assert len(shapes(ours)) == 9
    assert shapes(ours) == shapes(theirs)


@pytest.mark.parametrize("seed", range(3))
def test_random_calls_get_the_same_answers(ours, theirs, seed):
    chance, largest = random.Random(seed), 0
    for step in range(120):
        tool, arguments = random_call(chance)
        assert outcome(ours, tool, arguments) == outcome(theirs, tool, arguments), (step, tool, arguments)
        graph = outcome(theirs, "read_graph", {})
        assert outcome(ours, "read_graph", {}) == graph, (step, tool, arguments)
        largest = max(largest, min(len(graph["entities"]), len(graph["relations"])))
    assert largest >= 4


def test_observations_are_memories_that_every_tool_shares(ours, user):
    ours.call("create_entities", entities=[entity("Ada", "Reviews every migration")])
    hit = user("memory.recall", query="migration")["results"][0]
    assert (hit["entity"], hit["author"]) == ("Ada", "codex")
    user("memory.supersede", id=hit["id"], text="Reviews only schema changes")
    user.remember("Is slow on big carts", entity="cart.py")
    assert json.loads(ours.call("read_graph"))["entities"] == [
        entity("Ada", "Reviews only schema changes"),
        entity("cart.py", "Is slow on big carts", kind=""),
    ]


def test_a_project_sees_its_own_graph_and_the_global_one(ours, user, mcp, tmp_path):
    shop, blog = (mcp("codex", "--profile", "graph", cwd=make_repository(tmp_path / n)) for n in ("shop", "blog"))
    user("graph.create_entities", entities=[entity("Ada")])
    shop.call("create_entities", entities=[entity("cart")])
    blog.call("delete_entities", entityNames=["cart"])
    seen = [[e["name"] for e in json.loads(server.call("read_graph"))["entities"]] for server in (ours, shop, blog)]
    assert seen == [["Ada"], ["Ada", "cart"], ["Ada"]]


def test_a_deleted_entity_leaves_no_trace_on_disk_once_the_trash_is_emptied(ours, hub, user):
    ours.call("create_entities", entities=[entity("Zanzibar", "Owes quokkas")])
    ours.call("create_relations", relations=[{"from": "Zanzibar", "to": "Timbuktu", "relationType": "knows"}])
    ours.call("delete_entities", entityNames=["Zanzibar"])
    user("trash.delete")
    stored = b"".join(path.read_bytes() for path in hub.home.root.glob("memhub.db*")).lower()
    assert not [word for word in (b"zanzibar", b"quokka", b"timbuktu") if word in stored]


def test_bad_input_is_explained_and_saves_nothing(ours):
    assert "'entities' is missing" in ours.failure("create_entities")
    assert "entityType" in ours.failure("create_entities", entities=[{"name": "Ada"}])
    assert "name is empty" in ours.failure("create_entities", entities=[entity("Ada"), entity(" ")])
    assert "64 KB" in ours.failure("create_entities", entities=[entity("Ada", "x" * 70_000)])
    assert "'entityNames' is missing" in ours.failure("delete_entities")
    assert json.loads(ours.call("read_graph")) == {"entities": [], "relations": []}


def test_repeats_are_stored_once_and_secrets_are_masked(ours):
    twice = entity("Ada", "Tea", "Tea", "password=hunter2hunter2")
    made = json.loads(ours.call("create_entities", entities=[twice, twice]))
    assert made["entities"] == [entity("Ada", "Tea", "password=[masked]")]
    assert "Masked" in made["notices"][0]


def test_an_unknown_profile_is_explained(cli):
    assert "Did you mean: graph" in cli("mcp", "--profile", "grap", check=False).stderr
