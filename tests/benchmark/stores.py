"""Large stores, built once into `.cache/` and copied for each run."""

import shutil
from contextlib import closing
from hashlib import sha256

from memhub.core.paths import Home
from memhub.hub import Hub
from memhub.search.model_files import identity
from memhub.store import migrations
from memhub.store.database import db, writing
from memhub.store.sqlite import connect
from tests.benchmark.corpora import Filler
from tests.support.machine import CACHE
from tests.support.search_model import add_model
from tests.support.users import User


def cached(bench, name, build):
    """A scratch copy of the folder that `build(folder)` makes. A change to the schema builds it again."""
    kept, copy = CACHE / "benchmark" / f"{name}-{_schema_digest()}", bench.scratch / name
    staged = kept.with_suffix(".partial")
    if not kept.exists():
        print(f"Building {name}, once…", flush=True)
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir(parents=True)
        build(staged)
        staged.rename(kept)
    shutil.rmtree(copy, ignore_errors=True)
    return shutil.copytree(kept, copy)


def _schema_digest():
    with closing(connect(":memory:")) as empty:
        migrations.apply_missing(empty)
        schema = empty.execute("SELECT sql FROM sqlite_master ORDER BY name").fetchall()
    return sha256(repr(schema).encode()).hexdigest()[:8]


def filled_store(bench, size):
    """`size` encoded memories on one partition, which is the slowest way to search them."""

    def fill(folder):
        hub, filler = Hub(Home(folder)), Filler()
        db.use(hub.home)
        for start in range(0, size, 1000):
            with writing():
                for number in range(start, start + 1000):
                    User(hub).remember(filler.memory(number))
        hub.close()

    def encode(folder):
        shutil.copytree(cached(bench, f"unencoded-{size}", fill), folder, dirs_exist_ok=True)
        add_model(folder)
        with closing(Hub(Home(folder))) as hub:
            User(hub)("model.index")

    # Vectors belong to one model and adapter, so a change to either encodes the store again.
    model = identity(add_model(bench.scratch / "model"))
    return cached(bench, f"memhub-{size}-{sha256(model.encode()).hexdigest()[:8]}", encode)
