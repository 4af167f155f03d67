"""History in the terminal."""

from collections.abc import Iterator

from memhub.agent_text import happening_entry, passage_entry
from memhub.cli.output import counted, table
from memhub.cli.views import Result
from memhub.cli.views.memory import show_remember
from memhub.core.clock import age

_ENDINGS = {
    "answered": "",
    "unfinished": "in mid-task",
    "limit": "usage limit",
    "error": "error",
    "interrupted": "interrupted",
}


def show_search(found: Result) -> Iterator[str]:
    if not any(each["strength"] == "strong" for each in found["results"]):
        yield "No strong match." + (" The nearest:" if found["results"] else "")
    yield from map(passage_entry, found["results"])


def show_list(found: Result) -> list[str]:
    listed = found["conversations"]
    rows = [
        (c["id"], c["title"], c["client"], c["project"], age(c["updated_at"]), _ENDINGS[c["ending"]]) for c in listed
    ]
    rest = (
        [f"{len(listed)} of {found['total']}. Raise --limit, or use --offset."] if len(listed) < found["total"] else []
    )
    return (
        table(("ID", "REQUEST", "TOOL", "PROJECT", "WHEN", "STOPPED"), rows) + rest
        if rows
        else ["No conversations here. Try --all-projects."]
    )


def show_show(shown: Result) -> Iterator[str]:
    yield f"[{shown['id']}] {shown['client']} in {shown['project']}, {shown['started_at'][:10]}"
    yield from (happening_entry(event, 20_000) for event in shown["events"])
    if (end := shown["offset"] + len(shown["events"])) < shown["total"]:
        yield f"There are {shown['total'] - end} more: add --offset {end}."
    if shown["resume"]:
        yield f"To resume it, in {shown['folder']}: {shown['resume']}"


def show_brief(brief: Result) -> list[str]:
    return [brief["text"]]


def show_find(found: Result) -> Iterator[str]:
    since = f", since {found['since'][:10]}" if found["since"] else ""
    yield f"{counted(found['conversations'], 'conversation')} in {counted(len(found['projects']), 'project')}{since}."
    for tool in found["tools"]:
        facts = [f"{tool['conversations']:,}", *([] if tool["is_proven"] else ["read by its documented format"])]
        facts += [
            f"{counted(tool[name], noun)} {name}"
            for name, noun in (("skipped", "record"), ("unreadable", "file"))
            if tool[name]
        ]
        yield f"  {tool['name']}: {', '.join(facts)}. {tool['problem']}".rstrip()


def show_status(status: Result) -> Iterator[str]:
    if not status["enabled"]:
        yield "History is off. 'memhub history find' counts what there is, and 'memhub history enable' turns it on."
        return
    yield from show_find(status)
    waiting = f" The search model has {counted(status['waiting'], 'passage')} to go." if status["waiting"] else ""
    yield f"The index takes {status['index_bytes'] / 1e6:.1f} MB.{waiting}"
    forgotten = [counted(status["forgotten"], "conversation")] if status["forgotten"] else []
    if left_out := [*status["left_out_tools"], *status["left_out_folders"], *forgotten]:
        yield f"Left out: {', '.join(left_out)}."


show_index = show_status
show_keep = show_remember


def show_enable(_: Result) -> list[str]:
    return ["History is on. The app reads it in the background; 'memhub history index' does so now."]


def show_disable(_: Result) -> list[str]:
    return ["History is off, and its index is deleted."]


def show_forget(_: Result) -> list[str]:
    return ["It is erased from History, and stays out. 'memhub history allow' lets it in again."]


show_leave_out = show_forget


def show_allow(_: Result) -> list[str]:
    return ["It will be read again."]


def show_suggestions(found: Result) -> Iterator[str]:
    for each in found["suggestions"]:
        where = f"{each['project']}; in {counted(each['conversations'], 'conversation')}"
        yield f"{each['id']}  {' '.join(each['text'].split())} ({where})"
    if found["suggestions"]:
        yield f"{len(found['suggestions'])} of {found['total']}. Settle one with: memhub history keep ID, or dismiss."
    elif not found["is_possible"]:
        yield "Suggestions need the search model: memhub model install"
    else:
        yield "Run 'memhub history index' first." if found["waiting"] else "There is nothing to suggest."
