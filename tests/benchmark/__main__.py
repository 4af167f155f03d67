"""`python -m tests.benchmark [PART...]`: measure, and compare each figure with its target. See docs/benchmarks.md."""

import argparse
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from tests.benchmark.bench import Bench
from tests.support.machine import find_program

# Each is a module here with `run(bench)`.
PARTS = (
    "start",
    "quality",
    "relevance",
    "history",
    "speed",
    "transfer",
    "teams",
    "collaboration",
    "screens",
    "idle",
)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all")
    files = {
        "--locomo": "LoCoMo's JSON file",
        "--faq": "Python's FAQ with its translations, as JSON",
        "--prompts": "labelled prompts, in place of data/prompts.json",
    }
    for flag, text in files.items():
        parser.add_argument(flag, type=lambda path: Path(path).resolve(), help=text)
    parser.add_argument("--no-model", action="store_true", help="measure the screens with keyword search alone")
    parser.add_argument("--small", action="store_true", help="leave out the largest stores, which are slow to build")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")
    with tempfile.TemporaryDirectory(prefix="memhub-benchmark-") as scratch:
        _isolate(Path(scratch))
        bench = Bench(Path(scratch), options)
        for part in options.parts or PARTS:
            import_module(f"tests.benchmark.{part}").run(bench)
        os.chdir(tempfile.gettempdir())
    sys.exit(1 if bench.missed else 0)


def _isolate(scratch):
    """A scratch home, and a PATH with git alone."""
    (scratch / "path").mkdir()
    (scratch / "path" / "git").symlink_to(find_program("git"))
    os.environ.clear()
    os.environ.update(HOME=str(scratch), MEMHUB_HOME=str(scratch / "hub"), PATH=str(scratch / "path"), LANG="C.UTF-8")
    os.chdir(scratch)


main()
