"""One change to a teammate: in a small team, in a large one, and from a store with many projects."""

import json

from tests.benchmark.bench import medians
from tests.benchmark.corpora import Filler
from tests.support.devices import bare_repository, person, query, sync

SMALL, LARGE, PEOPLE, PROJECTS, ROUNDS = 10_000, 100_000, 20, 2_000, 15


def run(bench):
    filler, folder = Filler(), bench.scratch / "teams"
    teams = [
        _team(folder / "small", filler, SMALL),
        _team(folder / "large", filler, LARGE, people=PEOPLE),
        _team(folder / "projects", filler, SMALL, projects=PROJECTS),
    ]

    def one_change(ada, grace):
        def carry(number):
            ada.remember(filler.memory(LARGE + number), project="shop")
            assert sync(ada, grace)["remotes"][0]["received"] == 1

        return carry

    small, large, crowded = medians(ROUNDS, *(one_change(*pair) for pair in teams))
    bench.compare(f"One change with {PEOPLE} people and {LARGE:,}, against 2 and {SMALL:,}", large, small, at_most=2)
    bench.compare(f"The same with {PROJECTS:,} projects in each store", crowded, small, at_most=2)
    teams[-1][1].hub.close()


def _team(folder, filler, memories, people=2, projects=0):
    """Two of its people. The others join while it is small, and each saves something."""
    remote = bare_repository(folder / "team.git")
    ada, grace, *others = everyone = [person(folder / str(number), f"Person {number}") for number in range(people)]
    ada("sync.add", remote=remote, projects=["shop"])
    sync(ada)
    for number, user in enumerate(everyone[1:]):
        user("sync.add", remote=remote)
        user.remember(filler.memory(2 * LARGE + number), project="shop")
        sync(user)
    _import(ada, folder, ((filler.memory(number), "shop") for number in range(memories)))
    for user in (ada, grace) if projects else ():
        _import(user, folder, ((f"Note {number}", f"project-{number}") for number in range(projects)))
    sync(ada, grace, ada, grace)
    assert query(grace, "SELECT count(*) FROM memory") == [(memories + 1 + len(others) + projects,)]
    return ada, grace


def _import(user, folder, memories):
    path = folder / "memories.jsonl"
    path.write_text("".join(json.dumps({"text": text, "project": name}) + "\n" for text, name in memories))
    user("data.import", path=str(path))
