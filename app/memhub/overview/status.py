"""The state of the hub at a glance."""

from msgspec import Struct

from memhub import __version__
from memhub.clients.status import list_clients
from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.memory import search_model
from memhub.memory.browse import stats
from memhub.projects.models import all_projects, paused_scopes
from memhub.store import local
from memhub.store.database import sql, store_bytes
from memhub.system.app_client import running_app


class Status(Struct):
    version: str
    home: str
    store_bytes: int
    # Where the app listens, or None while it is closed.
    app_url: str | None
    project: str | None
    projects: int
    memories: int
    last_change_at: str | None
    # As `model.status` gives it.
    search: str
    # The state of each AI tool that is on this computer, by its name.
    tools: dict[str, str]
    # MemHub as a whole, and the projects whose hooks are paused by themselves.
    paused: bool
    hooks_paused_in: list[str]


@operation("hub.status", Effect.READ, scoped=True)
def status(call: Call) -> Status:
    """Show the state of the hub at a glance."""
    app = running_app(call.home)
    last_change = sql("SELECT created_at FROM activity ORDER BY seq DESC LIMIT 1").fetchone()
    return Status(
        version=__version__,
        home=str(call.home.root),
        store_bytes=store_bytes(),
        app_url=app.url if app else None,
        project=call.scope.name,
        projects=len(all_projects()),
        memories=stats(call, all_projects=True).current,
        last_change_at=last_change[0] if last_change else None,
        search=call.run(search_model.status).detail,
        tools={
            client.name: client.state
            for client in call.run(list_clients).clients
            if client.state not in ("not_installed", "manual")
        },
        paused=local.setting("paused"),
        hooks_paused_in=paused_scopes(),
    )
