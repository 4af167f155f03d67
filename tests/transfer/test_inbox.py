import json
import os
import subprocess
import sys

import pytest

from memhub.core.errors import Unavailable
from memhub.transfer.inbox import file as inbox_file
from memhub.transfer.inbox import operations as ingestion
from tests.support.programs import wait_until

TOKEN = "ghp_" + "a1" * 18


@pytest.fixture
def inbox(hub):
    return hub.home.folder("inbox") / "events.jsonl"


def append(path, data):
    with path.open("ab") as file:
        file.write(data if isinstance(data, bytes) else json.dumps(data).encode() + b"\n")


def texts(user):
    return sorted(memory["text"] for memory in user("memory.list", limit=1000)["memories"])


def test_a_line_becomes_a_memory_of_its_source_and_leaves_the_file(user, inbox, tmp_path):
    metadata = {"kind": "preference", "project": "shop", "tags": "time, db"}
    append(inbox, {"id": "e1", "source": "aider", "content": f"Store UTC {TOKEN}", "metadata": metadata})
    append(inbox, {"text": "Global, wherever the command runs"})

    assert user.at(tmp_path)("inbox.ingest")["saved"] == 2

    plain, full = user("memory.list")["memories"]
    assert [full[name] for name in ("text", "kind", "project", "tags", "author", "via")] == [
        *("Store UTC [masked]", "preference", "shop", ["time", "db"], "aider", "inbox")
    ]
    assert (plain["project"], plain["author"]) == ("unfiled", "inbox")
    assert inbox.read_bytes().strip() == b""
    assert user("inbox.ingest") == {"saved": 0, "already_known": 0, "set_aside": 0, "waiting": 0}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_half_written_line_waits_wherever_it_is_cut(user, inbox, encoding, ending):
    data = f'{{"text": "一"}}{ending}{ending}{{"text": "你好 🎉"}}'.encode(encoding)
    for byte in data:
        append(inbox, bytes([byte]))
        assert user("inbox.ingest")["set_aside"] == 0
    assert texts(user) == ["一", "你好 🎉"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b"not json", "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"kind": "note"}', "'text' is missing"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b'{"text": "x", "project": "new", "replaces": ["nope"]}', "no memory 'nope'"),
        (b'{"text": "%s"}' % (b"x" * 70_000), "64 KB"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_set_aside_with_its_reason_and_stops_nothing(user, inbox, line, reason):
    append(inbox, b'{"text": "Before"}\n' + line + b'\n{"text": "After"}\n')

    assert user("inbox.ingest")["set_aside"] == 1

    [reject] = user("inbox.show")["rejects"]
    assert (reject["number"], reject["line"]) == (2, line.decode(errors="replace"))
    assert reason in reject["reason"]
    assert (texts(user), user("project.list")["projects"]) == (["After", "Before"], [])
    assert user("inbox.clear") == {"cleared": 1}


def test_secrets_of_a_bad_line_stay_in_no_file(user, hub, inbox):
    append(inbox, json.dumps({"text": f'key:\n{TOKEN} password="hunter2x"'}).encode()[:-1] + b"\n")
    append(inbox, {"text": "x", "expires": TOKEN, "source": TOKEN})
    assert user("inbox.ingest")["set_aside"] == 2
    on_disk = b"".join(path.read_bytes() for path in hub.home.root.rglob("*") if path.is_file())
    assert b"ghp_a1" not in on_disk
    assert b"hunter2x" not in on_disk


def test_a_crash_before_the_line_is_wiped_does_not_bring_a_forgotten_memory_back(user, inbox, monkeypatch):
    def crash(*_):
        raise OSError(5, "Input/output error")

    append(inbox, {"text": "Once only"})
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(ingestion, "blank_out", crash)
        user("inbox.ingest")
    user("memory.forget", ids=[user("memory.list")["memories"][0]["id"]])

    user("inbox.ingest")

    assert (texts(user), inbox.read_bytes().strip()) == ([], b"")


def test_appends_that_race_with_ingestion_all_arrive_once(user, inbox, monkeypatch):
    monkeypatch.setattr(inbox_file, "_RETIRE_AT_BYTES", 200)
    writer = (
        "import sys, time\n"
        "for n in range(60):\n"
        "    with open(sys.argv[1], 'a') as file:\n"
        "        time.sleep(0.003)\n"
        '        file.write(\'{"text": "%s %d"}\\n\' % (sys.argv[2], n))\n'
    )
    writers = [subprocess.Popen([sys.executable, "-c", writer, inbox, name]) for name in ("left", "right")]
    results = []
    while any(process.poll() is None for process in writers):
        results.append(user("inbox.ingest"))
    results.append(user("inbox.ingest"))

    assert texts(user) == sorted(f"{name} {n}" for name in ("left", "right") for n in range(60))
    assert sum(result["already_known"] + result["set_aside"] for result in results) == 0


def test_a_spent_file_goes_only_once_no_writer_holds_it(user, inbox):
    def age_and_ingest():
        for path in inbox.parent.iterdir():
            os.utime(path, (0, 0))
        user("inbox.ingest")

    with inbox.open("ab", buffering=0) as held:
        held.write(b'{"text": "Early"}\n')
        for _ in range(3):
            age_and_ingest()
        held.write(b'{"text": "Late"}\n')
    for _ in range(3):
        age_and_ingest()

    assert (texts(user), list(inbox.parent.iterdir())) == (["Early", "Late"], [])


def test_a_linked_file_is_not_wiped(user, inbox, tmp_path):
    append(tmp_path / "own.jsonl", {"text": "Mine"})
    inbox.symlink_to(tmp_path / "own.jsonl")
    assert user("inbox.ingest")["saved"] == 0
    assert "Mine" in inbox.read_text()


def test_the_app_takes_lines_in_by_itself(user, inbox, server):
    append(inbox, {"text": "From a script"})
    assert wait_until(lambda: texts(user)) == ["From a script"]
