"""`python -m tests.store.keep`: write a store, exports and a sync branch, which every later version must read.

Run it for each release. The files of released versions are never changed.
"""

import gzip
import json
import os
import tempfile
from contextlib import closing
from pathlib import Path

from memhub import __version__
from memhub.store.sqlite import connect
from tests.support.devices import bare_repository, device, fill, person, records, sync
from tests.support.programs import git
from tests.transfer import samples

FOLDER = Path(__file__).with_name("kept")
EXPORTS = ("jsonl", "csv", "md")


def build(scratch):
    """Records of each kind, a history, a tombstone, an import that can be undone and an open conflict."""
    remote = bare_repository(scratch / "remote.git")
    user, other = device(scratch / "home", remote), device(scratch / "other", remote)
    ids = fill(user)
    user("context.add", title="Tools", query="pnpm", project="shop")
    user("state.set", key="release", value="draft", project="shop")
    user("prompt.add", name="greet", text="Hello {{ name }}")
    user("task.add", title="Checked work", verify="git status", project="shop")
    sync(user, other)
    user("memory.edit", id=ids["memory"], text="Use pnpm 10")
    other("memory.edit", id=ids["memory"], text="Use pnpm 11")
    sync(other, user)
    user("data.import", path=str(samples.memory_hub(scratch / "theirs")))
    user("settings.set", name="profile", value="Keep it short")
    sync(user)
    return user, remote


def keep_a_team(scratch):
    remote = bare_repository(scratch / "team.git")
    ada, grace = person(scratch / "ada", "Ada"), person(scratch / "grace", "Grace")
    ada.remember("Prices are in cents", project="shop", pinned=True)
    withdrawn = ada.remember("Withdrawn", project="shop")
    ada("sync.add", remote=remote, projects=["shop"])
    sync(ada)
    grace("sync.add", remote=remote)
    grace.as_agent("codex").remember("Tax is rounded down", project="shop")
    grace("task.add", title="Add coupons", to="Ada", project="shop")
    ada("memory.edit", id=withdrawn, private=True)
    sync(grace, ada, grace)
    git(remote, "bundle", "create", FOLDER / f"{__version__}.team.bundle", "memhub-sync")


def keep_travelling_formats(user, remote):
    for suffix in EXPORTS:
        user("data.export", path=str(FOLDER / f"{__version__}.export.{suffix}"))
    git(remote, "bundle", "create", FOLDER / f"{__version__}.sync.bundle", "memhub-sync")


def main():
    with tempfile.TemporaryDirectory(prefix="memhub-") as scratch:
        os.environ.update(HOME=scratch, USERPROFILE=scratch, MEMHUB_HOME=scratch)
        user, remote = build(Path(scratch))
        FOLDER.mkdir(exist_ok=True)
        keep_a_team(Path(scratch))
        keep_travelling_formats(user, remote)
        expected = [
            {"type": kind, "id": id, "content": content} for (kind, id), content in sorted(records(user).items())
        ]
        user.hub.close()
        with closing(connect(user.hub.home.database)) as store:
            store.execute("VACUUM")
        (FOLDER / f"{__version__}.db.gz").write_bytes(gzip.compress(user.hub.home.database.read_bytes(), mtime=0))
        lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in expected)
        (FOLDER / f"{__version__}.jsonl").write_text(lines, encoding="utf-8")
    print(f"Kept {len(expected)} records of version {__version__} in {FOLDER}")


if __name__ == "__main__":
    main()
