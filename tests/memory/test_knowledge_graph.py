"""The graph's operations themselves. tests/mcp/test_graph_profile.py holds their tools to server-memory's."""

import pytest


def test_observations_and_relations_are_added_found_and_deleted(user):
    def graph(verb, **arguments):
        return user(f"graph.{verb}", project="global", **arguments)

    uses = {"from": "shop", "to": "redis", "relationType": "uses"}
    graph(
        "create_entities",
        entities=[{"name": name, "entityType": "part", "observations": []} for name in ("shop", "redis")],
    )
    graph("create_relations", relations=[uses])
    graph(
        "add_observations", observations=[{"entityName": "redis", "contents": ["Holds tax rates", "Has no password"]}]
    )
    assert [each["name"] for each in graph("search", query="tax")["entities"]] == ["redis"]
    assert graph("open", names=["shop", "redis"])["relations"] == [uses]

    assert (
        graph("delete_observations", deletions=[{"entityName": "redis", "observations": ["Has no password"]}])[
            "removed"
        ]
        == 1
    )
    assert graph("delete_relations", relations=[uses])["removed"] == 1
    left = graph("open", names=["shop", "redis"])
    assert ([each["observations"] for each in left["entities"]], left["relations"]) == ([[], ["Holds tax rates"]], [])


USES = {"from": "shop", "to": "redis", "relationType": "uses"}
CALLS = {"from": "shop", "to": "a bank", "relationType": "calls"}  # To an entity that was never declared.


@pytest.fixture
def whole(user):
    parts = [{"name": name, "entityType": "part", "observations": [f"{name} is old"]} for name in ("shop", "redis")]
    user("graph.create_entities", entities=parts, project="shop")
    user("graph.create_relations", relations=[USES, CALLS], project="shop")
    return _graph(user)


def _graph(user):
    graph = user("graph.read", project="shop")
    return sorted(graph["entities"], key=str), sorted(graph["relations"], key=str)


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(
    ("verb", "arguments", "trashed"),
    [
        ("delete_relations", {"relations": [USES, CALLS]}, set()),
        ("delete_entities", {"names": ["shop"]}, {"shop", "shop is old"}),
        ("delete_entities", {"names": ["shop", "redis", "a bank"]}, {"shop", "shop is old", "redis", "redis is old"}),
    ],
)
def test_what_an_agent_deletes_comes_back_from_the_trash(user, agent, whole, verb, arguments, trashed, order):
    agent(f"graph.{verb}", project="shop", **arguments)

    assert _graph(user)[1] == []
    items = user("trash.list")["items"]
    assert {each["text"] for each in items} == trashed | {"shop → uses → redis", "shop → calls → a bank"}
    assert {each["project"] for each in items} == {"shop"}
    for item in order(items):
        user("trash.restore", ids=[item["id"]])
    assert _graph(user) == whole and user("trash.list")["total"] == 0


def test_what_the_person_deletes_is_erased(user, whole):
    user("graph.delete_entities", names=["shop", "redis"], project="shop")
    assert _graph(user) == ([], []) and user("trash.list")["total"] == 0


def test_a_trashed_link_between_memories_comes_back_and_keeps_no_words_of_theirs(user, agent):
    ends = {"source": user.remember("Use pnpm"), "target": user.remember("Disk space is short")}
    user("memory.link", relation="because", **ends)
    agent("memory.unlink", relation="because", **ends)
    (item,) = user("trash.list")["items"]
    assert item["text"] == "Use pnpm → because → Disk space is short"
    user("trash.restore", ids=[item["id"]])
    assert [each["relation"] for each in user("memory.show", id=ends["source"])["links"]] == ["because"]

    agent("memory.unlink", relation="because", **ends)
    user("memory.forget", ids=[ends["target"]])
    assert [each["text"] for each in user("trash.list")["items"]] == ["Use pnpm → because → …"]
