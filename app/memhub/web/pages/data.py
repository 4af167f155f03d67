"""Settings for the user's data: backups, sync, import and export, health. Also what of these needs them on Home."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from flask import Blueprint, g, redirect, render_template, request
from werkzeug import Response

from memhub.core import clock
from memhub.core.errors import HubError
from memhub.web.context import call, resident, translator
from memhub.web.pages import guide
from memhub.web.pages.shell import needs_you, on_home, with_rest

routes = Blueprint("data", __name__, url_prefix="/settings")

# A laptop is often offline, so a remote that cannot be reached is news only after this long.
_PATIENCE_SECONDS = 86400
_HEALTH_FRESH_SECONDS = 120


@routes.get("/backups")
def backups() -> str:
    listed, expired = call("backup.list"), call("backup.prune")["backups"]
    return render_template("data/backups.html", listed=listed, expired=expired, opened=_in_backup(listed))


def _in_backup(listed: dict[str, Any]) -> dict[str, Any] | None:
    """The backup that the user is looking into, with the memories that only it has."""
    name = request.args.get("open")
    backup = next((each for each in listed["backups"] if each["name"] == name and each["memories"] is not None), None)
    return backup and backup | {"missing": call("backup.memories", name=name, query=request.args.get("find", ""))}


@routes.get("/sync")
def sync() -> str:
    status, offset = call("sync.status"), max(request.args.get("from", 0, type=int), 0)
    waiting = [each["name"] for each in status["remotes"] if each["state"] == "waiting"]
    previews = [call("sync.preview", remote=name, offset=offset) for name in waiting]
    conflicts = call("sync.conflicts")["conflicts"]
    return render_template("data/sync.html", status=status, previews=previews, offset=offset, conflicts=conflicts)


@routes.get("/data")
def import_and_export() -> str:
    downloads = Path.home() / "Downloads"
    return render_template(
        "data/transfer.html",
        stores=call("data.find")["stores"],
        imports=call("data.imports")["imports"],
        followed=call("data.following")["sources"],
        folder=str(downloads if downloads.is_dir() else Path.home()),
    )


@routes.get("/health")
def health() -> str:
    """The checks read the whole store, so they run on a worker and not with every refresh of the page."""
    scheduler = resident().scheduler
    runs = [state for name, state in scheduler.states().items() if name in ("health.check", "health.fix")]
    now = clock.now()
    ended = [run for run in runs if run.finished_at and run.finished_at <= now]  # The clock may have been set back.
    latest = max((run for run in ended if run.result), key=lambda run: run.finished_at or "", default=None)
    last_at = max((run.finished_at for run in ended if run.finished_at), default=None)
    is_running = any(run.is_running for run in runs)
    if latest and latest.translate != translator():  # The language has been changed since.
        latest = last_at = None
    if not is_running and (last_at is None or clock.seconds_since(last_at) > _HEALTH_FRESH_SECONDS):
        is_running = scheduler.run("health.check", {}, g.caller, translator())
    return render_template("data/health.html", latest=latest, is_running=is_running)


@routes.post("/recover")
def recover() -> Response:
    """A plain form, since the page that offers it is shown without the store, and so without scripts."""
    match ((damage() or {}).get("fix") or "").split():
        case [_, "backup", "start-afresh"]:
            name, arguments = "backup.start_afresh", {}
        case [_, "backup", "restore", backup]:
            name, arguments = "backup.restore", {"name": backup}
        case _:
            name, arguments = "health.fix", {"name": "integrity"}
    resident().hub.call(name, arguments, g.caller, is_unattended=True)  # Home then shows what it had to say.
    resident().scheduler.forget_failures()
    return redirect("/", 303)


@routes.app_template_global()
def damage() -> dict[str, Any] | None:
    """For a page that failed: the finding, if a damaged store is the cause."""
    with suppress(HubError):
        if "caller" in g and g.caller.is_person and (first := call("health.check")["checks"][0])["verdict"] == "failed":
            return dict(first)
    return None


@needs_you("data/conflict.html", order=30)
def _conflicts() -> list[dict[str, Any]]:
    found = call("sync.conflicts", limit=on_home())
    return with_rest(found["conflicts"], found["total"])


@needs_you("data/stalled.html", order=25)
def _stalled_remotes() -> list[dict[str, Any]]:
    def is_overdue(remote: dict[str, Any]) -> bool:
        return not remote["synced_at"] or abs(clock.seconds_since(remote["synced_at"])) > _PATIENCE_SECONDS

    remotes = call("sync.status")["remotes"]
    return [each for each in remotes if each["state"] == "blocked" or (each["problem"] and is_overdue(each))]


@needs_you("data/unshared.html", order=35)
def _waiting_remotes() -> list[dict[str, Any]]:
    return [each for each in call("sync.status")["remotes"] if each["state"] == "waiting"]


@needs_you("data/offer.html", order=40)
def _found_stores() -> list[list[dict[str, Any]]]:
    if guide.is_open():  # It makes the same offer.
        return []
    offered = [store for store in call("data.find")["stores"] if store["offered"]]
    return [offered] if offered else []
