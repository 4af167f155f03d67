"""One sync: fetch, take in, push."""

from typing import Annotated

from msgspec import Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import HubError, InvalidInput
from memhub.core.operation import Effect, operation
from memhub.core.text import stored_values
from memhub.store import local
from memhub.store.database import in_bulk, sql
from memhub.transfer.models import Remote
from memhub.transfer.records import ledger
from memhub.transfer.records.receive import reporting_rights
from memhub.transfer.sync import layout
from memhub.transfer.sync.git import Overtaken
from memhub.transfer.sync.pull import Pull
from memhub.transfer.sync.push import Push
from memhub.transfer.sync.remotes import all_remotes, exclusively, find_remote, repository_of

_ATTEMPTS = 6


class Exchanged(Struct):
    name: str
    # Counts of records.
    received: int = 0
    sent: int = 0


class Failure(Struct):
    name: str
    code: str
    message: str


class Synced(Struct):
    ok: bool
    remotes: list[Exchanged]
    failures: list[Failure]
    # Records that two devices edited, and that wait for a person's choice.
    conflicts: int


@operation("sync.now", Effect.WRITE, lock="manual", about_all_projects=True)
def now(call: Call, remote: Annotated[str | None, "One remote's name. Default: all."] = None) -> Synced:
    """Take in what other devices have pushed, and push what is new here. A failure loses nothing."""
    result = Synced(True, [], [], 0)
    is_background = call.caller.via == "background"
    if not all_remotes() and not is_background:
        raise InvalidInput("There is no remote to sync with. Add one with 'memhub sync add REMOTE'.")
    if not all_remotes() or (is_background and (local.setting("paused") or not local.setting("sync.automatic"))):
        return result
    with exclusively(call), in_bulk(), reporting_rights(call):
        for each in [find_remote(remote)] if remote else all_remotes():
            result.remotes.append(Exchanged(each.name))
            failure = None
            try:
                exchange(call, each, result.remotes[-1]).refuse_held_back()
            except HubError as error:
                failure = error
                result.failures.append(Failure(each.name, error.code, error.message(call.translate)))
            with call.transaction():
                _note_outcome(each, failure)
    result.ok, result.conflicts = not result.failures, sql("SELECT count(*) FROM fork").fetchone()[0]
    return result


def exchange(call: Call, remote: Remote, counts: Exchanged) -> Push:
    repository, skipped = repository_of(call, remote), len(remote.skipped)
    attempt = 0
    while True:
        attempt += 1
        tip = repository.fetch()
        if remote.pulled_commit not in (None, tip) and not repository.contains(tip, remote.pulled_commit):
            # The branch was deleted or rewritten, so its old history goes from here too.
            repository.delete()
            tip = repository.fetch()
            with call.transaction():
                ledger.start_over(remote)
        manifest, pull = layout.read_manifest(repository, tip), Pull(call, remote)
        pull.run(repository, tip)
        counts.received += pull.received
        if damaged := remote.skipped[skipped:]:
            call.notice("Skipped {count} damaged line(s) of the remote: {lines}", count=len(damaged), lines=damaged[:5])
            skipped = len(remote.skipped)
        push = Push(call, remote, repository, manifest)
        try:
            push.run(tip)
        except Overtaken:
            if attempt == _ATTEMPTS:
                raise
        else:
            counts.sent = push.sent
            return push


def _note_outcome(remote: Remote, failure: HubError | None) -> None:
    noted = failure and {"code": failure.code, "template": failure.template, "details": stored_values(failure.details)}
    Remote.update(failure=noted, synced_at=remote.synced_at if failure else clock.now()).where(
        Remote.id == remote.id
    ).execute()
