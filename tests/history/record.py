"""Record `samples/` again from the real tools and the mock model: python -m tests.history.record

Each holds one conversation: a command fails, a file is read and one is made, the command passes, and the tool answers.
A second turn then meets a usage limit. The tools' own long texts are cut out.
"""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from memhub.history import sources
from tests.history.samples import ANSWER, ERROR, FOLDER, HOME, LATER, REQUEST
from tests.support.programs import make_repository
from tests.support.real_clients import SIX, RealClient, creating, reading, running


def record(id, home):
    check = f'[ -f discounts.py ] || {{ echo "{ERROR}" >&2; exit 1; }}'
    shop = make_repository(home / "shop", {"check.sh": check, "cart.py": "TOTAL = 0\n"})
    tool, test = RealClient(id, home, shop), running(id, "sh check.sh")
    calls = test, reading(id, shop / "cart.py"), creating(id, shop / "discounts.py", "RATES = 1"), test
    tool.ask(REQUEST, *calls, arguments=tool.unattended, then={"say": ANSWER})
    file = next(sources.files_of(id))
    about = next(
        item for items in file.format.read(Path(file.path), *file.format.parts(Path(file.path)), {}) for item in items
    )
    tool.ask(LATER, resuming=about.session, then={"stop": "limit"})
    shutil.rmtree(FOLDER / id, ignore_errors=True)
    for path in (*(Path(each.path) for each in sources.files_of(id)), *home.glob(".gemini/tmp/*/.project_root")):
        target = FOLDER / id / str(path.relative_to(home)).replace(str(home).replace("/", "-"), HOME.replace("/", "-"))
        target.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".db":
            target, text = target.with_suffix(".db.sql"), _dump(path)
        elif path.suffix == ".jsonl":
            lines = (_cut(json.loads(line)) for line in path.read_text(encoding="utf-8").splitlines())
            text = "".join(json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n" for line in lines)
        else:
            text = path.read_text(encoding="utf-8")
        text = text.replace(str(home)[1:], HOME[1:]).replace(str(home).replace("/", "-"), HOME.replace("/", "-"))
        target.write_text(text.replace(str(Path(__file__).parents[2]), "/opt"), encoding="utf-8")


def _cut(value):
    if isinstance(value, dict):
        return {
            name: _cut(each)
            for name, each in value.items()
            if name not in ("tools", "shape", "state", "attachment_data")
        }
    if isinstance(value, list):
        return list(map(_cut, value[:6]))
    return f"{value[:30]}[cut]{value[-30:]}" if isinstance(value, str) and len(value) > 260 else value


def _dump(path):
    with closing(sqlite3.connect(path)) as database:
        starts = tuple(
            f"{verb} {quote}{table}{quote}"
            for verb, quote in (("CREATE TABLE", "`"), ("INSERT INTO", '"'))
            for table in ("session", "message", "part")
        )
        return "".join(f"{statement}\n" for statement in database.iterdump() if statement.startswith(starts))


if __name__ == "__main__":
    for each in SIX:
        with tempfile.TemporaryDirectory(prefix="sam") as scratch:
            folder = Path(scratch, "home").resolve()
            folder.mkdir()
            programs = Path(scratch, "bin")
            programs.mkdir()
            for name in ("git", "sh", "bash", "env", "cat", "uname"):
                (programs / name).symlink_to(shutil.which(name, path=os.defpath))
            os.environ.clear()
            os.environ.update(HOME=str(folder), PATH=str(programs))
            record(each, folder)
