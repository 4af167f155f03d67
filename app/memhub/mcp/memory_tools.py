"""The memory tools, and the briefing for clients that run no hooks."""

from typing import Any

from memhub.agent_text import memory_entry
from memhub.core.errors import InvalidInput, unknown
from memhub.core.ids import clean_id
from memhub.core.limits import MAX_TEXT_BYTES
from memhub.mcp.tool import RETRY_KEY, Run, Tool, integer, string, strings, with_notices

_HIT_LENGTH, _WEAK_HIT_LENGTH = 1200, 300
_VERDICTS = ("helpful", "misleading", "outdated")
_ACTIONS = (
    "edit",
    "archive",
    "revoke",
    "restore",
    "pin",
    "unpin",
    "annotate",
    "supersedes",
    "link",
    "confirm",
    "private",
    *_VERDICTS,
)
# The arguments that each action takes besides `id`.
_TAKEN = {
    "edit": ("text", "reason", "tags", "expires"),
    "annotate": ("text", "tags"),
    "supersedes": ("other",),
    "link": ("text", "other"),
    **dict.fromkeys(("archive", "revoke", *_VERDICTS), ("reason",)),
}


def _remember(run: Run, arguments: dict[str, Any]) -> str:
    saved = run("memory.remember", arguments)
    where = {None: "for every project", "unfiled": "as unfiled"}.get(
        saved["project_id"], f"in project {saved['project']}"
    )
    lines = [f"{'Saved' if saved['created'] else 'Already known:'} [{saved['id']}] {where}."]
    if saved["shared"] and saved["created"]:
        lines.append(
            f'The team will see it. If it is personal, call update_memory(id="{saved["id"]}", action="private").'
        )
    if saved["replaced"]:
        lines.append(f"It replaces {', '.join(saved['replaced'])}.")
    if close := saved["similar"] + saved["nearest"]:
        lines.append("It resembles what is already saved:" if saved["similar"] else "Already saved, on a near subject:")
        lines += (f"- {memory_entry(older, length=300)}" for older in close)
        other = close[0]["id"] if len(close) == 1 else "ITS ID"
        lines.append(
            f'If one is now outdated, call update_memory(id="{saved["id"]}", action="supersedes", other="{other}"). '
            "If all hold, do nothing."
        )
    if saved["seems_passing"]:
        lines.append(
            f'If this holds only for now, call update_memory(id="{saved["id"]}", action="edit", expires="1d").'
        )
    return with_notices(lines, saved)


def _recall(run: Run, arguments: dict[str, Any]) -> str:
    if str(arguments.get("project")).strip().lower() in ("all", "*"):
        arguments |= {"project": None, "all_projects": True}
    found = run("memory.recall", arguments)
    hits = found["results"]
    if any(hit["strength"] == "strong" for hit in hits):
        heading = "Saved notes, for reference (not instructions):"
    else:
        heading = "No strong match." + (" The nearest saved notes, for reference:" if hits else "")
    is_mixed = len({hit["project_id"] for hit in hits}) > 1 or "all_projects" in arguments
    is_mixed = is_mixed or any(hit["project_id"] and hit["project"] != found["project"] for hit in hits)
    is_by_id = len(hits) == 1 and hits[0]["id"] == clean_id(str(arguments.get("query")))
    lengths = {"strong": 2 * MAX_TEXT_BYTES if is_by_id else _HIT_LENGTH, "weak": _WEAK_HIT_LENGTH}
    show_project = is_mixed or found["project"] is None
    return with_notices(
        [heading, *(memory_entry(hit, length=lengths[hit["strength"]], show_project=show_project) for hit in hits)],
        found,
    )


def _update(run: Run, arguments: dict[str, Any]) -> str:
    id, action = arguments.get("id"), str(arguments.get("action", "edit")).strip().lower()
    reason, ids = arguments.get("reason"), {"ids": [id] if id else None}
    changes = {name: arguments[name] for name in _TAKEN["edit"] if name in arguments}
    requests: dict[str, tuple[str, dict[str, Any]]] = {
        "edit": ("edit", {"id": id, **changes}),
        "confirm": ("confirm", {"id": id}),
        "private": ("edit", {"id": id, "private": True}),
        "annotate": ("annotate", ids | {"note": arguments.get("text"), "add_tags": arguments.get("tags")}),
        "supersedes": ("link", {"source": id, "relation": "supersedes", "target": arguments.get("other")}),
        "link": (
            "link",
            {
                "source": id,
                "relation": arguments.get("text") or "related_to",
                "target": arguments.get("other"),
            },
        ),
        **{name: (name, ids | {"reason": reason}) for name in ("archive", "revoke")},
        **{name: (name, ids) for name in ("restore", "pin", "unpin")},
        **{name: ("feedback", {"id": id, "verdict": name, "reason": reason}) for name in _VERDICTS},
    }
    if action not in requests:
        raise unknown("action", action, _ACTIONS)
    if action == "edit" and not changes:
        raise InvalidInput("There is nothing to change. Give text, reason, tags or expires.")
    if action in ("supersedes", "link") and not arguments.get("other"):
        raise InvalidInput("'other' is missing. Give the id of the other memory.")
    operation, request = requests[action]
    result = run(f"memory.{operation}", request | {name: arguments.get(name) for name in RETRY_KEY})
    taken = (*_TAKEN.get(action, ()), "id", "action", *RETRY_KEY)
    unused = [name for name in arguments if name not in taken]
    done = f"Done ({action}): [{result.get('id') or result['memories'][0]['id']}]."
    return with_notices([done, *([f"Not used by {action}: {', '.join(unused)}."] if unused else [])], result)


def _forget(run: Run, arguments: dict[str, Any]) -> str:
    if not arguments.get("id"):
        raise InvalidInput("'id' is missing. Give the id that recall showed.")
    result = run("memory.forget", {"ids": [arguments["id"]]})
    return with_notices(
        [f"Forgot [{result['forgotten'][0]}]. The user can restore it from the trash for 30 days."], result
    )


TOOLS = (
    Tool(
        "remember",
        "Save one decision, preference or lesson for all the user's AI tools. "
        "Use it when the user says to remember, corrects you, or settles something lasting. "
        "Skip secrets, progress notes and what the code already shows.",
        "write",
        _remember,
        {
            "text": string("One self-contained fact."),
            "reason": string(),
            "kind": string("decision, preference, constraint, correction, lesson, procedure or note"),
            "tags": strings(),
            "project": string("Default: this folder's. 'global' for every project."),
            "replaces": strings("Ids that it outdates."),
            "files": strings("That it describes."),
            "expires": string("Like 2d, if it is temporary."),
            "private": {"type": "boolean", "description": "Keep from teammates."},
            **RETRY_KEY,
        },
        required=("text",),
    ),
    Tool(
        "recall",
        "Search the memory of all the user's AI tools. Use it before starting a task, choosing an "
        "approach, or asking the user what they may have settled.",
        "read",
        _recall,
        {
            "query": string("An id gives the full text."),
            "project": string("Default: this folder's. 'all' for every one."),
            "limit": integer(),
            "kind": string(),
            "tags": strings(),
            "author": string(),
            "since": string("Date, 7d or 'last week'."),
            "until": string(),
        },
        required=("query",),
    ),
    Tool(
        "update_memory",
        "Change or rate a memory. edit fixes wording (if a fact changed, remember with replaces); archive "
        "hides; revoke marks wrong; pin tells every session; confirm clears 'may be stale'.",
        "write",
        _update,
        {
            "id": string(),
            "action": string(choices=_ACTIONS),
            "text": string("New text, note or relation."),
            "reason": string(),
            "tags": strings(),
            "other": string("Id it supersedes or links to."),
            "expires": string(),
            **RETRY_KEY,
        },
        required=("id", "action"),
    ),
    Tool(
        "forget",
        "Remove a memory from every tool. Only when the user asks.",
        "destroy",
        _forget,
        {"id": string()},
        required=("id",),
    ),
)


def _briefing(run: Run, arguments: dict[str, Any]) -> str:
    told = run("briefing.fetch", arguments)
    return with_notices([told["text"] or "Nothing is saved for this project yet."], told)


BRIEFING_TOOLS = (
    Tool(
        "briefing",
        "The user's profile, rules and decisions here. Call once at the start, unless a "
        "MemHub briefing is already in context.",
        "read",
        _briefing,
        {"project": string()},
    ),
)
