"""One sync: fetch, take in, push."""

from typing import Annotated

from msgspec import Struct

from memhub.collab.delivered import write_receipts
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
from memhub.transfer.sync import branch, layout
from memhub.transfer.sync.git import Overtaken, Repository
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
        # One's own first: it has one's records whole, and says who one is.
        for each in [find_remote(remote)] if remote else sorted(all_remotes(), key=lambda r: r.project_ids is not None):
            result.remotes.append(Exchanged(each.name))
            failure = None
            try:
                # A person who was offered the preview starts the sharing by syncing.
                may_start = each.stage == "waiting" and call.caller.is_person and not is_background
                if push := exchange(call, each, result.remotes[-1], may_start=may_start):
                    push.refuse_held_back()
            except HubError as error:
                failure = error
                result.failures.append(Failure(each.name, error.code, error.message(call.translate)))
            with call.transaction():
                _note_outcome(each, failure)
    result.ok, result.conflicts = not result.failures, sql("SELECT count(*) FROM fork").fetchone()[0]
    return result


def exchange(call: Call, remote: Remote, counts: Exchanged, *, may_start: bool = False) -> Push | None:
    """Nothing goes to a team until it `may_start`."""
    repository = repository_of(call, remote)
    for attempt in range(1, _ATTEMPTS + 1):
        tip, manifest = look(call, remote, repository)
        counts.received += take_in(call, remote, repository, tip, manifest)
        if remote.stage == "waiting" and not may_start:
            if not call.is_unattended:  # Home shows that it waits.
                call.notice(
                    "Nothing has gone to {name} yet. See what would with 'memhub sync preview', then sync again.",
                    name=remote.name,
                )
            return None
        if remote.project_ids is None:
            with call.transaction():
                write_receipts(call)
        push = Push(call, remote, repository, manifest)
        try:
            push.run(tip)
        except Overtaken:
            if attempt == _ATTEMPTS:
                raise
        else:
            counts.sent = push.sent
            return push
    return None


def look(call: Call, remote: Remote, repository: Repository) -> tuple[str | None, layout.Manifest]:
    """The branch's newest commit, and its manifest."""
    tip = repository.fetch()
    if remote.pulled_commit not in (None, tip) and not repository.contains(tip, remote.pulled_commit):
        # The branch was deleted or rewritten, so its old history goes from here too.
        repository.delete()
        tip = repository.fetch()
        with call.transaction():
            ledger.start_over(remote)
    manifest = layout.read_manifest(repository, tip)
    branch.check_kind(remote, manifest, repository, tip)
    return tip, manifest


def take_in(call: Call, remote: Remote, repository: Repository, tip: str | None, manifest: layout.Manifest) -> int:
    branch.adopt(call, remote, manifest)
    pull, skipped = Pull(call, remote), len(remote.skipped)
    pull.run(repository, tip)
    if damaged := remote.skipped[skipped:]:
        call.notice("Skipped the remote's damaged lines ({count}): {lines}", count=len(damaged), lines=damaged[:5])
    branch.settle(call, remote, manifest)
    return pull.received


def _note_outcome(remote: Remote, failure: HubError | None) -> None:
    noted = failure and {"code": failure.code, "template": failure.template, "details": stored_values(failure.details)}
    Remote.update(failure=noted, synced_at=remote.synced_at if failure else clock.now()).where(
        Remote.id == remote.id
    ).execute()
