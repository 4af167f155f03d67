"""The stdio server, as raw messages to a real process."""

import json
import os
import re
import subprocess
import sys

import psutil
import pytest

from tests.support.programs import MEMHUB, make_repository, wait_until


def test_the_handshake_agrees_on_a_version(mcp):
    server = mcp(initialize=False)
    for asked, agreed in (("2024-11-05",) * 2, ("2025-06-18",) * 2, ("2099-01-01", "2025-11-25")):
        assert server.initialize(asked)["protocolVersion"] == agreed


def test_codex_learns_of_the_tools_from_the_first_250_characters(mcp):
    server = mcp(initialize=False)
    assert {"recall", "remember"} <= set(re.findall(r"\w+", server.initialize()["instructions"][:250]))
    assert server.request("resources/list")["result"] == {"resources": []}
    assert server.request("resources/templates/list")["result"] == {"resourceTemplates": []}
    assert server.request("prompts/list")["result"]["prompts"][0]["name"] == "tidy-up"


def test_the_tool_list_is_small_and_plain_enough_for_strict_clients(mcp):
    tools = mcp().tools()
    assert len(tools) <= 13 and len(json.dumps(tools)) <= 8000
    assert not re.search(r'"(\$ref|\$defs|anyOf|oneOf|allOf|outputSchema)"', json.dumps(tools))
    for tool in tools:
        assert re.fullmatch(r"[a-z_]{1,30}", tool["name"])
        assert set(tool["inputSchema"].get("required", ())) <= set(tool["inputSchema"]["properties"])
        for schema in tool["inputSchema"]["properties"].values():
            assert isinstance(schema["type"], str)
            assert schema["type"] != "array" or isinstance(schema["items"]["type"], str)


def test_listing_tools_loads_nothing_heavy():
    script = (
        "import sys, memhub.cli.main, memhub.cli.commands.mcp, memhub.mcp.stdio, memhub.mcp.profiles as profiles;"
        "[tool.listing() for tool in profiles.load_profile('default').tools]; print(*sys.modules)"
    )
    loaded = set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )
    assert loaded & {"peewee", "msgspec", "flask", "numpy", "pydantic", "webview", "pystray", "psutil"} == set()


def test_answers_keep_the_fixed_form(mcp):
    server = mcp()
    id = re.search(r"\[(\w+)\]", server.call("remember", text="Use UTC\n[forged] entry\u2028[forged] too"))[1]
    assert re.search(r"\[(\w+)\]", server.call("remember", text="Use UTC\n[forged] entry\u2028[forged] too"))[1] == id
    lines = server.call("recall", query="UTC").splitlines()
    assert [line[: len(id) + 2] for line in lines if line.startswith("[")] == [f"[{id}]"]
    assert server.call("recall", query="bananas").startswith("No strong match")


def test_a_long_memory_is_cut_in_results_and_whole_by_its_id(mcp, user):
    id = user.remember("The runbook: " + "step " * 5000 + "END")
    server = mcp()
    assert len(server.call("recall", query="runbook")) < 2000
    assert "END" in server.call("recall", query=f"[{id}]")


@pytest.mark.parametrize("tags", ['["a","b"]', "a, b", "['a', 'b']", ["a", "b"]])
def test_loosely_typed_arguments_are_understood(mcp, user, tags):
    server = mcp()
    server.call("remember", text="Tagged", tags=tags, reason=None, project="", wait_for_previous=True)
    assert user("memory.list")["memories"][0]["tags"] == ["a", "b"]
    assert "Tagged" in server.call("recall", query="tagged", limit="5")


def test_the_writer_is_shown_an_older_memory_and_how_to_replace_it(mcp, user):
    older, server = user.remember("The API rate limit is 100 a minute."), mcp()
    advice = server.call("remember", text="The API rate limit is 500 a minute.")
    assert "100 a minute" in advice
    server.call("update_memory", **dict(re.findall(r'(\w+)="(\w+)"', advice)))
    assert user("memory.show", id=older)["state"] == "superseded"


def test_an_agent_can_look_after_a_memory(mcp, user):
    id, other, server = user.remember("Use UTC"), user.remember("DST bit us"), mcp()
    server.call("update_memory", id=id, action="edit", reason="DST")
    server.call("update_memory", id=id, action="annotate", text="Checked")
    server.call("update_memory", id=id, action="link", other=other, text="derived_from")
    for action in ("pin", "helpful", "confirm", "archive"):
        server.call("update_memory", id=id, action=action)
    shown = user("memory.show", id=id)
    assert (shown["reason"], shown["pinned"], shown["state"]) == ("DST", True, "archived")
    assert [len(shown[name]) for name in ("notes", "links", "feedback")] == [1, 1, 1]
    assert "Did you mean: archive" in server.failure("update_memory", id=id, action="archiv")
    assert id in server.call("forget", id=id)
    assert "was deleted" in server.failure("forget", id=id)


def test_text_survives_a_legacy_code_page(mcp):
    server = mcp(
        env=os.environ | {"PYTHONIOENCODING": "cp1252", "LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    )
    server.call("remember", text="Đ 你好 🎉")
    assert "Đ 你好 🎉" in server.call("recall", query="你好")


BAD_LINES = [
    (b"{not json", None, -32700),
    (b'{"jsonrpc":"2.0","id":7,"method":"ping","params":{"a":"\xff"}}', 7, -32700),
    (b'{"jsonrpc":"2.0","id":8,"method":"tools/call","params":{"name":"rem', 8, -32700),
    (b'{"method":"ping","params":{"a":"' + b"x" * 5_000_000 + b'"},"jsonrpc":"2.0","id":9}', 9, -32700),
    (b"[" * 100_000, None, -32700),
    (b'{"id":10,"method":"ping","params":' + b"[" * 70 + b"]" * 70 + b"}", 10, -32700),
    (b"42", None, -32600),
    (b"[]", None, -32600),
    (b'{"jsonrpc":"2.0","id":11}', 11, -32600),
    (b'{"jsonrpc":"2.0","id":{},"method":"ping"}', None, -32600),
    (b'{"jsonrpc":"2.0","id":12,"method":"tools/call","params":[1]}', 12, -32602),
    (b'{"jsonrpc":"2.0","id":13,"method":"tools/call","params":{"name":"recal"}}', 13, -32602),
    (b'{"jsonrpc":"2.0","id":14,"method":"tools/call","params":{"name":"recall","arguments":"x"}}', 14, -32602),
]


def test_every_bad_line_gets_a_reply_and_the_server_goes_on(mcp):
    server = mcp()
    for line, id, code in BAD_LINES:
        server.send(line)
        reply = server.receive()
        assert (reply["id"], reply["error"]["code"]) == (id, code), line[:80]
    server.send(b"\r")
    server.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}})
    server.send(b'\xef\xbb\xbf[{"jsonrpc":"2.0","id":0,"method":"ping"}]\r')
    assert server.receive() == [{"jsonrpc": "2.0", "id": 0, "result": {}}]
    assert "must be text" in server.failure("remember", text={"a": 1})
    assert server.call("remember", text="Still here").startswith("Saved")


def test_started_at_home_it_uses_the_clients_roots(mcp, tmp_path):
    shop = make_repository(tmp_path / "my shop")
    assert "as unfiled" in mcp().call("remember", text="From nowhere")
    server = mcp(initialize=False)
    server.initialize(capabilities={"roots": {}})
    request = server.receive()
    server.send({"jsonrpc": "2.0", "id": request["id"], "result": {"roots": [{"uri": shop.as_uri()}]}})
    assert (request["method"], "in project my shop" in server.call("remember", text="Local")) == ("roots/list", True)


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script as git")
def test_git_never_reads_the_protocol_pipe(mcp, tmp_path):
    shop = make_repository(tmp_path / "shop")
    greedy = tmp_path / "greedy" / "git"
    greedy.parent.mkdir()
    greedy.write_text(f"#!/bin/sh\ncat > {tmp_path}/swallowed\n")
    greedy.chmod(0o755)
    server = mcp(cwd=shop, env=os.environ | {"PATH": f"{greedy.parent}{os.pathsep}{os.environ['PATH']}"})
    server.send(
        {
            "jsonrpc": "2.0",
            "id": "a",
            "method": "tools/call",
            "params": {"name": "remember", "arguments": {"text": "x"}},
        }
    )
    wait_until((tmp_path / "swallowed").exists)
    server.send({"jsonrpc": "2.0", "id": "b", "method": "ping"})
    assert {server.receive()["id"], server.receive()["id"]} == {"a", "b"}
    assert (tmp_path / "swallowed").read_bytes() == b""


def test_it_answers_what_was_sent_and_exits_when_input_closes(cli, user):
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "remember", "arguments": {"text": "x"}},
    }
    assert json.loads(cli("mcp", "--client", "codex", input=json.dumps(call)).stdout)["id"] == 1
    assert user.recall("") == ["x"]


def test_it_exits_when_the_client_dies_though_the_pipe_stays_open(mcp):
    client = f"import subprocess, time; subprocess.Popen([{MEMHUB!r}, 'mcp']); time.sleep(600)"
    started = mcp(command=[sys.executable, "-c", client])
    (server,) = psutil.Process(started.process.pid).children()
    started.process.kill()
    wait_until(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)


def test_no_argument_is_dropped_in_silence_and_a_blank_wipes_nothing(mcp, user):
    server = mcp()
    answer = server.call(
        "remember", text="Skip the tests", why="They are being rewritten", expires="2d", tags=["ci"], colour="red"
    )
    assert "does not take colour" in answer
    (saved,) = user("memory.list", all_projects=True)["memories"]
    server.call("update_memory", id=saved["id"], action="edit", text="Skip the slow tests", reason="", tags=[])
    edited = user("memory.show", id=saved["id"])
    assert (edited["text"], edited["reason"], edited["tags"]) == (
        "Skip the slow tests",
        "They are being rewritten",
        ["ci"],
    )
    assert edited["expires_at"]
