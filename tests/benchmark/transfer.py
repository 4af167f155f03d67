"""Importing and syncing at 10,000 memories and at ten times that."""

import json
import shutil
import subprocess
import sys

from tests.benchmark.bench import medians
from tests.benchmark.corpora import Filler
from tests.support.devices import bare_repository, device, query, sync
from tests.support.programs import MEMHUB

SMALL, LARGE, ROUNDS = 10_000, 100_000, 15
# A child's peak starts at its parent's size, so a small process has to start it.
_MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
)


def run(bench):
    filler, folder = Filler(), bench.scratch / "transfer"
    folder.mkdir()
    for size in (SMALL, LARGE):
        with (folder / f"{size}.jsonl").open("w") as file:
            for number in range(size):
                print(json.dumps({"text": filler.memory(number), "project": f"project-{number % 10}"}), file=file)
    # The small one runs before and after, so that a change in the machine's load weighs on both sides.
    (before, small_peak), (seconds, peak), (after, _) = (
        _usage("import", folder / f"{size}.jsonl", "--home", folder / home)
        for size, home in ((SMALL, "small"), (LARGE, "large"), (SMALL, "again"))
    )
    bench.compare("Import of 100,000, against 10,000, CPU time", seconds, (before + after) / 2, at_most=12)
    bench.report("Import of 100,000, peak MB", peak, at_most=150, detail=f"{small_peak:.0f} MB at 10,000")

    few, many = (_import_projects(folder, count) for count in (200, 2000))
    bench.compare("Import of 2,000 projects, against 200, CPU time", many, few, at_most=12)

    pairs = []
    for size, home in ((SMALL, folder / "small"), (LARGE, folder / "large")):
        desk = device(home, bare_repository(folder / f"{size}.git"))
        assert query(desk, "SELECT count(*) FROM memory") == [(size,)]
        seconds, peak = _usage("sync", "now", "--home", home)
        bench.report(f"First push of {size:,}, CPU seconds", seconds, detail=f"peak {peak:.0f} MB")
        desk.hub.close()
        laptop = shutil.copytree(home, folder / f"{size}-copy", ignore=shutil.ignore_patterns("backups"))
        pairs.append((desk, device(laptop)))

    def one_change(desk, laptop):
        def carry(number):
            desk.remember(filler.memory(LARGE + number), project="project-0")
            assert sync(desk, laptop)["remotes"][0]["received"] == 1

        return carry

    small, large = medians(ROUNDS, *(one_change(*pair) for pair in pairs))
    bench.compare("One change to another device at 100,000, against 10,000", large, small, at_most=1.5)
    pairs[-1][1].hub.close()


def _import_projects(folder, count):
    path = folder / f"{count}-projects.jsonl"
    path.write_text("".join(json.dumps({"text": f"Note {n}", "project": f"project-{n}"}) + "\n" for n in range(count)))
    return _usage("import", path, "--home", folder / f"{count}-projects")[0]


def _usage(*arguments):
    """The CPU seconds and the peak megabytes of one command."""
    command = [sys.executable, "-c", _MEASURE, MEMHUB, *arguments]
    seconds, peak = map(float, subprocess.run(command, capture_output=True, check=True).stdout.split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)
