"""Taking in what other devices have pushed."""

from typing import Any

import msgspec

from memhub.core import clock
from memhub.core.call import Call, Caller, Touch
from memhub.core.errors import InvalidInput
from memhub.store import activity, people, trash
from memhub.store.database import sql
from memhub.store.records import to_json
from memhub.transfer.models import Remote
from memhub.transfer.record_types import BOOKKEEPING, row_of
from memhub.transfer.records import ledger, wire
from memhub.transfer.records.forks import MERGER, WITHDRAWN, standing_deletions
from memhub.transfer.records.receive import Receiver
from memhub.transfer.records.validate import Unknown, Validator
from memhub.transfer.sync import layout
from memhub.transfer.sync.border import Border
from memhub.transfer.sync.git import Repository
from memhub.transfer.sync.scope import Share

_SKIPPED_KEPT = 50
_QUICK_FILES = 10
# Of what teammates did, this much shows as activity.
_RECENT_SECONDS, _MOST_ACTIVITY = 7 * 86400, 100


class Pull:
    def __init__(self, call: Call, remote: Remote) -> None:
        self._call, self._remote = call, remote
        self._share = None if remote.project_ids is None else Share(remote.project_ids, remote)
        self._border, self._recently = Border(), clock.now(-_RECENT_SECONDS)
        self.received = 0

    def run(self, repository: Repository, tip: str | None) -> None:
        """Each file is one transaction, and reading one twice adds nothing, so this may be cut short anywhere."""
        call, remote = self._call, self._remote
        is_behind = tip is not None and tip != remote.pulled_commit
        files = layout.in_order(repository.changed_files(remote.pulled_commit, tip)) if tip and is_behind else []
        contents = repository.read([file.blob for file in files], layout.MAX_FILE_BYTES) if files else ()
        for done, (file, data) in enumerate(zip(files, contents, strict=True), 1):
            self._take(file.path, self._entries(file.path, data))
            if len(files) > _QUICK_FILES:
                call.progress(done, len(files))
        if is_behind or sql("SELECT 1 FROM fork").fetchone():
            Receiver(call).finish()
        if is_behind:
            with call.transaction():
                skipped = to_json(remote.skipped[-_SKIPPED_KEPT:])
                sql("UPDATE remote SET pulled_commit = ?, skipped = ? WHERE id = ?", tip, skipped, remote.id)
                if self.received:
                    call.touch("synced", "remote", None)
            remote.pulled_commit = tip

    def _entries(self, path: str, data: bytes | None) -> list[tuple[int, wire.Entry]]:
        header, validator, entries = wire.Header(wire.FORMAT), Validator(), []
        for number, line in enumerate((b"?" if data is None else data).splitlines(), 1):
            try:
                value: Any = msgspec.json.decode(line) if line.strip() else None
                if isinstance(value, dict) and "memhub" in value:
                    header = msgspec.convert(value, wire.Header)
                elif value is not None:
                    entries.append((number, validator.entry(value)))
            except (msgspec.DecodeError, UnicodeError, RecursionError, InvalidInput) as error:
                if isinstance(error, Unknown) and header.is_from_newer:
                    raise wire.needs_update() from None
                self._skip(path, number)
            if header.memhub > wire.FORMAT:
                raise wire.needs_update()
        return entries

    def _take(self, path: str, entries: list[tuple[int, wire.Entry]]) -> None:
        with self._call.transaction():
            receiver = Receiver(self._call)
            for number, entry in entries:
                try:
                    if self._share and not self._share.admits(entry, bool(ledger.held(self._remote, entry.id))):
                        continue
                    if self._share:
                        self._border.receive(entry)
                    if not (self._share and _says_nothing(entry)) and receiver.receive(entry):
                        self._count(entry)
                except InvalidInput:
                    self._skip(path, number)
                else:
                    ledger.note_received(self._remote, entry.id, [step.id for step in entry.revisions], path)

    def _count(self, entry: wire.Entry) -> None:
        self.received += entry.type not in BOOKKEEPING
        step = next((each for each in reversed(entry.revisions) if each.device != MERGER), None)
        is_news = step and people.is_teammates(step.author) and step.at > self._recently
        if step and is_news and entry.type in trash.WORDS and self.received <= _MOST_ACTIVITY:
            row = row_of(entry.type, entry.id)
            theirs = self._call.on_behalf_of(Caller(step.author, "background"))
            theirs.touches = [Touch(step.action, entry.type, entry.id, getattr(row, "project_id", None))]
            activity.record(theirs, "sync.now")

    def _skip(self, path: str, number: int) -> None:
        place = f"{path}:{number}"
        if place not in self._remote.skipped[-_SKIPPED_KEPT:]:
            self._remote.skipped.append(place)


def _says_nothing(entry: wire.Entry) -> bool:
    """A line that was blanked waits for its deletion. One's own withdrawal is none: the record is only private now."""
    last = entry.revisions[-1]
    if last.content is not None:
        return False
    if last.action == WITHDRAWN:
        return not people.is_teammates(last.author)
    return not standing_deletions([*wire.steps_of(entry.id).values(), *entry.revisions])
