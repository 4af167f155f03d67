"""Each revision of the protocol over stdio, spoken by the official SDK, and taking a request back."""

import asyncio
import os

import pytest
from mcp import Client, StdioServerParameters, types

from memhub.store.database import writing
from tests.support.mcp_client import MODES, envelope, give_up_asking
from tests.support.programs import MEMHUB, make_repository


def official(mode, **options):
    server = StdioServerParameters(command=MEMHUB, args=["mcp"], env=dict(os.environ))
    return Client(server, mode=mode, client_info=types.Implementation(name="sdk", version="1"), **options)


def call(id, tool, **arguments):
    return {"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


@pytest.mark.parametrize(("mode", "spoken"), MODES)
def test_it_saves_in_the_project_of_its_roots_and_recalls(user, tmp_path, mode, spoken):
    shop = make_repository(tmp_path / "shop")

    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=shop.as_uri())])

    async def converse():
        async with official(mode, list_roots_callback=roots) as client:
            assert {"remember", "recall"} <= {tool.name for tool in (await client.list_tools()).tools}
            assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["tidy-up"]
            assert (await client.get_prompt("tidy-up")).messages and not (await client.list_resources()).resources
            await client.call_tool("remember", {"text": "Merge only on green CI", "reason": "Main broke twice"})
            assert (await client.call_tool("remember", {"text": ""})).is_error
            return client.protocol_version, await client.call_tool("recall", {"query": "green CI"})

    version, found = asyncio.run(converse())
    assert version == spoken and found.structured_content is None
    assert "Merge only on green CI\n  Why: Main broke twice (sdk; just now" in found.content[0].text
    assert [memory["project"] for memory in user("memory.list")["memories"]] == ["shop"]


def test_discovery_gives_what_the_handshake_did_and_an_unknown_version_names_the_known(mcp):
    server = mcp(initialize=False)
    found = server.request("server/discover", {"_meta": envelope()})["result"]
    assert (found["resultType"], found["supportedVersions"]) == ("complete", ["2026-07-28"])
    assert found["instructions"] == mcp(initialize=False).initialize()["instructions"]
    refusal = server.request("tools/list", {"_meta": envelope("2099-01-01")})["error"]
    assert refusal["code"] == -32022 and {"2026-07-28", "2025-11-25"} <= set(refusal["data"]["supported"])


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_a_question_that_is_cancelled_is_withdrawn(user, mode):
    async def converse():
        async with official(mode) as client:
            await give_up_asking(client, user)

    asyncio.run(converse())
    assert user.as_agent("gemini")("message.read")["messages"] == []


def test_a_slow_question_holds_up_no_other_call_and_gets_no_answer_once_cancelled(mcp):
    server = mcp()
    server.send(call("slow", "message", action="ask", to="gemini", text="Which port?", timeout=50))
    assert "Saved" in server.call("remember", text="Use UTC")
    server.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "slow"}})
    assert server.process.communicate(timeout=20)[0] == b""


def test_a_write_that_is_cancelled_while_it_waits_its_turn_is_not_made(mcp, user):
    user.remember("Makes the store")
    server = mcp()
    with writing():
        server.send(call("first", "remember", text="Kept"))
        server.send(call("second", "remember", text="Taken back"))
        server.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "second"}})
        server.request("ping")
    assert server.receive()["id"] == "first"
    server.call("recall", query="Kept")
    assert {memory["text"] for memory in user("memory.list")["memories"]} == {"Makes the store", "Kept"}


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="It looks in /proc")  # noqa: PTH112
def test_a_library_that_touches_standard_input_finds_nothing_there(mcp):
    """NumPy's does as it loads on Windows, where that would wait for the server's pending read."""
    assert os.path.realpath(f"/proc/{mcp().process.pid}/fd/0") == os.devnull
