"""Saving and recalling through MCP: beside agent-memory-bridge, and at ten times the size."""

from contextlib import closing

from tests.benchmark.bench import hit_ids, mcp_server, medians, resident_megabytes, running_app
from tests.benchmark.corpora import Filler
from tests.benchmark.peers import start_bridge
from tests.benchmark.stores import cached, filled_store

SMALL, LARGE, ROUNDS = 10_000, 100_000, 200


def run(bench):
    filler = Filler()
    questions = [filler.question(number * 37) for number in range(ROUNDS)]
    additions = [filler.memory(LARGE + number) for number in range(ROUNDS)]
    small = filled_store(bench, SMALL)

    def fill_bridge(folder):
        with closing(start_bridge(folder)) as server:
            for number in range(SMALL):
                server.call("store", namespace="global", content=filler.memory(number), kind="memory")

    def recall_from(server):
        def recall(number):
            assert hit_ids(server.call("recall", query=questions[number], limit=5))

        return recall

    with closing(start_bridge(cached(bench, f"bridge-{SMALL}", fill_bridge))) as bridge:

        def recall_from_bridge(number):
            bridge.call("recall", namespace="global", query=questions[number], kind="memory", limit=5)

        with running_app(small), mcp_server(small) as ours:
            times = medians(ROUNDS, recall_from(ours), recall_from_bridge)
            bench.compare("Recall at 10,000, app running, against agent-memory-bridge", *times, at_most=0.7)
        with mcp_server(small) as ours:
            times = medians(ROUNDS, recall_from(ours), recall_from_bridge)
            bench.compare("Recall at 10,000, app closed, against agent-memory-bridge", *times, at_most=0.7)
            times = medians(
                ROUNDS,
                lambda number: ours.call("remember", text=additions[number]),
                lambda number: bridge.call("store", namespace="global", content=additions[number], kind="memory"),
            )
            bench.compare("Store at 10,000 with its nearest, against agent-memory-bridge", *times, at_most=4)
    if not bench.options.small:
        with mcp_server(small) as ours, mcp_server(filled_store(bench, LARGE)) as bigger:
            times = medians(ROUNDS, recall_from(bigger), recall_from(ours))
            bench.compare("Recall at 100,000, against 10,000", *times, at_most=5)
            bench.report("Resident at 100,000, MB", resident_megabytes(bigger.process), at_most=400)
