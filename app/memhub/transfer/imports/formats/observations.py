"""The observations that claude-mem and engram take of a tool's work. They are their user's own, so they are private."""

import re
from collections.abc import Iterator

from memhub.core.ids import derived_id
from memhub.core.text import Text
from memhub.projects.models import GLOBAL, UNFILED
from memhub.transfer.imports import places
from memhub.transfer.imports.databases import copy_of, rows_in
from memhub.transfer.imports.dates import read_time
from memhub.transfer.imports.row import Row
from memhub.transfer.imports.source import Draft, Found, LeftOut, Source, attempt, given

# Those of any other type record what was done. They are found by search, and are in no briefing.
_LASTING = {
    **dict.fromkeys(("decision", "architecture"), "decision"),
    **dict.fromkeys(("bugfix", "learning"), "lesson"),
    **dict.fromkeys(("pattern", "config", "convention", "manual"), "note"),
    "preference": "preference",
}


def read_claude_mem(source: Source) -> Iterator[Found]:
    source.whole_files.append(source.path)
    with copy_of(source.path) as database:
        for stored in rows_in(database, "observations", "ORDER BY id"):
            row = Row(dict(stored), source)
            if row.word("type") == "sensitive":
                yield Found(source.path, stored["id"], LeftOut(Text("An observation that is marked as sensitive")))
            else:
                yield attempt(source.path, stored["id"], _of_claude_mem, source, row)
        if rows_in(database, "session_summaries", "LIMIT 1").fetchone():
            yield Found(source.path, 0, LeftOut(_summaries()))


def read_engram(source: Source) -> Iterator[Found]:
    source.whole_files.append(source.path)
    with copy_of(source.path) as database:
        sessions = {each["id"]: Row(dict(each), source) for each in rows_in(database, "sessions")}
        for stored in rows_in(database, "observations", "ORDER BY id"):
            row = Row(dict(stored), source)
            if row.word("type") == "session_summary":
                yield Found(source.path, stored["id"], LeftOut(_summaries()))
            elif row.raw("deleted_at"):
                yield Found(source.path, stored["id"], LeftOut(Text("It was deleted there")))
            else:
                session = sessions.get(row.raw("session_id")) or Row({}, source)
                yield attempt(source.path, stored["id"], _of_engram, source, row, session)


def _of_claude_mem(source: Source, row: Row) -> Iterator[Draft]:
    title = ": ".join(filter(None, (row.text("title"), row.text("subtitle"))))
    facts = [f"- {fact}" for fact in row.items("facts") if isinstance(fact, str)]
    text = "\n".join(filter(None, (title, *facts))) or row.required("text", "narrative")
    reason = row.text("narrative", "text")
    fields = {"text": text} | given(reason=reason if reason != text else "", tags=row.tags("concepts"))
    # A worktree's project is its repository's name, a slash and its own.
    project = row.text("merged_into_project", "project").partition("/")[0]
    yield _draft(source, "claude-mem", row, fields, project)


def _of_engram(source: Source, row: Row, session: Row) -> Iterator[Draft]:
    text = "\n".join(dict.fromkeys(filter(None, (row.text("title"), row.required("content")))))
    name = row.text("project") or session.text("project")
    # A session may save for another project than its own.
    folder = places.at_folder(session.text("directory")) if name == session.text("project") else UNFILED
    project = GLOBAL if row.word("scope") in ("personal", "global") else name if folder == UNFILED else folder
    yield _draft(source, "engram", row, {"text": text} | given(expires_at=_utc(row, "expires_at")), project)


def _draft(source: Source, tool: str, row: Row, fields: dict[str, object], project: str) -> Draft:
    kind = _LASTING.get(row.word("type"))
    fields |= {"kind": kind or row.word("type") or "note", "tier": "working" if kind else "archive"}
    fields |= {"author": tool, "private": True, "state": "active", "state_reason": ""} | given(
        created_at=_utc(row, "created_at")
    )
    id = derived_id(tool, row.text("id"), row.text("created_at"))
    return Draft("memory", id, fields, project or (None if source.has_chosen_project else UNFILED))


def _utc(row: Row, name: str) -> str | None:
    """SQLite's own times name no zone, and are UTC."""
    text = row.text(name)
    return read_time(f"{text}Z", None) if re.fullmatch(r"[\d-]{10} [\d:]{8}", text) else row.time(name)


def _summaries() -> Text:
    return Text("The summary of a session, which History has in full")
