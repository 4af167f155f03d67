"""Looking back at changes to tools' files, and undoing one."""

import re
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from memhub.configs.apply import BACKUP_FOLDER, Outcome, carry_out, planning
from memhub.configs.draft import digest, read_bytes
from memhub.configs.models import ConfigChange
from memhub.configs.plan import Plan, real_path
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, NotFound
from memhub.core.ids import clean_id
from memhub.core.operation import DryRun, Effect, Limit, operation


class ConfigReceipt(Struct):
    id: str
    created_at: str
    action: str
    subject: str
    files: list[str]
    backups: str
    undone_at: str | None


class Receipts(Struct):
    receipts: list[ConfigReceipt]


@operation("client.history", Effect.READ)
def history(call: Call, *, limit: Limit = 20) -> Receipts:
    """List the changes that MemHub made to tools' files, newest first."""
    return Receipts(
        [
            ConfigReceipt(
                row.id,
                row.created_at,
                row.action,
                row.subject,
                [file["path"] for file in row.files],
                str(call.home.root / BACKUP_FOLDER / row.id),
                row.undone_at,
            )
            for row in ConfigChange.where("1 ORDER BY seq DESC LIMIT ?", limit)
        ]
    )


@operation("client.undo", Effect.WRITE, person_only=True, lock="manual")
def undo(
    call: Call,
    receipt: Annotated[str, "The change's id, or several with commas between. Default: the latest."] = "",
    *,
    dry_run: DryRun = False,
) -> Outcome:
    """Put tools' files back as they were before a change. It is refused if one has been edited since."""
    with planning(call) as plan:
        named = {found.seq: found for found in map(_find, re.findall(r"[^,\s]+", receipt) or [""])}
        receipts = [named[seq] for seq in sorted(named, reverse=True)]
        for found in receipts:
            _take_back(plan, found, call.home.root / BACKUP_FOLDER / found.id)
        subject = ", ".join(dict.fromkeys(found.subject for found in receipts))
        outcome = carry_out(call, plan, "restored", subject, dry_run=dry_run)
        if not dry_run:
            with call.transaction():
                for found in receipts:
                    found.undone_at = clock.now()
                    found.save()
        return outcome


def _take_back(plan: Plan, receipt: ConfigChange, backups: Path) -> None:
    # Tools share files, so a later change to one may be in the plan already.
    planned = {real_path(change.path): change.after for change in plan.changes()}
    for file in receipt.files:
        path = Path(file["path"])
        content = planned.get(real_path(path), read_bytes(path))
        if (None if content is None else digest(content)) != file["digest"]:
            raise Conflict(
                "{path} has been edited since, and undoing would lose that. "
                "Connect or disconnect the tool instead; the earlier files are in {backups}.",
                path=path,
                backups=backups,
            )
        earlier = (backups / file["backup"]).read_bytes() if file["backup"] else None
        plan.write(path, earlier, file["format"], file["mode"])
        if file.get("is_mode_changed") and path.exists():
            plan.set_mode(path, file["mode"])
    # Folders look after their own notes, as they come and go.
    restored = plan.notes | {name: value for name, value in receipt.notes.items() if not name.startswith("folder:")}
    plan.notes = {name: value for name, value in restored.items() if value is not None}


def _find(id_or_prefix: str) -> ConfigChange:
    prefix = clean_id(id_or_prefix)
    rows = ConfigChange.where("undone_at IS NULL ORDER BY seq DESC")
    found: list[ConfigChange] = [row for row in rows if row.id.startswith(prefix)]
    if not found or (prefix and len(found) > 1):
        raise NotFound("There is no such change to undo. 'memhub client history' lists them.")
    return found[0]
