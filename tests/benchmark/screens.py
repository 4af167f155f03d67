"""Every page of the window at 100,000 memories and as many messages, for all projects and for the largest."""

import statistics
import time
from functools import partial
from itertools import islice

from memhub.core.paths import Home
from memhub.hub import Hub
from memhub.search.model_files import identity
from memhub.store.database import db, sql, writing
from memhub.web.server import Server
from tests.benchmark.corpora import Filler
from tests.benchmark.lived_in import PROJECTS, live_in
from tests.benchmark.stores import cached, filled_store
from tests.support.programs import make_repository
from tests.support.search_model import add_model
from tests.support.users import User
from tests.web.pages.crawling import Visitor, crawl
from tests.web.pages.records import furnish

SIZE, ROUNDS, TARGET_MS = 100_000, 7, 100
_WORKFLOWS, _SHOWN, _ANCHORED = 30, 5, 3000
_NARROW_FILTERS = ("tags=area-199", "kind=lesson&author=opencode")
# The slowest searches and filters are those that nothing matches.
_WORST_CASES = (
    *(f"{path}?q=zyzzyva" for path in ("/memories", "/tasks", "/messages", "/ui/search")),
    *(f"{path}?q=the" for path in ("/memories", "/tasks", "/messages", "/ui/search")),
    *(f"/memories?{name}=zyzzyva" for name in ("tags", "kind", "author")),
    "/ui/search?q=th",
    "/memories?tier=archive",
    # A search with a filter that few memories pass: by words alone, and by meaning too.
    *(f"/memories?q={words}&{only}" for words in ("the", "the+cache+fails") for only in _NARROW_FILTERS),
    "/memories?page=200",
    "/ui/search?q=%E7%BC%93%E5%AD%98",
    "/ui/search?q=%D0%BA%D1%8D%D1%88",
)


def run(bench):
    filler = Filler()
    _anchored_files(bench, filler)
    if bench.options.small:
        return
    home = _store(bench, filler)
    user = User(Hub(Home(home)))
    sentences = map(filler.memory, range(5 * SIZE, 6 * SIZE))
    furnish(user, bench.scratch, partial(next, sentences))
    for goal in islice(sentences, _WORKFLOWS):
        user("workflow.start", goal=goal, recipe="docs-cleanup", executor="codex", isolate=False, project=PROJECTS[0])
    user("setup.close")
    scopes = {"all": "all projects", user("project.show", name=PROJECTS[0])["id"]: "one project"}
    user.hub.close()
    server = Server(Hub(Home(home)), port=0).start()
    try:
        for scope, name in scopes.items():
            _measure(bench, server, scope, name, " ".join(filler.question(1).split()[2:5]))
    finally:
        server.stop()


def _anchored_files(bench, filler):
    """Home asks of every file that a memory is tied to whether it has changed."""
    lines = "".join(f"{filler.memory(number)}\n" for number in range(100))
    folder = make_repository(bench.scratch / "anchored", {f"src/{n}.py": f"# {n}\n{lines}" for n in range(_ANCHORED)})
    user = User(Hub(Home(bench.scratch / "anchored-home"))).at(folder)
    for number in range(_ANCHORED):
        user.remember(filler.memory(number), files=[f"src/{number}.py"])
    user("setup.close")
    user.hub.close()
    server = Server(Hub(user.hub.home), port=0).start()
    try:
        visitor = Visitor(server)
        _wait_for_jobs(server)
        bench.report(f"Home with {_ANCHORED:,} anchored files, ms", _time(visitor, "/")[0], at_most=TARGET_MS)
    finally:
        server.stop()


def _measure(bench, server, scope, name, words):
    visitor = Visitor(server)
    visitor.fetch(f"/?project={scope}")
    addresses = [address for address, _ in crawl(server, visitor.fetch, words, also=_WORST_CASES)]
    _wait_for_jobs(server)
    times = {address: _time(visitor, address) for address in addresses}
    slowest = sorted(times, key=times.get, reverse=True)
    for address in slowest[:_SHOWN]:
        wall, cpu = times[address]
        bench.report(f"{address[:44]}, {name}, ms", wall, at_most=TARGET_MS, detail=f"CPU {cpu:.0f} ms")
    middle = statistics.median(wall for wall, _ in times.values())
    bench.report(f"The median of {len(times)} pages, {name}, ms", middle, at_most=TARGET_MS)
    bench.report(f"Pages over {TARGET_MS} ms, {name}", sum(wall > TARGET_MS for wall, _ in times.values()), at_most=0)


def _time(visitor, address):
    """Median milliseconds on the clock, and of CPU in this process, which holds both the server and the visitor."""
    rounds = []
    for _ in range(ROUNDS):
        wall, cpu = time.perf_counter(), time.process_time()
        visitor.fetch(address)
        rounds.append((time.perf_counter() - wall, time.process_time() - cpu))
    return tuple(1000 * statistics.median(each) for each in zip(*rounds, strict=True))


def _wait_for_jobs(server):
    """The first backup, and the checks that opening Health starts."""
    while any(state.is_running for state in server.resident.scheduler.states().values()):
        time.sleep(0.2)


def _store(bench, filler):
    def build(folder):
        hub = Hub(Home(folder))
        live_in(User(hub), folder, SIZE, filler.memory)
        if not bench.options.no_model:
            _borrow_vectors(hub, filled_store(bench, SIZE))
        hub.close()

    model = "keywords" if bench.options.no_model else identity(add_model(bench.scratch / "model"))
    home = cached(bench, f"lived-in-{SIZE}-{model}", build)
    user = User(Hub(Home(home)))
    user("project.bind", name=PROJECTS[0], folder=str(home / PROJECTS[0]))
    user.hub.close()
    return home


def _borrow_vectors(hub, encoded):
    """From the store of the same sentences that `speed` uses, since encoding them takes a quarter of an hour."""
    add_model(hub.home.root)
    db.use(hub.home)
    sql("ATTACH ? AS encoded", str(Home(encoded).database))
    with writing():
        for table in ("memory_vector", "memory_token_signs"):
            sql(f"INSERT INTO {table} SELECT * FROM encoded.{table}")
        sql("UPDATE memory_vector SET shelf = (SELECT shelf FROM memory_document WHERE seq = memory_vector.seq)")
        sql("DELETE FROM memory_unencoded WHERE seq IN (SELECT seq FROM memory_vector)")
        sql("INSERT OR REPLACE INTO local_value SELECT * FROM encoded.local_value WHERE name = 'vectors:memory'")
    sql("DETACH encoded")
