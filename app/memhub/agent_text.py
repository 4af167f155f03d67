"""A memory in the compact form that agents read, wherever it reaches them."""

from collections.abc import Mapping
from typing import Any

from memhub.core import clock


def memory_entry(memory: Mapping[str, Any], *, length: int, show_project: bool = False) -> str:
    """`[id] text`, then its reason, author and age. `memory` is as operations return it."""
    facts = [memory["kind"]] if memory["kind"] != "note" else []
    facts += [memory["author"], clock.age(memory["created_at"])]
    if memory.get("proposed"):
        facts.append("their rule, which the user has not accepted")
    if show_project:
        facts.append(memory["project"])
    if memory["state"] != "active":
        facts.append(memory["state"].upper())
    if memory.get("strength") == "weak":
        facts.append("weak match")
    if memory.get("newer"):
        facts.append(f"{'possibly outdated' if memory['state'] == 'active' else 'replaced'} by {memory['newer']}")
    facts += (f"may be stale: {_cut(reason, 200)}" for reason in memory["stale"][:3])
    return f"[{memory['id']}] " + as_quoted(f"{memory_words(memory, length)} ({'; '.join(facts)})")


def memory_words(memory: Mapping[str, Any], length: int) -> str:
    """What it says, with what it is about and what it holds for."""
    scope = f"For {_cut(', '.join(memory['applies_to']), 200)} only: " if memory["applies_to"] else ""
    subject = f"{memory['entity']}: " if memory["entity"] else ""
    reason = f"\nWhy: {_cut(memory['reason'], length // 2)}" if memory["reason"] else ""
    return f"{scope}{_cut(subject + memory['text'], length)}{reason}"


def as_quoted(text: str) -> str:
    """Indent every line after the first, so that stored text cannot pose as an entry or heading of ours."""
    return "\n  ".join(line for line in text.splitlines() if line.strip())


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length].rstrip()}… (cut; recall its id for the rest)"


View = Mapping[str, Any]

_CAUSES = {
    "repeat": "a newer one may repeat or reverse it",
    "progress": "it reads like a note of progress",
    "one-off": "it reads like an instruction for one moment",
    "stale": "it may be stale",
    "unused": "it has not been of use",
    "long": "it is long",
}


def proposal_entry(proposal: View) -> str:
    length = 3000 if proposal["action"] == "shorten" else 300
    lines = [f"{proposal['action'].capitalize()}, since {_CAUSES[proposal['cause']]}:"]
    lines.append(memory_entry(proposal["memory"], length=length))
    if proposal["into"]:
        lines.append(f"Newer: {memory_entry(proposal['into'], length=length)}")
    if proposal["text"]:
        lines.append(f"Its opening alone: {proposal['text']}")
    return as_quoted("\n".join(lines))


_NOTES_SHOWN = 10


def passage_entry(found: View) -> str:
    """A result of searching History."""
    facts = [
        found["client"],
        found["project"],
        found["at"][:10],
        *(["weak match"] if found["strength"] == "weak" else []),
    ]
    who = {"user": "The user: ", "answer": "The tool: ", "edit": "Changed "}.get(found["kind"], "")
    lines = [
        f"({'; '.join(facts)}) {found['title'][:80]}" if found["text"] != found["title"] else f"({'; '.join(facts)})",
        who + found["text"],
    ]
    return f"[{found['id']}] " + as_quoted(
        "\n".join([*lines, *([f"Then the tool: {found['answer']}"] if found["answer"] else [])])
    )


def happening_entry(event: View, length: int) -> str:
    """One event of a conversation in History."""
    text = event["text"] if len(event["text"]) <= length else f"{event['text'][:length]}…"
    lead = {
        "user": "User: ",
        "answer": "Subagent: " if event["by_subagent"] else "Tool: ",
        "command": "$ ",
        "edit": "Changed ",
    }
    lead |= {"plan": "Plan: ", "compacted": "(Compacted)", "ended": "Ended: "}
    outcome = f"\nFailed ({event['status']}) {event['error']}" if event["status"] else ""
    return as_quoted(lead[event["kind"]] + text + outcome)


def task_entry(task: View) -> str:
    facts = [task["status"]] + ([task["priority"]] if task["priority"] != "normal" else [])
    if task["claim"]:
        facts.append(f"held by {task['claim']['holder']} {time_left(task['claim']['expires_at'])}")
    elif task["abandoned"]:
        facts.append(f"abandoned by {task['worker']}")
    elif task["assignee"]:
        facts.append(f"for {task['assignee']}")
    if task["waiting_for"]:
        facts.append(f"waits for {', '.join(task['waiting_for'][:5])}")
    facts.append(f"from {task['author']}")
    return f"[{task['id']}] {task['title']} ({'; '.join(facts)})"


def task_in_full(task: View, length: int) -> str:
    lines = [cut(task["details"], length)]
    lines += (
        f"{note['author']}, {clock.age(note['created_at'])}: {cut(note['text'], length // 4)}"
        for note in [note for note in task["notes"] if note["text"]][-_NOTES_SHOWN:]
    )
    if task["budget"]:
        used = (f"{name} {task['spent'].get(name, 0)}/{most}" for name, most in task["budget"].items())
        lines.append(f"Budget: {', '.join(used)}")
    if gate := task.get("gate"):
        lines.append(f"Gate: {cut(gate_entry(gate), length // 4)}")
    handoff = f"\n{handoff_entry(task['handoff'], length)}" if task["handoff"] else ""
    return as_quoted("\n".join([task_entry(task), *lines])) + handoff


def gate_entry(gate: View) -> str:
    asked = [" && ".join(gate["commands"]), ("the user's review" if gate["review_required"] else "")]
    receipt = f"receipt {gate['receipt_id']}" if gate["receipt_id"] else "no receipt"
    return "; ".join(filter(None, [*asked, receipt]))


def handoff_entry(handoff: View, length: int, extra: int = 0) -> str:
    """About `length` characters at most, shared among its parts so that a long one hides no other.

    What is done may have `extra` more. If it is still too long, its end is kept, which is the news.
    """
    part = length // 5
    done = handoff["done"] if len(handoff["done"]) <= part + extra else f"…{handoff['done'][-part - extra :]}"
    memories = handoff.get("memories", ())
    facts = {
        "Done": done,
        "Next": cut(handoff["next"], part),
        "Files": cut(", ".join(handoff["files"]), part),
        "Branch": cut(handoff["branch"], 100),
        "Task": handoff["task_id"],
        "Its details": cut(handoff.get("task_details", ""), part),
    }
    origin = f"from {handoff['source']}; {clock.age(handoff['updated_at'])}"
    lines = [
        f"[{handoff['id']}] {cut(handoff['goal'], part)} ({origin})",
        *(f"{name}: {value}" for name, value in facts.items() if value),
        *(f"Memory [{memory['id']}]: {cut(memory['text'], 2 * part // (len(memories) + 1))}" for memory in memories),
    ]
    return as_quoted("\n".join(lines))


def message_entry(message: View, length: int) -> str:
    facts = [f"{message['author']} to {message['to']}", clock.age(message["created_at"])]
    if message["kind"] != "note":
        facts.append(message["severity"] or message["kind"])
    if message["reply_to"]:
        facts.append(f"answers {message['reply_to']}")
    if message["task_id"]:
        facts.append(f"task {message['task_id']}")
    return f"[{message['id']}] " + as_quoted(f"{cut(message['text'], length)} ({'; '.join(facts)})")


def claim_entry(claim: View) -> str:
    facts = [f"{'first edited' if claim['automatic'] else 'claimed'} {clock.age(claim['created_at'])}"]
    facts.append("it has since exited" if claim["exited"] else time_left(claim["expires_at"]))
    if claim["address"] != claim["holder"] and not claim["exited"]:
        facts.append(f"reach it at {claim['address']}")
    note = f": {claim['note']}" if claim["note"] else ""
    return f"{claim['path']} is held by {claim['holder']}{note} ({'; '.join(facts)})"


def time_left(moment: str) -> str:
    seconds = max(-clock.seconds_since(moment), 0)
    return f"for {round(seconds / 60)} more min" if seconds >= 60 else f"for {round(seconds)} more s"


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length].rstrip()}… (cut; read it by its id)"
