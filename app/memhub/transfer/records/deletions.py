"""What the trash keeps when a deletion arrives from elsewhere: all that no person saw and chose to erase."""

from collections.abc import Collection, Container
from typing import Any

from memhub.core.call import PERSON, Call
from memhub.core.ids import derived_id
from memhub.store import local, people, trash
from memhub.store.records import Record
from memhub.store.restore import RESTORED_AT
from memhub.store.trash import Copy
from memhub.transfer.records.forks import WITHDRAWN, ancestry, heads_of, standing_deletions
from memhub.transfer.records.wire import Step


def keep_unseen(
    call: Call, record_type: str, id: str, row: Record | None, steps: Collection[Step], fresh: Container[str]
) -> None:
    """Call it before the record is blanked.

    `fresh` are the revisions that came with the deletion. Their device keeps them, so a person's device need not.
    """
    if record_type not in trash.WORDS:
        return
    deletions = standing_deletions(steps) or [head for head in heads_of(steps) if head.content is None]
    is_all_theirs = all(people.is_teammates(step.author) for step in steps)
    is_withdrawn = all(step.action == WITHDRAWN for step in deletions)
    if is_withdrawn and people.is_teammates(min(steps, key=lambda step: (bool(step.parents), step.at)).author):
        if row and not (row.deleted_at or is_all_theirs):
            _keep_own_copy(call, row, deletions[-1])
        return
    chosen = [step for step in deletions if not (_is_by_agent(step) or people.is_teammates(step.author))]
    seen = ancestry(steps, *chosen)
    _let_go(id, seen, ancestry(steps, *(step for step in chosen if step.action == trash.EMPTIED)))
    is_live = row is not None and not row.deleted_at
    copies = trash.copies_of(row) if row and is_live else [_blank(record_type, id)]
    if not chosen:
        for content in _last_words(steps):
            trash.put([copies[0] | {"content": content}, *copies[1:]], "agent", deletions[-1].author)
        if is_live and people.is_teammates(deletions[-1].author) and not call.is_unattended:
            call.notice("{name} removed {id}. It is in your trash.", name=people.shown(deletions[-1].author), id=id)
        return
    # A deletion from before a restore, which the restore could not know of.
    was_brought_back = is_live and chosen[-1].at < local.get(RESTORED_AT, "")
    if kept := copies[0] if was_brought_back else _unseen(copies[0], seen, fresh):
        trash.put([kept, *copies[1:]], "conflict", chosen[-1].author)
        if not call.is_unattended:  # Home shows what is new in the trash.
            call.notice("{id} was deleted on another device. What it said here is in the trash.", id=id)


def _keep_own_copy(call: Call, row: Record, withdrawal: Step) -> None:
    """Its author has taken it back. Restored, this is a private record of one's own, which cannot publish it again."""
    if "private" in (content := row.content()):
        id = derived_id(row.id, withdrawal.id)
        copy = Copy(type=row.record_type(), id=id, content=content | {"private": True}, revisions=[])
        trash.put([copy], "agent", withdrawal.author)
        if not call.is_unattended:
            name = people.shown(withdrawal.author)
            call.notice(
                "{name} withdrew {id}. You had a hand in it, so a private copy is in your trash.", name=name, id=row.id
            )


def _is_by_agent(deletion: Step) -> bool:
    """Before there was a trash, an agent's deletion had the same action as a person's."""
    return deletion.action == trash.TRASHED or (deletion.action == "forgot" and deletion.author != PERSON)


def _blank(record_type: str, id: str) -> Copy:
    return Copy(type=record_type, id=id, content={}, revisions=trash.revision_rows(id))


def _last_words(steps: Collection[Step]) -> list[dict[str, Any]]:
    """The content of each revision that no other with content follows, oldest first."""
    worded = [step for step in steps if step.content]
    followed = ancestry(steps, *(step for step in steps if any(step.id in each.parents for each in worded)))
    return [step.content or {} for step in sorted(worded, key=lambda step: step.at) if step.id not in followed]


def _let_go(id: str, seen: set[str], emptied: set[str]) -> None:
    """What a person erased leaves the trash too. Words that they never saw stay, until they empty the trash of them."""
    for item in trash.items_of(id) if seen else ():
        rest = _unseen(item.copies[0], emptied if item.cause == "conflict" else seen, ())
        if rest is None:
            item.delete_instance()
        elif rest != item.copies[0]:
            item.cause, item.copies = "conflict", [rest, *item.copies[1:]]
            item.save()


def _unseen(copy: Copy, seen: set[str], fresh: Container[str]) -> Copy | None:
    """The copy cut down to the revisions that say something which no seen one said; None if there are none."""
    names = trash.WORDS[copy["type"]]
    known = [row["content"] for row in copy["revisions"] if row["id"] in seen and row["content"]]

    def is_new(row: dict[str, Any]) -> bool:
        content = {} if row["id"] in seen or row["id"] in fresh else row["content"] or {}
        return any(content.get(name) and all(content[name] != each[name] for each in known) for name in names)

    new = [row for row in copy["revisions"] if is_new(row)]
    if not new:
        return None
    revisions = [row if row in new else row | {"content": None} for row in copy["revisions"]]
    content = max(new, key=lambda row: row["created_at"])["content"]
    return Copy(type=copy["type"], id=copy["id"], content=content, revisions=revisions)
