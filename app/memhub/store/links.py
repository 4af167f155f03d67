"""A typed relation between any two records."""

import peewee

from memhub.core.call import Call
from memhub.store.records import Record, Ref


class Link(Record):
    source_type = peewee.TextField()
    source_id = peewee.TextField()
    relation = peewee.TextField()
    target_type = peewee.TextField()
    target_id = peewee.TextField()
    author = peewee.TextField()

    def other_end(self, record_id: str) -> Ref:
        if record_id == self.source_id:
            return Ref(self.target_type, self.target_id)
        return Ref(self.source_type, self.source_id)


def tidy_relation(typed: str) -> str:
    """It has no hyphen, so nobody can type one of the relations that grant a role or make a task wait."""
    return "_".join(typed.lower().replace("-", " ").split())


def find_link(source_id: str, relation: str, target_id: str) -> Link | None:
    found = Link.where(
        "source_id = ? AND target_id = ? AND +relation = ?",
        source_id,
        target_id,
        relation,
    )
    return found[0] if found else None


def connect(call: Call, source: Ref, relation: str, target: Ref) -> Link:
    """Link two records, unless they are already linked that way."""
    return find_link(source.id, relation, target.id) or Link(
        source_type=source.type,
        source_id=source.id,
        relation=relation,
        target_type=target.type,
        target_id=target.id,
        author=call.caller.name,
    ).commit(call, "linked", quiet=True)


def links_of(record_id: str) -> list[Link]:
    """The live links to and from a record, oldest first."""
    return Link.where("(source_id = ?1 OR target_id = ?1) ORDER BY seq", record_id)
