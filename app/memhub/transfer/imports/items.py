"""Which file said which record, so that what a file no longer says does not stay in force."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from memhub.core import clock
from memhub.core.ids import new_id
from memhub.memory.models import Memory
from memhub.store.database import sql
from memhub.transfer.imports.match import IMPORTER
from memhub.transfer.imports.source import Draft, Source
from memhub.transfer.models import ImportItem
from memhub.transfer.records import wire
from memhub.transfer.records.forks import heads_of

_BELOW = "(file = ?1 OR (file > ?1 || ?2 AND file < ?1 || char(unicode(?2) + 1)))"


def was_read(path: Path) -> bool:
    return ImportItem.first(_BELOW, str(path), os.sep) is not None


def forget(path: str) -> None:
    sql(f"DELETE FROM import_item WHERE {_BELOW}", path, os.sep)


def note_restored(path: str, id: str) -> None:
    """The source said it once, so it is retired again if the source does not when it is next read."""
    sql("INSERT OR IGNORE INTO import_item VALUES (?, ?, 0)", path, id)


class Items:
    def __init__(self, source: Source, leave_out: Collection[str], include: Collection[str]) -> None:
        """What was left out before is left out again, unless it is to be included."""
        self._source, self._before = source, ImportItem.where(_BELOW, str(source.path), os.sep)
        self._left_out_before = {each.record_id for each in self._before if each.is_left_out}
        self._seen_before = {each.record_id for each in self._before}
        self.left_out = (self._left_out_before | set(leave_out)) - set(include)
        self._now: dict[str, set[str]] = defaultdict(set)
        self._bare_words: dict[str, set[str]] = defaultdict(set)
        # With a line that could not be read, a file may still say anything.
        self._damaged: set[str] = set()

    def note(self, file: Path, draft: Draft) -> None:
        """A line that was left out is known by its bare words too, and so stays out under a new heading."""
        if draft.id not in self._seen_before and draft.former_id in self._left_out_before:
            self.left_out.add(draft.id)
        if draft.id in self.left_out or self._source.whole_files:
            self._now[str(file)].add(draft.id)
        if draft.id in self.left_out and draft.former_id:
            self._bare_words[str(file)].add(draft.former_id)

    def note_damage(self, file: Path) -> None:
        self._damaged.add(str(file))

    def retirements(self) -> Iterator[wire.Entry]:
        """For each memory that its file no longer says, that no other file says, and that nobody here has reworded."""
        said, files = set().union(*self._now.values()), self._settled_files()
        for item in self._before:
            if item.file not in files or item.record_id in said:
                continue
            if any(
                each.file not in files and not each.is_left_out
                for each in ImportItem.where("record_id = ?", item.record_id)
            ):
                continue
            said.add(item.record_id)
            memory, steps = (
                Memory.first("id = ? AND +state = 'active'", item.record_id),
                wire.steps_of(item.record_id).values(),
            )
            if memory and any(
                step.device == IMPORTER and (step.content or {}).get("text") == memory.text for step in steps
            ):
                content = memory.content() | {
                    "state": "archived",
                    "state_reason": f"No longer in {Path(item.file).name}",
                }
                parents = [head.id for head in heads_of(steps)]
                yield wire.Entry(
                    "memory",
                    memory.id,
                    [wire.Step(new_id(), parents, IMPORTER, IMPORTER, "imported", clock.now(), content)],
                )

    def save(self) -> None:
        """Under the write lock."""
        files = self._settled_files()
        for file in files:
            sql("DELETE FROM import_item WHERE file = ?", file)
        whole = set(map(str, self._source.whole_files))
        for file, ids in self._now.items():
            for id in ids if file in whole else ids & self.left_out:
                sql("INSERT OR REPLACE INTO import_item VALUES (?, ?, ?)", file, id, id in self.left_out)
            for id in self._bare_words[file]:
                sql("INSERT OR IGNORE INTO import_item VALUES (?, ?, 1)", file, id)

    def _settled_files(self) -> set[str]:
        """Those that were read whole, or that have been deleted."""
        gone = {file for file in {each.file for each in self._before} if not os.path.lexists(file)}
        whole = set(map(str, self._source.whole_files)) - self._damaged
        return whole | gone | ({str(self._source.path)} if whole and not self._damaged else set())
