"""Which memories a listing or a search may return."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from memhub.core import clock
from memhub.core.call import Call, Scope
from memhub.core.errors import NotFound, nearest
from memhub.memory.fields import tidy_label, tidy_tags
from memhub.memory.models import CURRENT, KINDS, Tier, partition_name
from memhub.projects.models import all_projects
from memhub.store import people
from memhub.store.database import sql
from memhub.store.labels import find_ref
from memhub.store.records import marks, to_json

Shown = Literal["active", "expired", "archived", "superseded", "revoked", "all"]

KindFilter = Annotated[str | None, "Only this kind."]
TagsFilter = Annotated[list[str] | None, "Only those with all of these tags."]
AuthorFilter = Annotated[str | None, "Only those saved by this tool, or by 'user'."]
Since = Annotated[str | None, "Only those saved from this date on, or within a span such as 7d."]
Until = Annotated[str | None, "Only those saved up to this date, or longer ago than a span such as 7d."]
LinkedTo = Annotated[str | None, "Only those linked to the record with this id."]
EntityFilter = Annotated[str | None, "Only those about this entity."]
StateFilter = Annotated[Shown, "Only those in this state."]
TierFilter = Annotated[Tier | None, "Only those in this tier."]
PinnedFilter = Annotated[bool, "Only pinned ones."]

# A search asks about more candidates than this only when few pass. Listing those few is then quicker.
_ONE_BY_ONE = 2000


@dataclass
class Filter:
    scope: Scope
    all_projects: bool = False
    kind: str | None = None
    tags: list[str] | None = None
    author: str | None = None
    since: str | None = None
    until: str | None = None
    linked_to: str | None = None
    entity: str | None = None
    state: Shown = "active"
    tier: Tier | None = None
    pinned: bool = False
    # Let replaced ones pass too, whatever `state` says.
    or_replaced: bool = False

    @property
    def partition_names(self) -> list[str] | None:
        """The partitions of the scope's projects and the global one; None for every project."""
        if self.all_projects or self.scope.is_open:
            return None
        return [partition_name(id) for id in self.scope.project_ids]

    @cached_property
    def conditions(self) -> dict[str, tuple[str, list[Any]]]:
        """Each filter in force, by name, as SQL and its values."""
        state, values = _state_condition(self.state)
        found = {"state": (f"({state} OR state = 'superseded')" if self.or_replaced else state, values)}
        if self.partition_names is not None:
            found["project"] = in_projects(self.scope)
        simple = {
            "kind": ("kind = ?", self.kind and tidy_label(self.kind)),
            "since": ("created_at >= ?", self.since and clock.parse_moment(self.since)),
            "until": ("created_at <= ?", self.until and clock.parse_moment(self.until, end_of_day=True)),
            "entity": ("entity != '' AND entity = ?", self.entity),
            "tier": ("tier = ?", self.tier),
            "pinned": ("pinned = ?", self.pinned),
        }
        found |= {name: (condition, [value]) for name, (condition, value) in simple.items() if value}
        if self.author:
            found["author"] = people.by_author(self.author)
        if tags := tidy_tags(self.tags or ()):
            # The first test rules most out without parsing their tags.
            has_tag = "instr(tags, ?) AND ? IN (SELECT value FROM json_each(tags))"
            found["tags"] = (
                " AND ".join([has_tag] * len(tags)),
                [form for tag in tags for form in (to_json(tag), tag)],
            )
        if self.linked_to:
            found["linked_to"] = _link_condition(self.linked_to)
        return found

    def where(self) -> tuple[str, list[Any]]:
        parts = self.conditions.values()
        return " AND ".join(condition for condition, _ in parts), [value for _, values in parts for value in values]

    def accept(self, seqs: Sequence[int]) -> list[int]:
        if len(seqs) > _ONE_BY_ONE and isinstance(seqs, range):
            return sorted(seq for seq in self._passing if seq in seqs)
        if len(seqs) > _ONE_BY_ONE or "_passing" in vars(self):  # Once listed, they need not be asked about again.
            return [seq for seq in seqs if seq in self._passing]
        condition, values = self.where()
        query = f"SELECT seq FROM memory NOT INDEXED WHERE seq IN (SELECT value FROM json_each(?)) AND {condition}"
        passed = {row[0] for row in sql(query, json.dumps(list(seqs)), *values)}
        return [seq for seq in seqs if seq in passed]

    @cached_property
    def _passing(self) -> frozenset[int]:
        condition, values = self.where()
        query = f"SELECT seq FROM memory WHERE {condition}"
        if self.partition_names is None:
            return frozenset(row[0] for row in sql(query, *values))
        # One walk down the index for each project: with OR, SQLite would walk every project's.
        projects = self.scope.project_ids
        return frozenset(row[0] for id in projects for row in sql(f"{query} AND project_id IS ?", *values, id))

    def failed_by(self, seq: int) -> list[str]:
        """The names of the filters that keep one memory out."""
        return [
            name
            for name, (condition, values) in self.conditions.items()
            if not sql(f"SELECT 1 FROM memory WHERE seq = ? AND {condition}", seq, *values).fetchone()
        ]


def in_projects(scope: Scope, column: str = "project_id") -> tuple[str, list[Any]]:
    """SQL for what is global or in one of the scope's projects, and its values."""
    ids = scope.project_ids[1:]
    return f"({column} IS NULL OR {column} IN ({marks(ids)}))", ids


def mention_unknown_project(call: Call) -> None:
    """Reading creates no project, so a misspelt name would otherwise look like an empty one."""
    scope = call.scope
    if scope.name and not scope.project_id and not scope.root:
        if close := nearest(scope.name, (project.name for project in all_projects())):
            call.notice(
                "Nothing is saved for project '{name}'. Did you mean: {nearest}?",
                name=scope.name,
                nearest=close,
            )
        else:
            call.notice("Nothing is saved for project '{name}' yet.", name=scope.name)


def mention_unknown_kind(call: Call, kind: str | None) -> None:
    if kind and tidy_label(kind) not in KINDS and (close := nearest(kind, KINDS)):
        call.notice("Nothing of kind '{kind}' was found. Did you mean: {nearest}?", kind=kind, nearest=close)


def _state_condition(state: Shown) -> tuple[str, list[Any]]:
    if state == "active":
        return CURRENT, [clock.now()]
    if state == "expired":
        return "state = 'active' AND expires_at <= ?", [clock.now()]
    return ("deleted_at IS NULL", []) if state == "all" else ("state = ?", [state])


def _link_condition(record_id: str) -> tuple[str, list[Any]]:
    ref = find_ref(record_id)
    if ref is None:
        raise NotFound("There is no record '{name}'. Give the whole id of the linked record.", name=record_id[:80])
    ends = (
        "SELECT source_id FROM link WHERE target_id = ? AND +deleted_at IS NULL UNION "
        "SELECT target_id FROM link WHERE source_id = ? AND +deleted_at IS NULL"
    )
    return f"id IN ({ends})", [ref.id, ref.id]
