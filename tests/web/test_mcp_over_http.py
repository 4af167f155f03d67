import asyncio
import json
import subprocess
import threading
from urllib.parse import quote

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from werkzeug.serving import make_server

from memhub.core.call import Caller
from memhub.core.errors import Refused
from memhub.mcp.profiles import DEFAULT
from memhub.mcp.session import Session
from memhub.web.app import create_app
from tests.support import npm_packages
from tests.support.mcp_client import MODES, envelope, give_up_asking
from tests.support.programs import make_repository
from tests.web.http_client import Http

# The others call tools, prompts or resources that only the suite's own sample server has, or test a capability
# that we do not declare.
SCENARIOS = (
    "server-initialize",
    "ping",
    "logging-set-level",
    "tools-list",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
)


def message(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def remember_as(client, name, path="/mcp"):
    opened = client.request("POST", path, message("initialize", clientInfo={"name": name}))
    session = {"Mcp-Session-Id": opened.headers["Mcp-Session-Id"]}
    saved = client.request("POST", path, message("tools/call", name="remember", arguments={"text": "你好 🎉"}), session)
    assert not saved.json["result"]["isError"]


@pytest.fixture
def signed_url(server, editor):
    """The same application, with the token added to each request: the suite cannot send a header."""
    app = create_app(server.resident)
    front = make_server(
        "127.0.0.1",
        0,
        lambda environ, start: app(environ | {"HTTP_AUTHORIZATION": f"Bearer {editor.token}"}, start),
        threaded=True,
    )
    threading.Thread(target=front.serve_forever, args=(0.02,), daemon=True).start()
    yield f"http://127.0.0.1:{front.port}/mcp"
    front.shutdown()
    front.server_close()


def test_the_conformance_scenarios_that_apply_pass(signed_url, tmp_path):
    command = [*npm_packages.command(npm_packages.CONFORMANCE), "server", "--url", signed_url, "-o", tmp_path / "out"]
    report = subprocess.run(command, capture_output=True, text=True, timeout=120)
    for scenario in SCENARIOS:
        (results,) = (tmp_path / "out").glob(f"server-{scenario}-2*/checks.json")
        statuses = {check["status"] for check in json.loads(results.read_bytes())}
        assert statuses - {"INFO"} == {"SUCCESS"}, (scenario, results.read_text(), report.stderr[-500:])


@pytest.mark.parametrize(("mode", "spoken"), MODES)
def test_the_official_client_remembers_and_recalls(editor, user, mode, spoken):
    async def converse():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {editor.token}"}) as http,
            Client(streamable_http_client(f"{editor.address.url}/mcp", http_client=http), mode=mode) as client,
        ):
            await client.list_tools()
            await client.call_tool("remember", {"text": "We merge only on green CI"})
            return client.protocol_version, await client.call_tool("recall", {"query": "when do we merge?"})

    version, found = asyncio.run(converse())
    assert version == spoken and "green CI" in found.content[0].text
    (memory,) = user("memory.list")["memories"]
    assert (memory["author"], memory["via"]) == ("vscode", "mcp")


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_a_question_that_the_official_client_gives_up_on_is_withdrawn(editor, user, mode):
    async def converse():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {editor.token}"}) as http,
            Client(streamable_http_client(f"{editor.address.url}/mcp", http_client=http), mode=mode) as client,
        ):
            await give_up_asking(client, user)

    asyncio.run(converse())
    assert user.as_agent("gemini")("message.read")["messages"] == []


def test_headers_that_say_other_than_the_body_are_refused(editor):
    headers = {"Mcp-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "recall"}
    forged = message("tools/call", name="remember", arguments={"text": "x"}, _meta=envelope())
    answer = editor.request("POST", "/mcp", forged, headers)
    assert (answer.status, answer.json["error"]["code"]) == (400, -32020)


def test_the_token_names_the_author_unless_it_is_the_owner_s(editor, owner, user):
    remember_as(editor, "someone else")
    user("memory.forget", ids=[(first := user("memory.list")["memories"][0])["id"]])
    remember_as(owner, "通义 v1.2")
    assert [first["author"], user("memory.list")["memories"][0]["author"]] == ["vscode", "通义 v1.2"]


def test_the_address_chooses_the_project_and_the_tools(editor, user, tmp_path):
    remember_as(editor, "x", f"/mcp?folder={quote(str(make_repository(tmp_path / 'shop')))}")
    assert user("memory.list")["memories"][0]["project"] == "shop"
    tools = editor.request("POST", "/mcp?profile=graph", message("tools/list")).json["result"]["tools"]
    assert "read_graph" in [tool["name"] for tool in tools]


def test_an_mcp_caller_is_never_a_person(hub):
    with pytest.raises(Refused):
        Session(hub, DEFAULT, Caller("codex", "mcp", is_person=True)).run("token.list", {})


def test_each_kind_of_request_gets_the_status_that_the_protocol_names(editor, server):
    def status(body, headers=None):
        return editor.request("POST", "/mcp", body, headers).status

    assert Http(server.address).request("POST", "/mcp", message("ping")).status == 401
    assert status({"jsonrpc": "2.0", "method": "notifications/initialized"}) == 202
    assert [status(body) for body in (b"{broken", b"", b"7", b"[]", b"[" * 5000)] == [400] * 5
    assert status(b" " * (5 << 20)) == 413
    assert status(message("ping"), {"Mcp-Protocol-Version": "1999-01-01"}) == 400
    assert [editor.request(method, "/mcp").status for method in ("GET", "DELETE")] == [405, 405]
    assert editor.request("POST", "/mcp", message("ping")).json["result"] == {}
