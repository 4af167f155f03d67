"""The editors' stores, written here as their documents describe them."""

import json
import sqlite3
from contextlib import closing

import pytest
import zstandard

from memhub.history.sources import roots_of

ASKED, ANSWERED, TIME = "Why is the cart stale?", "The cache key lacked the locale.", 1784278800000
EDIT = {"type": "tool_use", "id": "t1", "name": "write_to_file", "input": {"path": "cart.py"}}
MESSAGES = [
    {
        "role": "user",
        "content": [{"type": "text", "text": f"<task>{ASKED}</task><environment_details>x</environment_details>"}],
    },
    {"role": "assistant", "content": [EDIT]},
    {"role": "assistant", "content": ANSWERED},
]


def put(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in records))


def database(path, table, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as store, store:
        store.execute(f"CREATE TABLE {table}")
        store.executemany(f"INSERT INTO {table.split()[0]} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def cursor_editor(shop):
    call = {"name": "search_replace", "rawArgs": '{"file_path": "cart.py"}', "status": "completed"}
    bubbles = [
        {"type": 1, "text": ASKED, "workspaceUris": [shop.as_uri()]},
        {"type": 2, "toolFormerData": call},
        {"type": 2, "text": ANSWERED},
    ]
    chat = {"createdAt": TIME, "fullConversationHeadersOnly": [{"bubbleId": str(number)} for number in range(4)]}
    rows = [(f"bubbleId:c1:{number}", json.dumps(each)) for number, each in enumerate(bubbles)]
    rows += [("composerData:c1", json.dumps(chat)), ("composerData:c2", None), ("bubbleId:c1:3", None)]
    database(roots_of("cursor")[0] / "globalStorage/state.vscdb", "cursorDiskKV (key TEXT UNIQUE, value BLOB)", *rows)


def cursor_agent(shop):
    root = roots_of("cursor")[1]
    put(root.parent / "chats/9f/c1/meta.json", {"cwd": str(shop)})
    put(root / "shop/agent-transcripts/c1/c1.jsonl", *({"role": each["role"], "message": each} for each in MESSAGES))


def vscode(shop):
    folder = roots_of("vscode")[0] / "workspaceStorage/9f"
    put(folder / "workspace.json", {"folder": shop.as_uri()})
    put(
        folder / "chatSessions/c1.jsonl",
        {"kind": 0, "v": {"requests": []}},
        {
            "kind": 2,
            "k": ["requests"],
            "v": [{"timestamp": TIME, "message": {"text": ASKED}, "response": [{"value": "Hm"}]}],
        },
        {
            "kind": 2,
            "k": ["requests", 0, "response"],
            "i": 0,
            "v": [{"kind": "textEditGroup", "uri": {"path": "cart.py"}}],
        },
        {"kind": 2, "k": ["requests", 0, "response"], "v": [{"kind": "thinking", "value": "x"}, {"value": ANSWERED}]},
        {"kind": 1, "k": ["customTitle"], "v": "Cart"},
    )


def cline_terminal(shop):
    folder = roots_of("cline")[0] / "sessions/c1"
    put(folder / "c1.json", {"cwd": str(shop)})
    put(folder / "c1.messages.json", {"messages": MESSAGES})


def cline_extension(shop):
    root = roots_of("cline")[1]
    put(root / "state/taskHistory.json", [{"id": "c1", "cwdOnTaskInitialization": str(shop)}])
    result = {"role": "user", "content": [{"type": "text", "text": "[read_file] Result: TOTAL = 0"}]}
    put(root / "tasks/c1/api_conversation_history.json", [*MESSAGES[:2], result, MESSAGES[2]])


def continue_dev(shop):
    call = {
        "toolCallId": "t1",
        "toolCall": {"function": {"name": "create_new_file"}},
        "parsedArgs": {"filepath": "cart.py"},
    }
    history = [
        {"message": {"role": "user", "content": ASKED}},
        {"message": {"role": "assistant", "content": ""}, "toolCallStates": [call]},
        {"message": MESSAGES[2]},
    ]
    put(roots_of("continue")[0] / "sessions.json", [{"sessionId": "c1"}])
    put(roots_of("continue")[0] / "c1.json", {"workspaceDirectory": shop.as_uri(), "history": history})


def zed(shop):
    messages = [
        {"User": {"content": [{"Text": ASKED}]}},
        {
            "Agent": {
                "content": [{"ToolUse": EDIT | {"name": "edit_file"}}],
                "tool_results": {"t1": {"content": {"Text": "ok"}}},
            }
        },
        "Resume",
        {"role": "assistant", "segments": [{"type": "text", "text": ANSWERED}]},
    ]
    thread = (
        "c1",
        "2026-07-19T09:00:02+00:00",
        "zstd",
        zstandard.compress(json.dumps({"messages": messages}).encode()),
        str(shop),
    )
    broken = ("c2", *thread[1:3], b"nonsense", str(shop))
    database(
        roots_of("zed")[0] / "threads.db", "threads (id, updated_at, data_type, data, folder_paths)", broken, thread
    )


@pytest.mark.parametrize(
    "write", [cursor_editor, cursor_agent, vscode, cline_terminal, cline_extension, continue_dev, zed]
)
def test_an_editor_s_conversation_is_read(user, shop, write):
    write(shop)
    (listed,) = user.at(shop)("history.list")["conversations"]
    events = user("history.show", id=listed["id"])["events"]
    assert [each["text"] for each in events] == [ASKED, "cart.py", ANSWERED]
    assert (listed["session"], [tool["is_proven"] for tool in user("history.status")["tools"]]) == ("c1", [False])


def test_what_is_gone_from_a_rewritten_file_goes_from_the_index(user, shop):
    cline_terminal(shop)
    user("history.index")
    put(roots_of("cline")[0] / "sessions/c1/c1.messages.json", {"messages": MESSAGES[:1]})
    assert [each["text"] for each in user("history.show", id="c1")["events"]] == [ASKED]
