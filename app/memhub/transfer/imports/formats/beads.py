"""beads: its issues, as tasks with their comments and what each waits for."""

from collections.abc import Iterator

from memhub.collab.models import PRIORITIES
from memhub.collab.tasks.dependencies import DEPENDS_ON
from memhub.core.ids import derived_id
from memhub.core.text import Text
from memhub.transfer.imports.json_values import rows_of
from memhub.transfer.imports.row import Row
from memhub.transfer.imports.source import Draft, Found, LeftOut, Source, given, link

_STATUSES = {
    "closed": "done",
    "in_progress": "in_progress",
    "hooked": "in_progress",
    "blocked": "blocked",
    "deferred": "blocked",
}
_DETAILS = {
    "description": "",
    "design": "Design: ",
    "acceptance_criteria": "Accepted when: ",
    "notes": "Notes: ",
    "assignee": "Assigned in beads to: ",
    "close_reason": "Closed: ",
}


def recognises(row: Row) -> bool:
    return {"id", "title"} <= row.values.keys() and "issuetype" in row.values


def read(source: Source) -> Iterator[Found]:
    for found in rows_of(source, source.path, _issue):
        yield found._replace(outcome=LeftOut(Text("It was deleted there"))) if found.outcome == [] else found
    yield from (found for found in rows_of(source, source.path, _links) if isinstance(found.outcome, list))


def _issue(row: Row) -> Iterator[Draft]:
    if row.raw("key") and not row.raw("title"):  # What `bd remember` saved.
        yield Draft("memory", derived_id("beads memory", row.text("key")), {"text": row.required("value")})
        return
    if row.word("status") == "tombstone":
        return
    status, priority = _STATUSES.get(row.word("status"), "open"), row.word("priority").removeprefix("p")
    details = [f"{words}{text}" for name, words in _DETAILS.items() if (text := row.text(name))]
    facts = [row.required("id"), row.word("issue_type"), *row.tags("labels"), *{row.word("status")} & {"deferred"}]
    fields = given(
        title=" ".join(row.required("title").split()),
        details="\n\n".join([*details, f"In beads: {', '.join(filter(None, facts))}"]),
        status=status,
        priority=min(int(priority), len(PRIORITIES) - 1) if priority.isdecimal() else None,
        created_at=row.time("created_at"),
        finished_at=row.time("closed_at", "updated_at") if status == "done" else None,
    )
    yield Draft("task", _id(row.text("id")), fields)
    for comment in row.rows("comments"):
        if text := comment.text("text"):
            note = given(
                task_id=_id(row.text("id")),
                text=text,
                author=comment.text("author"),
                created_at=comment.time("created_at"),
            )
            yield Draft("task_note", derived_id(note["task_id"], comment.text("created_at"), text), note)


def _links(row: Row) -> Iterator[Draft]:
    for each in row.rows("dependencies") if row.word("status") != "tombstone" else ():
        relation = DEPENDS_ON if each.word("type") in ("blocks", "") else each.word("type").replace("-", "_")
        relation = "child_of" if relation == "parent_child" else relation
        yield link(("task", _id(row.text("id"))), relation, ("task", _id(each.text("depends_on_id"))))


def _id(theirs: str) -> str:
    return derived_id("beads", theirs)
