"""Sending the revisions that a remote lacks. They are read from the store each time, so there is no outbox."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import msgspec

from memhub.core.call import Call
from memhub.core.errors import Refused
from memhub.memory.models import Memory
from memhub.store import local
from memhub.store.database import reading, sql
from memhub.transfer.models import Remote
from memhub.transfer.records import ledger, wire
from memhub.transfer.records.forks import heads_of
from memhub.transfer.records.validate import masked
from memhub.transfer.sync import layout
from memhub.transfer.sync.git import Repository
from memhub.transfer.sync.scope import Share


class Push:
    def __init__(self, call: Call, remote: Remote, repository: Repository, manifest: layout.Manifest) -> None:
        self._call, self._remote, self._repository, self._manifest = call, remote, repository, manifest
        self._share = None if remote.project_ids is None else Share(remote.project_ids)
        self._device = local.device_id()
        self._seqs_by_file: dict[str, list[int]] = {}
        self._erased_by_file: dict[str, set[str]] = defaultdict(set)
        # A record has moved into a shared project, so older ones that refer to it may now be shared too.
        self._must_rescan = False
        # Memories that hold a credential, with the first of their revisions that waits.
        self._held_back: dict[str, int] = {}
        self.sent = 0

    def refuse_held_back(self) -> None:
        if self._held_back:
            raise Refused(
                "The {what} {id} holds a credential, so it stays on this device; everything else was synced. "
                "Edit the credential out, save the memory with its original words kept, or forget it.",
                what=Memory.record_type(),
                id=next(iter(self._held_back)),
            )

    def run(self, tip: str | None) -> None:
        with reading():
            upto, files = wire.last_seq(), self._new_files()
            first = next(files, None)
            commit = first and self._repository.commit(tip, self._device, chain([first], files, self._rest(tip)))
        upto = min(self._held_back.values(), default=upto + 1) - 1
        if commit:
            self._repository.push(commit)
        elif upto == self._remote.pushed_seq:
            return
        with self._call.transaction():
            for file, seqs in self._seqs_by_file.items():
                ledger.note_sent(self._remote, seqs, file)
            sql(
                "UPDATE remote SET pulled_commit = ?, pushed_seq = ? WHERE id = ?",
                commit or tip,
                0 if self._must_rescan else upto,
                self._remote.id,
            )

    def _new_files(self) -> Iterator[tuple[str, bytes]]:
        data, seqs = bytearray(), list[int]()
        for record_type, id in wire.changed_records(self._remote.pushed_seq):
            if steps := self._unsent(record_type, id):
                data += b"".join(wire.lines(record_type, id, list(steps.values())))
                seqs += steps
                self.sent += 1
            if len(data) >= layout.FILE_BYTES:
                yield self._file(data, seqs)
                data, seqs = bytearray(), []
        if data:
            yield self._file(data, seqs)

    def _file(self, data: bytearray, seqs: list[int]) -> tuple[str, bytes]:
        path = self._manifest.next_path(self._device)
        self._seqs_by_file[path] = seqs
        return path, wire.line(wire.Header.ours()) + data

    def _unsent(self, record_type: str, id: str) -> dict[int, wire.Step]:
        steps, held = wire.steps_of(id), ledger.held(self._remote, id)
        there = {seq for seq, _ in held} | {seq for seq, step in steps.items() if step.device == wire.STOCK}
        if there >= steps.keys():
            return {}
        heads = heads_of(steps.values())
        if self._share:
            steps = self._share.outgoing(record_type, id, steps, bool(held))
            self._must_rescan |= not held and any(step.content is None for step in steps.values())
        if heads[-1].content is None:
            for _, file in held:
                self._erased_by_file[file].add(id)
        unsent = {seq: step for seq, step in steps.items() if seq not in there}
        for step in unsent.values():
            safe = step.content and masked(record_type, step.content)
            if safe != step.content and step in heads:
                if record_type == Memory.record_type():
                    self._held_back[id] = min(unsent)
                    return {}
                self._call.notice(
                    "The {what} {id} holds a credential, and was sent with it masked.", what=record_type, id=id
                )
            step.content = safe  # An earlier wording cannot be edited, so it leaves masked.
        return unsent

    def _rest(self, tip: str | None) -> Iterator[tuple[str, bytes]]:
        """Older files without what has since been forgotten, so that only git's history has it; then the manifest."""
        paths = sorted(self._erased_by_file)
        contents = self._repository.read([f"{tip}:{path}" for path in paths], layout.MAX_FILE_BYTES) if paths else ()
        for path, data in zip(paths, contents, strict=True):
            if data:
                yield path, b"".join(_without(line, self._erased_by_file[path]) for line in data.splitlines(True))
        yield layout.MANIFEST, wire.line(self._manifest)


def _without(line: bytes, erased: set[str]) -> bytes:
    try:
        entry = msgspec.json.decode(line, type=wire.Entry)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return line
    if entry.id not in erased:
        return line
    for step in entry.revisions:
        step.content = None
    return wire.line(entry)
