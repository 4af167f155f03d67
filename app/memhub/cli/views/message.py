"""Messages in the terminal."""

from memhub.agent_text import message_entry
from memhub.cli.output import counted, table, warn
from memhub.cli.views import Result
from memhub.core.clock import age
from memhub.core.limits import MAX_TEXT_BYTES


def show_send(message: Result) -> list[str]:
    return [f"Sent [{message['id']}] to {message['to']}."]


show_respond = show_send


def show_show(message: Result) -> list[str]:
    return [message_entry(message, MAX_TEXT_BYTES)]


def show_list(result: Result) -> list[str]:
    return [message_entry(message, 300) for message in result["messages"]] or ["No messages."]


def show_read(result: Result) -> list[str]:
    return [message_entry(message, MAX_TEXT_BYTES) for message in result["messages"]] or ["No messages."]


show_thread = show_pending = show_read


def show_threads(result: Result) -> list[str]:
    rows = [
        (t["id"], t["first"]["author"], t["count"], t["unread"] or "", age(t["last"]["created_at"]), t["first"]["text"])
        for t in result["threads"]
    ]
    return table(("ID", "FROM", "MESSAGES", "UNREAD", "LATEST", "TEXT"), rows) if rows else ["No messages."]


def show_request(outcome: Result) -> list[str]:
    if outcome["status"] == "answered":
        return [outcome["response"]["text"]]
    warn(f"Error: {outcome['response']['text']}" if outcome["response"] else "Error: Nobody answered in time.")
    return []


def show_promote(result: Result) -> list[str]:
    return [f"Saved as memory [{result['memory_id']}]."]


def show_archive(result: Result) -> list[str]:
    return [f"Archived {counted(len(result['messages']), 'message')}."]


def show_restore(result: Result) -> list[str]:
    return [f"Restored {counted(len(result['messages']), 'message')}."]
