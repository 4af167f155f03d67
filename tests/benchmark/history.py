"""History: finding the right conversation, and the time and room that indexing takes."""

import json
import os
import shutil
import statistics
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import psutil

from memhub.core.paths import Home
from memhub.hub import Hub
from tests.benchmark import corpora, transcripts
from tests.benchmark.bench import medians, resident_megabytes, running_app
from tests.benchmark.peers import server_memory_starter
from tests.benchmark.start import start_and_list
from tests.support.programs import MEMHUB, Cli
from tests.support.search_model import add_model
from tests.support.users import User

ROUNDS = 15


def run(bench):
    _lasting_turns(bench)
    if bench.options.locomo:
        _locomo(bench)
    indexing, search = _speed(bench, 200)
    if not bench.options.small:
        more_indexing, more_search = _speed(bench, 2000)
        bench.compare("Indexing 2 GB, against 200 MB", more_indexing, indexing, at_most=12)
        bench.compare("A search in 2 GB, against 200 MB", more_search, search, at_most=3)


@contextmanager
def _person(bench, name):
    """With a home of their own, and History on."""
    home = bench.scratch / name
    os.environ.update(HOME=str(home), MEMHUB_HOME=str(home / "hub"))
    try:
        with closing(Hub(Home())) as hub:
            User(hub)("history.enable")
            yield home, User(hub)
    finally:
        os.environ.update(HOME=str(bench.scratch), MEMHUB_HOME=str(bench.scratch / "hub"))
        shutil.rmtree(home)


def _lasting_turns(bench):
    labelled = corpora.prompts(bench.options.prompts)
    others = [prompt["text"] for project in labelled["projects"] for prompt in project["prompts"]]
    others += (turn["text"] for turn in labelled["turns"] if not turn["lasting"])
    with _person(bench, "turns") as (home, user):
        add_model(home / "hub")

        def share(texts):
            return statistics.mean(
                "`remember`" in user.as_agent("codex")("briefing.prompt", text=each)["text"] for each in texts
            )

        bench.report(
            "Lasting turns caught", share(turn["text"] for turn in labelled["turns"] if turn["lasting"]), at_least=0.6
        )
        bench.report("Other turns and prompts that bring the line", share(others), at_most=0.05)


def _locomo(bench):
    places = {"words alone": [], "with the model": []}
    for conversation in corpora.locomo(bench.options.locomo):
        with _person(bench, conversation.name) as (home, user):
            transcripts.write_locomo(home, conversation)
            for method, own in places.items():
                if method == "with the model":
                    add_model(home / "hub")
                user("history.index")
                for question, evidence in conversation.questions:
                    found = [each["session"] for each in user("history.search", query=question)["results"]]
                    right = {turn.partition(":")[0] for turn in evidence}
                    own.append(next((place for place, each in enumerate(found) if each in right), 5))
    for method, own in places.items():
        for top, target in ((1, 0.68), (5, 0.9)):
            share = statistics.mean(place < top for place in own)
            name = f"LoCoMo's right conversation in the top {top}, {method}"
            bench.report(name, share, at_least=target if method == "with the model" else None, detail=f"of {len(own)}")


def _speed(bench, megabytes):
    """The time of indexing by words, and of a search."""
    with _person(bench, f"history-{megabytes}") as (home, user):
        session, paths = transcripts.write(home, megabytes), list(home.glob(".claude/projects/*/*.jsonl"))
        started = time.process_time()
        for path in paths:
            with path.open("rb") as file:
                for line in file:
                    json.loads(line)
        parsing, started = time.process_time() - started, time.perf_counter()
        with subprocess.Popen(
            [MEMHUB, "history", "index"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as child:
            peak = _peak_megabytes(child)
        indexing, label = time.perf_counter() - started, f"{megabytes} MB"
        bench.compare(f"{label} made searchable by words, against json.loads", indexing, parsing, at_most=12)
        bench.report(f"{label}: peak memory, MB", peak, at_most=150)
        share = user("history.status")["index_bytes"] / sum(path.stat().st_size for path in paths)
        bench.report(f"{label}: the index, as a share of the source", share, at_most=0.15)
        filler, start_peer, peer_times = corpora.Filler(), server_memory_starter(bench.scratch), []

        def search(query):
            return Cli().json("history", "search", query, "--all-projects")["results"]

        def append_and_find(number):
            session.add("user", f"Rename zanzibar{number}")
            session.save()
            assert f"zanzibar{number}" in search(f"zanzibar{number}")[0]["text"]

        with running_app(home / "hub"):
            searching, appending, _ = medians(
                ROUNDS,
                lambda number: search(filler.question(number)),
                append_and_find,
                lambda _: peer_times.append(start_and_list(start_peer)[0]),
            )
        for name, own in (("a search", searching), ("a turn appended and found", appending)):
            bench.compare(
                f"{label}: {name}, against server-memory's start", own, statistics.median(peer_times), at_most=1
            )
        return indexing, searching


def _peak_megabytes(child):
    peak = 0
    with suppress(psutil.Error):
        while child.poll() is None:
            peak = max(peak, resident_megabytes(child))
            time.sleep(0.05)
    return peak
