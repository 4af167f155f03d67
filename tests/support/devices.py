"""Several homes in one test, and what their stores hold."""

from contextlib import closing

from memhub.core.paths import Home
from memhub.hub import Hub
from memhub.store.sqlite import connect
from memhub.transfer.record_types import RECORD_TYPES
from tests.support.programs import git
from tests.support.users import User


def bare_repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "--bare")
    return str(folder)


def device(folder, remote=None, **options):
    user = User(Hub(Home(folder)))
    user("sync.add", remote=remote, **options) if remote else user("hub.status")
    return user


def sync(*users):
    for user in users:
        result = user("sync.now")
        assert result["ok"], result
    return result


def query(user, statement, *values):
    with closing(connect(user.hub.home.database)) as store:
        return store.execute(statement, values).fetchall()


def memories(user, state="active"):
    return sorted(text for (text,) in query(user, "SELECT text FROM memory WHERE state = ?", state))


def records(user):
    """Every live travelling record's content, by type and id."""
    user("hub.status")
    return {(name, row.id): row.content() for name, model in RECORD_TYPES.items() for row in model.where()}


def holds(user, text):
    """Whether the text is anywhere in the store's files."""
    found = any(text.encode() in path.read_bytes() for path in user.hub.home.root.glob("memhub.db*"))
    user.hub.close()  # Closing any file of a store drops this process's locks on it.
    return found


def fill(user):
    """A little of every kind of record. Returns the ids of some."""
    old = user.remember("Use npm", project="shop", tags=["tools"], entity="shop/build")
    new = user("memory.supersede", id=old, text="Use pnpm", reason="It is faster")["id"]
    user("memory.edit", id=new, text="Use pnpm 9")
    user("memory.annotate", ids=[new], note="Checked")
    user.as_agent("codex")("memory.feedback", id=new, verdict="helpful")
    user.remember('税率缓存放在Redis里 🚀\n=1+1 "quoted", <b>bold</b>', kind="lesson", pinned=True)
    user("memory.forget", ids=[user.remember("Soon forgotten", project="shop")])
    task = user("task.add", title="Fix cart", project="shop")["id"]
    user("task.note", id=task, text="Started")
    user("message.send", to="all", text="Hello", project="shop")
    return {"memory": new, "task": task}


def person(folder, name):
    user = device(folder)
    user("person.rename", name=name)
    return user


def ever_pushed(remote):
    """Every object of a bare repository, reachable or not."""
    return git(remote, "cat-file", "--batch-all-objects", "--batch", errors="replace")
