"""The health of the data: each finding comes with the one step that mends it."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Literal

import apsw
from msgspec import Struct

from memhub.backups.operations import accepted, has_changed_since, newest_good
from memhub.backups.restore import restore
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import CannotWrite, Conflict, HubError
from memhub.core.operation import Effect, operation
from memhub.core.synced_folders import synced_by
from memhub.core.text import N_, fill
from memhub.health import fix as mending
from memhub.health.findings import Verdict
from memhub.store import local, replacement
from memhub.store.backup_files import find_fault, is_lost, list_backups
from memhub.store.database import reading, sql
from memhub.store.retention import expired
from memhub.transfer.inbox.operations import show as show_inbox
from memhub.transfer.sync.conflicts import conflicts
from memhub.transfer.sync.remotes import status as sync_status

Name = Literal["integrity", "index", "duplicates", "inbox", "growth", "backup", "sync"]
# A verdict, then a message and its values.
Outcome = tuple[Verdict, str, dict[str, Any]]

_OLD_SECONDS = 7 * 86400
_CLOCK_SLACK_SECONDS = 3600
_GROWTH_DAYS = 14
_WORTH_RECLAIMING_BYTES = 5_000_000


class Finding(Struct):
    name: Name | Literal["folder"]
    verdict: Verdict
    detail: str
    # The command that mends it; None when all is well, or only a person's judgement can help.
    fix: str | None


class Health(Struct):
    ok: bool
    checks: list[Finding]


@operation("health.check", Effect.READ, lock="manual")
def check(call: Call) -> Health:
    """Check the store, its indexes, the inbox, backups and sync."""
    findings = [_finding(call, "integrity", _integrity(call))]
    if findings[0].verdict == "ok":
        with reading():
            findings += [_finding(call, name, look(call)) for name, look in _CHECKS.items()]
    if outcome := folder_fault(call):
        findings.append(_finding(call, "folder", outcome))
    return Health(all(finding.verdict != "failed" for finding in findings), findings)


@operation("health.fix", Effect.WRITE, person_only=True, lock="manual")
def fix(call: Call, name: Annotated[Name, "The check whose finding to mend."]) -> Health:
    """Mend what a check found, then check again. A damaged store is set aside and the newest good backup restored."""
    if name == "integrity":
        if _integrity(call)[0] == "ok":
            raise Conflict("The store is not damaged, so there is nothing to mend.")
        restored = call.run(restore)
        if restored.set_aside:
            call.notice("The damaged store was set aside as {path}.", path=restored.set_aside)
    else:
        mending.FIXES[name](call)
    return check(call)


def folder_fault(call: Call) -> Outcome | None:
    """What is wrong with where the store is kept, if anything."""
    home = call.home
    values = {"path": str(home.root), "can_fix": False}
    if service := synced_by(home.database):
        return (
            "warning",
            N_(
                "{path} is in a folder that {service} syncs, which can corrupt the store. Quit MemHub and your AI "
                "tools, move the data folder out of it, and connect the tools again from there. "
                "To share memories between "
                "computers, set up MemHub's own sync."
            ),
            values | {"service": service},
        )
    if home.database.exists() and not (os.access(home.database, os.W_OK) and os.access(home.root, os.W_OK)):
        return (
            "warning",
            N_(
                "{path} is read-only. Recall and export work, but nothing can be saved. Check its permissions and disk."
            ),
            values,
        )
    return None


def _finding(call: Call, name: Name | Literal["folder"], outcome: Outcome) -> Finding:
    verdict, template, values = outcome
    can_fix = verdict != "ok" and values.pop("can_fix", True)
    command = values.pop("instead", f"memhub health fix {name}")
    return Finding(name, verdict, fill(call.translate(template), values, call.translate), command if can_fix else None)


def _integrity(call: Call) -> Outcome:
    with suppress(CannotWrite):
        replacement.settle(call.home)
    fault = find_fault(call.home.database) if call.home.database.exists() else None
    if fault is None and is_lost(call.home):
        fault = call.translate("the file is missing or empty")
    if fault is None:
        return "ok", N_("Every page of the store reads back whole."), {}
    if good := newest_good(call):
        made = good.created_at
        values = {"cause": fault, "moment": f"{made[:10]} {made[11:16]} UTC"}
        return (
            "failed",
            N_("The store is damaged ({cause}). The backup of {moment} is good, and can take its place."),
            values,
        )
    if rejected := newest_good(call, is_rejected=True):
        return (
            "failed",
            N_("The store is damaged ({cause}), and the only good backups hold what a restore has replaced."),
            {"cause": fault, "instead": f"memhub backup restore {rejected.path.stem}"},
        )
    return (
        "failed",
        N_("The store is damaged ({cause}), and there is no good backup. Start afresh, then sync or import."),
        {"cause": fault, "instead": "memhub backup start-afresh"},
    )


def _index(call: Call) -> Outcome:
    try:
        count = mending.count_misindexed()
    except apsw.Error:  # FTS5 keeps a format of its own inside the pages.
        count = sum(sql(f"SELECT count(*) FROM {table}").fetchone()[0] for table in ("memory", "task", "message"))
    if count:
        return (
            "warning",
            N_("The search index is wrong about {count} records. Rebuilding it loses nothing."),
            {"count": count},
        )
    return "ok", N_("The search index agrees with the records."), {}


def _duplicates(call: Call) -> Outcome:
    if count := sum(len(group) - 1 for group in mending.duplicate_groups()):
        return (
            "warning",
            N_("{count} memories repeat another word for word. The repeats can be archived."),
            {"count": count},
        )
    return "ok", N_("No memory is stored twice."), {}


def _inbox(call: Call) -> Outcome:
    try:
        inbox = call.run(show_inbox)
    except HubError as error:
        return (
            "warning",
            N_("The inbox cannot be read: {cause}."),
            {"cause": error.message(call.translate), "can_fix": False},
        )
    if inbox.waiting:
        return "warning", N_("{count} lines wait in the inbox."), {"count": inbox.waiting}
    return "ok", N_("Nothing waits in the inbox."), {}


def _growth(call: Call) -> Outcome:
    size, free = sql(
        "SELECT page_count * page_size, freelist_count * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    ).fetchone()
    backups = list_backups(call.home)
    since = clock.now(-_GROWTH_DAYS * 86400)
    spare = free + sum(backup.bytes for backup in expired(call.home))
    values = {
        "size": _megabytes(size),
        "backups": _megabytes(sum(backup.bytes for backup in backups)),
        "count": sql("SELECT count(*) FROM memory WHERE state = 'active' AND created_at > ?", since).fetchone()[0],
        "spare": _megabytes(spare),
    }
    if (room := shutil.disk_usage(call.home.root).free) < size * 2:
        values |= {"room": _megabytes(room), "can_fix": False}
        return (
            "warning",
            N_("The disk has {room} left, too little to back up a store of {size}. Free some space."),
            values,
        )
    if spare > max(_WORTH_RECLAIMING_BYTES, size / 4):
        return "warning", N_("The store takes {size} and its backups {backups}. {spare} of that can be freed."), values
    return "ok", N_("The store takes {size} and its backups {backups}. New memories in 14 days: {count}."), values


def _backup(call: Call) -> Outcome:
    latest = next(iter(accepted(call)), None)
    if not has_changed_since(latest):
        return "ok", N_("Nothing has changed that is not backed up."), {}
    if latest is None:
        return "warning", N_("There is no backup yet."), {}
    seconds = clock.seconds_since(latest.created_at)
    if seconds < -_CLOCK_SLACK_SECONDS:
        return (
            "warning",
            N_("The newest backup is dated in the future, and there have been changes since it was made."),
            {},
        )
    if seconds > max(_OLD_SECONDS, local.setting("backup.every_hours") * 3600):
        return "warning", N_("The newest backup is {count} days old."), {"count": int(seconds // 86400)}
    return "ok", N_("There is a recent backup."), {}


def _sync(call: Call) -> Outcome:
    remotes = call.run(sync_status).remotes
    if not remotes:
        return "ok", N_("Sync is not set up, so there is no copy away from this computer."), {}
    for remote in remotes:
        if remote.problem:
            return (
                "warning",
                N_("Sync with {name} failed: {cause}"),
                {"name": remote.name, "cause": remote.problem},
            )
        if not remote.synced_at or abs(clock.seconds_since(remote.synced_at)) > _OLD_SECONDS:
            return "warning", N_("There has been no sync with {name} in the last week."), {"name": remote.name}
    if count := call.run(conflicts, limit=1).total:
        values = {"count": count, "can_fix": False}
        return (
            "warning",
            N_("{count} records were edited on two devices. See 'memhub sync conflicts'."),
            values,
        )
    return "ok", N_("The last sync with every remote went through."), {}


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB"


_CHECKS: dict[Name, Callable[[Call], Outcome]] = {
    "index": _index,
    "duplicates": _duplicates,
    "inbox": _inbox,
    "growth": _growth,
    "backup": _backup,
    "sync": _sync,
}
