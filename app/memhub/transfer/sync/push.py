"""Writing what a remote lacks to its branch."""

from collections.abc import Iterator
from itertools import chain

import msgspec

from memhub.core.call import Call
from memhub.core.errors import Refused
from memhub.memory.models import Memory
from memhub.store import local
from memhub.store.database import reading, sql
from memhub.transfer.models import Remote
from memhub.transfer.record_types import BOOKKEEPING
from memhub.transfer.records import ledger, wire
from memhub.transfer.sync import layout
from memhub.transfer.sync.branch import sign
from memhub.transfer.sync.git import Repository
from memhub.transfer.sync.outgoing import Outgoing


class Push:
    def __init__(self, call: Call, remote: Remote, repository: Repository, manifest: layout.Manifest) -> None:
        self._call, self._remote, self._repository, self._manifest = call, remote, repository, manifest
        self._outgoing, self._device = Outgoing(call, remote), local.device_id()
        self._seqs_by_file: dict[str, list[int]] = {}
        self._withdrawn: list[str] = []
        self.sent = 0

    def refuse_held_back(self) -> None:
        if self._outgoing.held_back:
            raise Refused(
                "The {what} {id} holds a credential, so it stays on this device; everything else was synced. "
                "Edit the credential out, save the memory with its original words kept, or forget it.",
                what=Memory.record_type(),
                id=next(iter(self._outgoing.held_back)),
            )

    def run(self, tip: str | None) -> None:
        with reading():
            upto, files = wire.last_seq(), self._new_files()
            first, commit = next(files, None), None
            if sign(self._remote, self._manifest, is_pushing=first is not None):
                commit = self._repository.commit(
                    tip, self._device, chain(filter(None, [first]), files, self._rest(tip))
                )
        upto = min(self._outgoing.held_back.values(), default=upto + 1) - 1
        if commit:
            self._repository.push(commit)
        elif (upto, "running") == (self._remote.pushed_seq, self._remote.stage):
            return
        with self._call.transaction():
            for file, seqs in self._seqs_by_file.items():
                ledger.note_sent(self._remote, seqs, file)
            for id in self._withdrawn:
                ledger.drop(self._remote, id)
            sql(
                "UPDATE remote SET pulled_commit = ?, pushed_seq = ?, stage = 'running' WHERE id = ?",
                commit or tip,
                upto,
                self._remote.id,
            )

    def _new_files(self) -> Iterator[tuple[str, bytes]]:
        data, seqs = bytearray(), list[int]()
        for parcel in self._outgoing:
            data += b"".join(wire.lines(parcel.type, parcel.id, parcel.steps))
            seqs += parcel.seqs
            self.sent += parcel.type not in BOOKKEEPING or self._remote.stage == "waiting"  # As its preview counted.
            if not parcel.seqs:
                self._withdrawn.append(parcel.id)
            if len(data) >= layout.FILE_BYTES:
                yield self._file(data, seqs)
                data, seqs = bytearray(), []
        if data:
            yield self._file(data, seqs)

    def _file(self, data: bytearray, seqs: list[int]) -> tuple[str, bytes]:
        path = self._manifest.next_path(self._device)
        self._seqs_by_file[path] = seqs
        return path, wire.line(wire.Header.ours()) + data

    def _rest(self, tip: str | None) -> Iterator[tuple[str, bytes]]:
        """Older files without what was forgotten or withdrawn, so that only git's history has it; then the manifest."""
        paths = sorted(self._outgoing.erased_by_file)
        contents = self._repository.read([f"{tip}:{path}" for path in paths], layout.MAX_FILE_BYTES) if paths else ()
        for path, data in zip(paths, contents, strict=True):
            if data:
                yield (
                    path,
                    b"".join(_without(line, self._outgoing.erased_by_file[path]) for line in data.splitlines(True)),
                )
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
