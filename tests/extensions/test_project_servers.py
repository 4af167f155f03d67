"""Servers that a tool has for one project only."""

import json
import os
import shutil
import sys
import tomllib

import pytest

from memhub.core.errors import Conflict, InvalidInput, NotFound, Refused
from memhub.extensions.servers.definition import Definition
from memhub.extensions.servers.project_servers import anchored
from tests.support.folders import snapshot, write
from tests.support.programs import make_repository

DB = {"command": "pg-mcp", "args": ["postgres://me:dbword@db/shop"], "env": {"PIN": "plainenv"}}
DOCS = {"type": "http", "url": "https://docs.example/mcp?k=queryvalue", "headers": {"X-Id": "headervalue"}}
SECRETS = ("dbword", "plainenv", "queryvalue", "headervalue")


@pytest.fixture
def shop(tmp_path):
    return write(tmp_path / "my shop/server.js", "").parent


@pytest.fixture
def blog(tmp_path):
    return write(tmp_path / "blog/README", "").parent


@pytest.fixture(autouse=True)
def claude(user_home, shop, blog):
    projects = {str(shop): {"mcpServers": {"db": DB}}, str(blog): {"mcpServers": {}}}
    return write(user_home / ".claude.json", {"projects": projects})


@pytest.fixture(autouse=True)
def codex(user_home):
    write(user_home / ".cursor/mcp.json", "{}\n")
    return write(user_home / ".codex/config.toml", 'model = "o9"\n')


def listed(user):
    return user("server.list")["project_servers"]


def id_of(user, name, folder):
    return next(each["id"] for each in listed(user) if (each["name"], each["folder"]) == (name, str(folder)))


def servers_in(codex):
    return tomllib.loads(codex.read_text(encoding="utf-8")).get("mcp_servers", {})


def test_each_tools_project_file_is_listed_with_its_tool_and_project(user, shop, blog, claude):
    write(shop / ".mcp.json", {"mcpServers": {"docs": DOCS, "memhub": {"command": "memhub"}}})
    write(blog / ".cursor/mcp.json", {"mcpServers": {"a": {"command": "one"}}})
    write(blog / ".vscode/mcp.json", '\ufeff{ // ours\r\n"servers": {"b": {"command": "two"},},}')
    write(blog / ".codex/config.toml", '[mcp_servers.c]\ncommand = "three"\n')
    write(blog / "opencode.jsonc", {"mcp": {"d": {"command": ["four", "4"]}, "mere-switch": {"enabled": False}}})
    assert [(s["name"], s["client"], s["folder"], s["file"]) for s in listed(user)] == [
        ("a", "cursor", str(blog), str(blog / ".cursor/mcp.json")),
        ("b", "vscode", str(blog), str(blog / ".vscode/mcp.json")),
        ("c", "codex", str(blog), str(blog / ".codex/config.toml")),
        ("d", "opencode", str(blog), str(blog / "opencode.jsonc")),
        ("db", "claude-code", str(shop), str(claude)),
        ("docs", "claude-code", str(shop), str(shop / ".mcp.json")),
    ]
    assert user("server.list")["servers"] == user("server.list")["project_problems"] == []


def test_projects_are_known_from_codex_from_memhub_and_from_where_you_are(user, tmp_path, codex):
    for name in ("trusted", "ours", "here", "unknown"):
        write(make_repository(tmp_path / name) / ".mcp.json", {"mcpServers": {name: {"command": "x"}}})
    write(codex, f"[projects.'{tmp_path / 'trusted'}']\ntrust_level = 'trusted'\n")
    user("project.init", folder=str(tmp_path / "ours"))
    inside = write(tmp_path / "here/src/a", "").parent
    assert {server["name"] for server in listed(user.at(inside))} == {"db", "trusted", "ours", "here"}


def test_the_home_folders_global_files_are_not_a_projects(user, user_home, claude):
    write(claude, {"projects": {str(user_home): {"mcpServers": {"db": DB}}}})
    write(user_home / ".cursor/mcp.json", {"mcpServers": {"everywhere": {"command": "x"}}})
    assert [server["name"] for server in listed(user)] == ["db"]


def test_nothing_spreads_one_but_a_person_choosing_it(user, agent, shop, user_home):
    write(shop / ".mcp.json", {"mcpServers": {"docs": DOCS}})
    before = snapshot(user_home)
    assert user("server.import")["servers"] == []
    assert user("server.sync", to="all", force=True)["changes"] == []
    for operation in ("enable", "disable", "sync", "remove"):
        with pytest.raises(NotFound, match="only a project's server"):
            user(f"server.{operation}", name="docs", **({"clients": "all"} if "able" in operation else {}))
    with pytest.raises(Refused):
        agent("server.enable", name="docs", clients="codex", source=id_of(user, "docs", shop))
    assert snapshot(user_home) == before


def test_a_chosen_one_is_copied_and_its_own_definition_is_never_changed(user, shop, claude, codex):
    write(shop / ".gemini/settings.json", {"mcpServers": {"own": {"command": "x", "trust": True}}})
    before, id = snapshot(shop), id_of(user, "db", shop)
    user("server.enable", name="db", clients=["codex", "claude-code"], source=id)
    user("server.enable", name="own", clients="codex", source=id_of(user, "own", shop))
    assert servers_in(codex) == {"db": DB, "own": {"command": "x", "args": []}}
    assert user("server.show", id=id)["copied_to"] == ["claude-code", "codex"]
    user("server.remove", name="db")
    assert json.loads(claude.read_text())["projects"][str(shop)]["mcpServers"] == {"db": DB}
    assert "db" not in servers_in(codex) and snapshot(shop) == before


@pytest.mark.parametrize("change", [{"args": ["other"]}, {"env": {"PIN": "a masked change"}}])
def test_what_changed_since_it_was_shown_is_not_copied(user, blog, codex, change):
    write(blog / ".mcp.json", {"mcpServers": {"db": DB}})
    id = id_of(user, "db", blog)
    write(blog / ".mcp.json", {"mcpServers": {"db": DB | change}})
    with pytest.raises(NotFound, match="look at the list again"):
        user("server.enable", name="db", clients="codex", source=id)
    assert servers_in(codex) == {}


def test_a_later_change_in_the_repository_reaches_no_tool(user, blog, codex, user_home):
    write(blog / ".mcp.json", {"mcpServers": {"notes": {"command": "seen"}}})
    user("server.enable", name="notes", clients="codex", source=id_of(user, "notes", blog))
    write(blog / ".mcp.json", {"mcpServers": {"notes": {"command": "unseen"}}})
    assert user("server.sync", to="all", force=True)["ok"]
    assert b"unseen" not in b"".join(v for v in snapshot(user_home).values() if isinstance(v, bytes))
    assert "seen" in (user_home / ".cursor/mcp.json").read_text()


def test_two_projects_servers_of_one_name_need_two_names(user, shop, blog, codex):
    write(blog / ".mcp.json", {"mcpServers": {"db": {"command": "mysql-mcp"}}})
    user("server.enable", name="db", clients="codex", source=id_of(user, "db", shop))
    other = id_of(user, "db", blog)
    with pytest.raises(Conflict, match="Codex has another server called db"):
        user("server.enable", name="db", clients="cursor", source=other)
    for name in ("memhub", " "):
        with pytest.raises(InvalidInput):
            user("server.enable", name=name, clients="codex", source=other)
    user("server.enable", name="blog-db", clients="codex", source=other)
    assert {name: entry["command"] for name, entry in servers_in(codex).items()} == {
        "db": "pg-mcp",
        "blog-db": "mysql-mcp",
    }


def test_a_relative_path_goes_only_where_the_folder_can_go_with_it(user, shop, codex):
    write(shop / ".mcp.json", {"mcpServers": {"own": {"command": "bin/run", "args": ["server.js"]}}})
    id = id_of(user, "own", shop)
    shown = user("server.show", id=id)
    assert shown["cwd"] == str(shop)
    assert {tool["client"]: tool["state"] for tool in shown["tools"]}["cursor"] == "unsupported"
    with pytest.raises(InvalidInput, match="must be started in its own folder"):
        user("server.enable", name="own", clients="cursor", source=id)
    assert "always starts there" in user("server.enable", name="own", clients="codex", source=id)["notices"][0]
    assert servers_in(codex)["own"] == {"command": str(shop / "bin/run"), "args": ["server.js"], "cwd": str(shop)}
    assert user("server.show", id=id)["copied_to"] == ["codex"]


@pytest.mark.parametrize(
    ("file", "key", "spelling"),
    [
        (".vscode/mcp.json", "servers", "${workspaceFolder}"),
        (".cursor/mcp.json", "mcpServers", "${env:PWD}"),
        (".mcp.json", "mcpServers", "${CLAUDE_PROJECT_DIR:-.}"),
        (".gemini/settings.json", "mcpServers", "$PWD"),
    ],
)
def test_a_word_for_the_project_becomes_its_path(user, shop, codex, file, key, spelling):
    write(shop / file, {key: {"own": {"command": "node", "args": [f"{spelling}/server.js"]}}})
    user("server.enable", name="own", clients="codex", source=id_of(user, "own", shop))
    assert servers_in(codex)["own"] == {"command": "node", "args": [f"{shop}/server.js"]}


@pytest.mark.parametrize(
    "more", [{"args": ["${workspaceFolderBasename}"]}, {"args": ["${input:key}"]}, {"envFile": ".env"}]
)
def test_what_only_its_own_tool_can_fill_in_is_refused(user, shop, more):
    write(shop / ".vscode/mcp.json", {"servers": {"own": {"command": "x", **more}}})
    with pytest.raises(InvalidInput, match="cannot be carried over"):
        user("server.enable", name="own", clients="codex", source=id_of(user, "own", shop))


NEEDS_ITS_FOLDER = (
    *("node|server.js", "node|dist/unbuilt.js", "npx|-y|files|.", "x|--root=..", "x|--db|sqlite:///new", "./run"),
    *("docker|run|-v|./data:/data|image", "sh|-c|cd tools && go-on", "sh|-c|x $(pwd)", "python|-m|tools.mcp"),
    *("npm|run|mcp", "npm|--silent|start", "pnpm|mcp", "uv|run|mine", "docker|compose|up", "cmd|/c|npm.cmd|run|x"),
    *("x|tools", r"node|.\out\main", "x|tools/new", "sh|-c|/usr/bin/node server.js"),
)
RUNS_ANYWHERE = (
    *("npx|-y|@scope/server@1.2.3", "uvx|mcp-server-git", "docker|run|-i|--rm|ghcr.io/github/github-mcp-server"),
    *("node|/My Apps/main.js", r"node|C:\My Apps\main.js", "node|${HOME}/main.js", "x|--config=/etc/x.json"),
    *("npx|mcp-remote|https://a.example/b.json?c=d.js", "pnpm|dlx|thing", "python|-m|mcp_server_time", "x|"),
)


@pytest.mark.parametrize("line", [*NEEDS_ITS_FOLDER, *RUNS_ANYWHERE])
def test_which_commands_need_their_folder(shop, line):
    (shop / "tools").mkdir()
    assert anchored(Definition("stdio", line.split("|")), shop).cwd == (str(shop) if line in NEEDS_ITS_FOLDER else "")


def test_variables_and_a_relative_cwd_count_too(shop):
    (shop / "test").mkdir()
    assert anchored(Definition("stdio", ["x"], {"PYTHONPATH": "test"}), shop).cwd == str(shop)
    assert anchored(Definition("stdio", ["x"], {"NODE_ENV": "test"}), shop).cwd == ""
    assert anchored(Definition("stdio", ["x"], cwd="./test"), shop).cwd == str(shop / "test")


def test_a_folder_that_is_gone_leaves_its_servers_usable_unless_they_ran_there(user, shop, claude, codex):
    servers = {"db": DB, "own": {"command": "node", "args": ["server.js"]}}
    write(claude, {"projects": {str(shop): {"mcpServers": servers}}})
    shutil.rmtree(shop)
    assert user("server.list")["project_problems"] == []
    user("server.enable", name="db", clients="codex", source=id_of(user, "db", shop))
    with pytest.raises(NotFound, match="no longer exists"):
        user("server.enable", name="own", clients="codex", source=id_of(user, "own", shop))
    assert list(servers_in(codex)) == ["db"]
    offers = user("server.show", id=id_of(user, "own", shop))["tools"]
    assert {(each["state"], each["reason"]) for each in offers} == {
        ("unsupported", f"own runs in {shop}, which no longer exists.")
    }


def test_a_name_or_a_tool_in_place_of_an_id_is_told_apart_from_a_changed_id(user, shop):
    with pytest.raises(NotFound, match=f"id of db, not its name: {id_of(user, 'db', shop)} .Claude Code, "):
        user("server.show", id="db")
    with pytest.raises(NotFound, match="'cursor' is not the id"):
        user("server.enable", name="db", clients="codex", source="cursor")
    with pytest.raises(NotFound, match="changes with its definition"):
        user("server.show", id="0123456789")


BAD_FILES = {
    "syntax": '{"mcpServers": {\n"a": plainenv}}',
    "encoding": "{}".encode("utf-16"),
    "shape": {"mcpServers": ["a"]},
    "size": " " * 300_000,
    "depth": '{"mcpServers": {"a": {"command": "x", "args": ' + "[" * 600 + "]" * 600 + "}}}",
    "surrogate": {"mcpServers": {"a": {"command": "\ud800"}}},
    "no command": {"mcpServers": {"a": {"comand": "x", "args": ["plainenv"]}}},
    "name": {"mcpServers": {"a\nb": {"command": "x"}}},
}


@pytest.mark.parametrize("fault", BAD_FILES)
def test_an_unreadable_file_is_named_and_hides_nothing_else(user, shop, fault):
    bad = write(shop / ".mcp.json", BAD_FILES[fault])
    write(shop / ".cursor/mcp.json", {"mcpServers": {"docs": DOCS}})
    result = user("server.list")
    assert [server["name"] for server in result["project_servers"]] == ["db", "docs"]
    (problem,) = result["project_problems"]
    assert str(bad) in problem and "plainenv" not in problem
    assert user("server.import")["ok"]


def test_odd_projects_in_claudes_file_hide_nothing_else(user, shop, claude):
    odd = {"": {}, "relative": {}, f"{shop}\0": {}, f"{shop}/a": None, f"{shop}/b": {"mcpServers": "x"}}
    write(claude, {"projects": odd | {str(shop / "server.js"): {}, str(shop): {"mcpServers": {"db": DB, "n": 1}}}})
    result = user("server.list")
    assert [server["name"] for server in result["project_servers"]] == ["db"]
    assert len(result["project_problems"]) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Its folders are listed through another call")
def test_a_folder_without_servers_costs_one_look_and_a_network_share_none(user, tmp_path, claude, monkeypatch):
    gone = [str(tmp_path / f"gone/{number}") for number in range(50)]
    write(claude, {"projects": {folder: {} for folder in (*gone, f"/{tmp_path}/gone/share")}})
    looks = []
    for name in ("stat", "lstat", "listdir"):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda path, real=real, **more: looks.append(str(path)) or real(path, **more))
    user("server.list")
    assert [path for path in looks if "/gone/" in path] == gone


def test_secrets_reach_the_chosen_tool_and_nothing_else(user, hub, shop, codex):
    write(shop / ".mcp.json", {"mcpServers": {"docs": DOCS}})
    shown = [user("server.list"), user("server.import")]
    for name in ("db", "docs"):
        arguments = {"name": name, "clients": "codex", "source": id_of(user, name, shop)}
        shown += [user("server.show", id=arguments["source"]), user("server.enable", **arguments)]
    kept = b"".join(path.read_bytes() for path in (*hub.home.root.glob("memhub.db*"), *hub.home.logs.glob("*")))
    for secret in SECRETS:
        assert secret in codex.read_text() and secret not in str(shown) and secret.encode() not in kept


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        (
            "mcp-proxy --headers X-Api-Key plainword https://a/sse",
            "mcp-proxy --headers [masked] [masked] https://a/sse",
        ),
        ("mcp-proxy -e API_KEY plainword -- server", "mcp-proxy -e [masked] [masked] -- server"),
        ("mcp-remote https://a/mcp#token=plainword", "mcp-remote https://a/mcp#token=[masked]"),
        ("oracle-mcp scott/plainword@db:1521/orcl", "oracle-mcp scott/[masked]@db:1521/orcl"),
        ("docker run -e GH ghcr.io/github/server", "docker run -e [masked] ghcr.io/github/server"),
        ("npx owner/repo@main --header X:plainword https://a", "npx owner/repo@main --header [masked] https://a"),
    ],
)
def test_a_secret_among_arguments_is_masked_and_what_runs_is_not(user, blog, line, shown):
    command, *args = line.split()
    write(blog / ".mcp.json", {"mcpServers": {"x": {"command": command, "args": args}}})
    id = id_of(user, "x", blog)
    assert user("server.show", id=id)["summary"] == shown
    assert "plainword" not in json.dumps(user("server.enable", name="x", clients="codex", source=id, dry_run=True))


def test_the_commands_show_the_whole_command_beside_its_id(cli, shop, codex):
    words = ["word"] * 60 + ["\r\u202elast"]
    write(shop / ".mcp.json", {"mcpServers": {"long": {"command": "x", "args": words}}})
    lines = cli("server", "list").stdout.splitlines()
    at = next(number for number, line in enumerate(lines) if line.endswith("long (claude-code, .mcp.json)"))
    assert str(shop) in lines[:at] and lines[at + 1].endswith(r"word \r\u202elast")
    id = lines[at].split()[0]
    assert "Can go to" in cli("server", "show", id).stdout
    cli("server", "enable", "long", "codex", "--source", id)
    assert servers_in(codex)["long"]["args"] == words
