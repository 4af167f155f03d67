"""The graph's operations themselves. tests/mcp/test_graph_profile.py holds their tools to server-memory's."""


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
