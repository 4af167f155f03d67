"""Reading the tools' own files: whole, in pieces, damaged, and gone."""

import json
import os
import random
import sqlite3
import tracemalloc
from contextlib import closing

import pytest
import zstandard

from memhub.core.errors import Refused, Unavailable
from memhub.history import database
from tests.history import samples
from tests.history.samples import ANSWER, ERROR, LATER, REQUEST
from tests.support.real_clients import SIX

LOGS = [id for id in SIX if id != "opencode"]
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" * 2


def titles(user):
    return [each["title"] for each in user("history.list", limit=100)["conversations"]]


def everything(user):
    user("history.index")
    shown = [user("history.show", id=each["id"]) for each in user("history.list")["conversations"]]
    return [each | {"events": [event | {"id": 0} for event in each["events"]]} for each in shown]


def afresh(user):
    user("history.disable"), user("history.enable")
    return everything(user)


def holds(hub, text):
    return any(text.encode() in path.read_bytes() for path in hub.home.root.glob("history.db*"))


@pytest.mark.parametrize("id", SIX)
def test_a_real_tool_s_conversation_is_read_and_nothing_is_written_beside_it(user, user_home, shop, id):
    path = samples.install(id, user_home)
    before = path.read_bytes(), sorted(path.parent.iterdir())

    (shown,) = everything(user)

    events = [
        (each["kind"], each["text"], each["status"] or 0, each["error"])
        for each in shown["events"]
        if "cat " not in each["text"]
    ]
    assert events[:6] == [
        ("user", REQUEST, 0, ""),
        ("command", "sh check.sh", 1, ERROR),
        ("edit", "discounts.py", 0, ""),
        ("command", "sh check.sh", 0, ""),
        ("answer", ANSWER, 0, ""),
        ("user", LATER, 0, ""),
    ]
    assert (shown["client"], shown["project"]) == (id, "shop")
    assert shown["ending"] == ("unfinished" if id == "gemini" else "limit")  # Gemini CLI writes nothing of a 429.
    assert [(tool["skipped"], tool["problem"]) for tool in user("history.status")["tools"]] == [(0, "")]
    assert (path.read_bytes(), sorted(path.parent.iterdir())) == before


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("id", LOGS)
def test_reading_in_pieces_equals_reading_at_once_however_it_is_damaged(user, user_home, shop, id, seed):
    path, chance = samples.install(id, user_home), random.Random(seed)
    lines = path.read_bytes().splitlines(keepends=True)
    for place in chance.sample(range(len(lines)), seed * len(lines) // 10):
        lines[place] = _mutated(lines[place], chance)
    data, cuts = b"".join(lines), sorted(chance.sample(range(sum(map(len, lines))), 12))
    for cut in (*cuts, None):
        path.write_bytes(data[:cut])
        os.utime(path, (1.8e9, 1.8e9))
        user("history.index")
    in_pieces, status = everything(user), user("history.status")["tools"]
    assert (afresh(user), user("history.status")["tools"]) == (in_pieces, status)


def _mutated(line, chance):
    if chance.random() < 0.3:
        return line[: chance.randrange(len(line))] + chance.choice([b"\n", b"\xff\x00\n", b"[]\n"])
    record = holder = json.loads(line)
    name = chance.choice(list(holder))
    while isinstance(holder[name], dict | list) and holder[name] and chance.random() < 0.8:
        holder = holder[name]
        name = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    holder[name] = chance.choice([None, 7, 1e400, -(2**80), "", "\ud83d\x00", [], [1], {}, {"a": None}, True])
    return json.dumps(record).encode() + b"\n"


def test_opencode_s_rows_are_followed_as_they_change_under_a_lock(user, user_home, shop):
    with closing(sqlite3.connect(samples.install("opencode", user_home), isolation_level=None)) as store:
        store.execute("PRAGMA journal_mode = WAL")
        user("history.index")
        store.execute("PRAGMA locking_mode = EXCLUSIVE")
        store.execute(
            "UPDATE part SET data = replace(data, 'students', 'pensioners'), time_updated = time_updated + 9e6"
        )
        assert "pensioners" in user("history.search", query="pensioners")["results"][0]["text"]
        assert user("history.search", query="students")["results"] == []
        assert everything(user) == afresh(user)
        store.execute("DELETE FROM session")
        assert titles(user) == []


def test_a_rollout_that_codex_has_archived_and_compressed_stays_the_same_conversation(user, user_home, shop):
    path = samples.install("codex", user_home)
    before = everything(user)
    (user_home / ".codex/archived_sessions").mkdir()
    (user_home / f".codex/archived_sessions/{path.name}.zst").write_bytes(zstandard.compress(path.read_bytes()))
    path.unlink()
    assert everything(user) == before == afresh(user)


def test_a_newer_format_is_counted_and_named(user, talk):
    talk("Fix the cart")
    assert user("history.status")["tools"][0]["problem"] == ""
    newer = talk("x")
    newer.path.write_text('{"type": "turn.v9", "body": "Fix the cart"}\n' * 5)
    os.utime(newer.path, (1.9e9, 1.9e9))
    (tool,) = user("history.status")["tools"]
    assert (tool["conversations"], tool["skipped"]) == (1, 5) and "cannot be read" in tool["problem"]


def test_a_line_of_50_mb_is_passed_over_without_being_held(user, talk):
    conversation = talk("Look at this")
    with conversation.path.open("ab") as file:
        file.writelines([b'{"type": "user", "image": "', *[b"A" * 2**20] * 50, b'"}\n'])
    conversation.answer("It is a cat")
    tracemalloc.start()
    status = user("history.index")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6 and status["tools"][0]["skipped"] == 1
    assert user("history.search", query="cat")["results"][0]["text"] == "It is a cat"


def test_secrets_file_contents_and_our_own_words_are_not_kept(user, hub, talk):
    conversation = talk(
        f"Use the token {SECRET}\n<system-reminder>zanzibar</system-reminder>\n# From MemHub\n- timbuktu"
    )
    conversation.call("Bash", f"fatal: bad credentials {SECRET}", command=f"curl -H 'Authorization: Bearer {SECRET}' x")
    conversation.call("Bash", command="cat > a.txt <<'EOF'\nkathmandu\nEOF").answer(
        "word " * 1800 + SECRET + " word" * 3000
    )
    user("history.index")
    assert holds(hub, "Use the token")
    assert not any(
        holds(hub, text) for text in (SECRET[4:20], SECRET[4:20].lower(), "zanzibar", "timbuktu", "kathmandu")
    )
    assert os.name == "nt" or database.path_in(hub.home).stat().st_mode & 0o077 == 0


def test_what_a_fork_copied_is_found_once(user, talk):
    original = talk("Rename the zanzibar module").answer("Renamed")
    user("history.index")
    fork = talk("x")
    fork.path.write_bytes(original.path.read_bytes())
    fork.user("Now the tests")
    assert [each["session"] for each in user("history.search", query="zanzibar")["results"]] == [original.session]
    assert "zanzibar" in user("history.brief", id=fork.session)["text"]


def test_a_subagent_s_edits_are_its_parent_s_and_its_prompt_is_not_the_user_s(user, talk):
    parent, child = talk("Tidy the cart"), talk("Subagent, look around").edit("cart.py")
    (folder := parent.path.with_suffix("") / "subagents").mkdir(parents=True)
    child.path.rename(folder / "agent-1.jsonl")
    brief = user("history.brief")
    assert brief["files"] == ["cart.py"] and "look around" not in brief["text"] and len(titles(user)) == 1


def test_one_cleaned_up_through_age_is_kept_and_one_deleted_sooner_goes(user, hub, talk):
    old, young = talk("About zanzibar", seconds_ago=40 * 86400), talk("About timbuktu")
    user("history.index")
    old.path.unlink(), young.path.unlink()
    assert titles(user) == ["About zanzibar"] and not holds(hub, "timbuktu")
    user("settings.set", name="history.keep_days", value=0)
    assert titles(user) == [] and not holds(hub, "zanzibar")


@pytest.mark.parametrize("what", ["conversation", "project", "tool"])
def test_what_is_left_out_is_erased_and_stays_out_until_it_is_allowed(user, hub, talk, what):
    conversation = talk("About zanzibar")
    id = user("history.list")["conversations"][0]["id"]
    name = {"conversation": id, "project": "shop", "tool": "Claude Code"}[what]
    user("history.forget", id=id) if what == "conversation" else user("history.leave_out", names=[name])
    conversation.user("More about zanzibar")
    assert everything(user) == [] and not holds(hub, "zanzibar")
    assert afresh(user) == []
    user("history.allow", names=[name])
    assert titles(user) == ["About zanzibar"]


def test_turning_it_off_deletes_the_index_and_counting_makes_none(user, agent, hub, talk):
    talk("About zanzibar")
    user("history.index"), user("history.disable")
    found = user("history.find")
    assert (found["conversations"], [each["name"] for each in found["projects"]]) == (1, ["shop"])
    assert list(hub.home.root.glob("history.db*")) == []
    for who, name in ((user, "history.list"), (agent, "history.enable")):
        with pytest.raises(Refused):
            who(name)


def test_a_damaged_index_says_so_and_stops_no_briefing(user, hub, shop):
    user.at(shop).remember("Use pnpm")
    database.path_in(hub.home).write_bytes(b"nonsense" * 900)
    with pytest.raises(Unavailable, match="off and on"):
        user("history.list")
    assert "Use pnpm" in user.at(shop)("briefing.show")["text"]
    assert afresh(user) == []
