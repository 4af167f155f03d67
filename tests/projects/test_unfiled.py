"""An agent with no folder of its own: its hooks or roots name the project, or what it saves is unfiled."""

import json
from urllib.request import Request, urlopen

import pytest

from memhub.core.errors import InvalidInput, NotFound, Refused
from memhub.projects.addresses import local_path
from tests.support.devices import device, records, sync
from tests.support.folders import write
from tests.support.programs import make_repository


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "my shop", {"cart.py": "total = 0\n"})


@pytest.fixture
def blog(tmp_path):
    return make_repository(tmp_path / "blog", {"post.md": "Hello\n"})


def give_roots(server, *addresses):
    request = server.receive()
    assert request["method"] == "roots/list"
    server.send({"jsonrpc": "2.0", "id": request["id"], "result": {"roots": [{"uri": str(a)} for a in addresses]}})


def with_roots(mcp, *addresses):
    server = mcp("cursor", initialize=False)
    server.initialize(capabilities={"roots": {"listChanged": True}})
    give_roots(server, *addresses)
    return server


def unfiled(user):
    return sorted(each["label"] for each in user("project.unfiled")["records"])


def test_it_is_recallable_there_and_briefed_nowhere(mcp, hook, user, user_home, shop):
    desktop = mcp("claude-desktop", cwd=user_home.anchor)
    answer = desktop.call("remember", text="Never deploy on Fridays", kind="constraint")
    assert "as unfiled" in answer and "'global'" in answer
    assert "Fridays" in desktop.call("recall", query="deploy")
    told = [
        desktop.call("briefing"),
        mcp(cwd=shop).call("recall", query="deploy"),
        *(hook(folder) + hook(folder, "prompt", prompt="Never deploy on Fridays?") for folder in (shop, user_home)),
        *(user("briefing.snapshot", kind=kind)["text"] for kind in ("memory", "bootstrap", "index")),
    ]
    assert not any("Fridays" in text for text in told)
    assert (unfiled(user), user("project.list")["projects"]) == (["Never deploy on Fridays"], [])
    assert "for every project" in desktop.call("remember", text="Answer briefly", project="global")


@pytest.mark.parametrize(
    "start",
    [
        "",
        ".cursor",
        "OneDrive",
        "OneDrive/Documents",
        "OneDrive - Acme/桌面",
        ".kiro/settings",
        ".lmstudio/extensions/plugins/mcp/memhub",
        ".config/Cursor/User",
        "AppData/Local/Programs/cursor",
        "Library/Application Support/Claude",
        "../apps/Kiro.app/Contents/MacOS",
        "../apps/Cursor",
        "../apps/editor/bin",
        "../hub",
    ],
)
def test_a_home_install_or_settings_folder_is_no_project(user, user_home, tmp_path, start):
    write(tmp_path / "apps" / "editor" / "resources" / "app.asar", "")
    (user_home / start).mkdir(parents=True, exist_ok=True)
    cursor = user.as_agent("cursor").at(user_home / start)
    assert {cursor("memory.remember", text="Use pnpm", project=named)["project"] for named in (None, ".")} == {
        "unfiled"
    }
    assert user("project.list")["projects"] == []


def test_a_settings_folder_can_be_a_project_all_the_same(user, agent, user_home):
    plain = write(user_home / ".config" / "fish" / "config.fish", "").parent
    user.at(plain)("project.init")
    folders = (plain, make_repository(user_home / ".config" / "nvim"))
    assert [agent.at(folder)("memory.remember", text="Here")["project"] for folder in folders] == ["fish", "nvim"]


def test_a_persons_save_outside_any_project_is_global_and_an_agents_never_by_accident(cli, user, agent):
    assert cli.json("remember", "Answer briefly")["project"] == "global"
    assert cli.json("remember", "Use pnpm", "--by", "aider")["project"] == "unfiled"
    assert agent("memory.remember", text="Use Vite", project="~")["project"] == "unfiled"
    with pytest.raises(InvalidInput, match="no project's folder"):
        agent("memory.edit", id=agent.remember("Use Bun", project="shop"), move_to="~")


def test_the_project_is_the_one_that_the_hooks_name_now(mcp, hook, user_home, shop, blog):
    server = mcp("kiro", cwd=write(user_home / ".kiro" / "mcp.json", "").parent)
    hook(shop, client="kiro")
    assert "in project my shop" in server.call("remember", text="Totals are cents", files=["cart.py"])
    hook(blog, client="kiro", session="s2")
    assert "in project blog" in server.call("remember", text="Posts are Markdown")
    assert "cents" not in server.call("recall", query="totals")
    hook(shop, "prompt", client="kiro", prompt="Back to the cart")
    assert "in project my shop" in server.call("remember", text="Carts expire")
    hook(user_home, client="kiro", session="s3")
    hook(blog, client="codex", session="s4")
    assert "as unfiled" in server.call("remember", text="Something else")


def test_roots_count_in_any_spelling_and_as_they_change(mcp, shop, blog):
    server = with_roots(mcp, shop)
    assert "in project my shop" in server.call("remember", text="First")
    for roots, where in (
        ([blog.as_uri()], "in project blog"),
        ([shop.as_uri().replace("file://", "file://localhost")], "in project my shop"),
        ([], "as unfiled"),
        (["https://example.com/blog", "."], "as unfiled"),
    ):
        server.send({"jsonrpc": "2.0", "method": "notifications/roots/list_changed"})
        give_roots(server, *roots)
        assert where in server.call("remember", text=f"With {len(roots)} roots")


def test_of_several_roots_none_is_guessed(mcp, user, shop, blog):
    user.remember("Unrelated total", project="other")
    server = with_roots(mcp, shop.as_uri(), blog.as_uri())
    assert "in project blog" in server.call("remember", text="Total words matter", files=["post.md"])
    assert "in project my shop" in server.call("remember", text="Total is cents", files=[str(shop / "cart.py")])
    assert "as unfiled" in server.call("remember", text="Total silence")
    found = server.call("recall", query="total")
    assert all(word in found for word in ("words", "cents", "silence")) and "Unrelated" not in found


@pytest.mark.parametrize(
    ("address", "path"),
    [
        ("file:///C:/work/my%20shop", "C:/work/my shop"),
        ("file:///c%3A/work", "c:/work"),
        ("file://C:\\work", "C:\\work"),
        ("FILE:/C:/work", "C:/work"),
        ("/c:/work", "c:/work"),
        ("C:\\100%25", "C:\\100%25"),
        ("file://server/share/shop", "//server/share/shop"),
    ],
)
def test_windows_roots(address, path):
    assert local_path(address, is_windows=True) == path


def test_the_inbox_and_http_are_agents_with_no_folder(user, server, shop):
    write(user.hub.home.root / "inbox" / "aider.jsonl", '{"text": "From the inbox"}\n')
    user("inbox.ingest")
    headers = {"Authorization": f"Bearer {user('token.add', name='nightly')['token']}"}
    call = {"name": "remember", "arguments": {"text": "From MCP over HTTP"}}
    for path, body in (
        ("api/memory.remember", {"text": "From the API"}),
        ("mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}),
    ):
        urlopen(Request(f"{server.address.url}/{path}", json.dumps(body).encode(), headers)).close()
    assert unfiled(user) == ["From MCP over HTTP", "From the API", "From the inbox"]
    assert user.at(shop).recall("from") == []


def test_the_graph_profile_adds_nothing_to_the_global_graph(mcp, user, shop, blog):
    user("graph.create_entities", entities=[{"name": "Ada", "entityType": "person", "observations": ["Likes tea"]}])
    for folder, fact in ((None, "Owns the desk"), (shop, "Owns the cart")):
        server = mcp("codex", "--profile", "graph", cwd=folder)
        server.call("add_observations", observations=[{"entityName": "Ada", "contents": [fact]}])
        server.call("create_relations", relations=[{"from": "Ada", "to": "Ada", "relationType": fact}])
        graph = json.loads(server.call("read_graph"))
        assert graph["entities"] == [{"name": "Ada", "entityType": "person", "observations": ["Likes tea", fact]}]
    assert "Owns" not in json.dumps(user.at(blog)("graph.read"))


def test_tasks_and_other_records_are_unfiled_until_a_person_files_them(cli, user, agent, hook, shop):
    desktop = user.as_agent("claude-desktop")
    desktop("task.add", title="Charge tax", to="codex")
    desktop("handoff.add", goal="Finish tax", to="codex")
    desktop("message.send", text="Tax changes today")
    desktop("state.set", key="tax", value="19")
    desktop.remember("The tax is included", entity="cart")
    assert desktop("state.get", key="tax")["value"] == "19"
    assert "tax" not in hook(shop, client="codex").lower()

    ids = [each["id"] for each in user("project.unfiled")["records"]]
    assert len(ids) == 5 and all(id in cli("project", "unfiled").stdout for id in ids)
    with pytest.raises(Refused):
        agent("project.file", name="global", ids=ids)
    cli("project", "file", shop, *ids)
    told = hook(shop, client="codex", session="s2")
    assert all(words in told for words in ("Charge tax", "Finish tax", "tax is included"))
    assert (user.at(shop)("state.get", key="tax")["value"], unfiled(user)) == ("19", [])
    with pytest.raises(NotFound, match="Nothing unfiled"):
        user("project.file", name="global", ids=ids)


def test_a_message_to_a_tool_still_reaches_it_and_a_global_value_is_still_read(user, hook, shop):
    desktop = user.as_agent("claude-desktop")
    desktop("message.send", text="Please stop", to="codex")
    user("state.set", key="release", value="2")
    assert "Please stop" in hook(shop, client="codex")
    assert desktop("state.get", key="release")["value"] == "2"


def test_what_is_unfiled_travels_and_stays_unfiled(pair, tmp_path, shop):
    for number, user in enumerate(pair):
        user.as_agent("claude-desktop").remember(f"Thought {number}")
    assert sync(*pair, *pair)["conflicts"] == 0
    assert records(pair[0]) == records(pair[1])
    copies = [pair[1]]
    for suffix in ("jsonl", "csv", "md"):
        copies.append(device(tmp_path / suffix))
        copies[-1]("data.import", path=pair[0]("data.export", path=str(tmp_path / f"all.{suffix}"))["path"])
    for user in copies:
        assert (unfiled(user), user.at(shop).recall("thought")) == (["Thought 0", "Thought 1"], [])


def test_unfiled_cannot_be_made_a_project(user, agent, shop, remote):
    agent.remember("Thought")
    user.at(shop).remember("Use pnpm")
    for operation, arguments in (
        ("project.merge", {"name": "unfiled", "into": "my shop"}),
        ("project.merge", {"name": "my shop", "into": "unfiled"}),
        ("project.bind", {"name": "unfiled", "folder": str(shop)}),
        ("project.rename", {"name": "my shop", "new_name": "Unfiled"}),
        ("sync.add", {"remote": remote, "projects": ["unfiled"]}),
    ):
        with pytest.raises(InvalidInput, match="no project"):
            user(operation, **arguments)
