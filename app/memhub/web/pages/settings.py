"""Settings."""

from flask import Blueprint, g, render_template, request

from memhub.core.settings import SETTINGS
from memhub.resident.scheduler import JobState
from memhub.store.database import store_bytes
from memhub.system.installation import bundled_licences
from memhub.web.context import call, resident
from memhub.web.language import LANGUAGES
from memhub.web.pages.lookups import attempt
from memhub.web.pages.shell import needs_you

routes = Blueprint("settings", __name__, url_prefix="/settings")


@routes.get("")
def general() -> str:
    return render_template(
        "settings/general.html",
        declared=SETTINGS,
        languages=[(setting, name) for setting, (_, name) in LANGUAGES.items()],
        model=call("model.status"),
        login=attempt("autostart.show"),
    )


@routes.get("/about")
def about() -> str:
    """Updates, licences and the way out. `?remove` previews the removal, and `?licence=NAME` shows one."""
    licences = bundled_licences()
    chosen = licences.get(request.args.get("licence", ""))
    return render_template(
        "settings/about.html",
        folder=resident().hub.home.root,
        memories=call("memory.stats", all_projects=True)["current"],
        size=store_bytes(),
        update=call("update.show"),
        work=_latest_update_job(),
        licences=list(licences),
        licence=chosen and chosen.read_text(encoding="utf-8", errors="replace"),
        removal=attempt("client.uninstall", dry_run=True) if request.args.get("remove") else None,
    )


@needs_you("settings/paused.html", order=5)
def _pause() -> list[bool]:
    return [True] if g.settings["paused"] else []


def _latest_update_job() -> JobState | None:
    states = resident().scheduler.states()
    jobs = [states[name] for name in ("update.check", "update.install") if name in states]
    return max(jobs, key=lambda job: (job.is_running, job.finished_at or ""), default=None)
