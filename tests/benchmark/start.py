"""From starting the MCP server to its list of tools, and a hook from start to exit, beside server-memory."""

import json
import statistics
import subprocess
import time
from contextlib import ExitStack, closing

import psutil

from tests.benchmark import corpora
from tests.benchmark.bench import mcp_server, medians, resident_megabytes, running_app
from tests.benchmark.peers import server_memory_starter
from tests.benchmark.stores import filled_store
from tests.support.mcp_client import McpProcess
from tests.support.programs import MEMHUB

ROUNDS = 21


def run(bench):
    home = filled_store(bench, 10_000)
    starters = {
        "ours": lambda: McpProcess("benchmark", "--home", str(home)),
        "theirs": server_memory_starter(bench.scratch),
    }
    samples = {name: [] for name in starters}
    for _ in range(ROUNDS):
        for name, start in starters.items():
            samples[name].append(start_and_list(start))
    ours, theirs = ([statistics.median(column) for column in zip(*samples[name], strict=True)] for name in starters)
    bench.compare("Start to tools/list, against server-memory", ours[0], theirs[0], at_most=0.75)
    bench.report("Resident at that point, MB", ours[1], at_most=45, detail=f"server-memory: {theirs[1]:.0f}")
    bench.report("Tools listed", ours[2], at_most=13)
    bench.report("Size of the list, bytes", ours[3], at_most=8000)

    with running_app(home):
        _measure_hook(bench, home, "session-start", "app running", starters["theirs"], 1)
        _measure_hook(bench, home, "prompt", "app running", starters["theirs"], 0.5)
    _measure_hook(bench, home, "prompt", "app closed", starters["theirs"], 4)
    _measure_idle_servers(bench, home)


def _measure_idle_servers(bench, home):
    with ExitStack() as stack:
        servers = [stack.enter_context(mcp_server(home)) for _ in range(30)]
        for server in servers:
            server.call("recall", query="how do we deploy?")
        time.sleep(22)
        private = sum(psutil.Process(server.process.pid).memory_full_info().uss for server in servers) / 1e6
    bench.report("30 servers that have searched, app closed: private MB", private)


def _measure_hook(bench, home, hook, state, start_peer, target):
    filler, printed, peer_times = corpora.Filler(), [], []
    command = [MEMHUB, "hook", hook, "--client", "claude-code", "--home", home]

    def run_hook(number):
        payload = {
            "session_id": f"{hook}-{state}-{number}",
            "cwd": str(bench.scratch),
            "prompt": filler.question(number),
        }
        printed.append(subprocess.run(command, input=json.dumps(payload).encode(), capture_output=True).stdout)

    hook_time, _ = medians(ROUNDS, run_hook, lambda _: peer_times.append(start_and_list(start_peer)[0]))
    assert any(printed), f"The {hook} hook never had anything to say"
    bench.compare(f"The {hook} hook, {state}, against server-memory", hook_time, statistics.median(peer_times), target)


def start_and_list(start):
    started = time.perf_counter()
    with closing(start()) as server:
        server.initialize()
        tools = server.tools()
        elapsed = time.perf_counter() - started
        return elapsed, resident_megabytes(server.process), len(tools), len(json.dumps(tools))
