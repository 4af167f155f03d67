"""Looking for whatever keeps MemHub from working, and saying what to do about it."""

import re
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

import apsw

from memhub.clients.capabilities import ask_program
from memhub.clients.catalog import CLIENTS
from memhub.clients.launcher import launcher
from memhub.clients.status import ClientStatus, list_clients, program_of
from memhub.core.call import Call
from memhub.core.errors import HubError
from memhub.core.operation import Effect, operation
from memhub.core.text import fill, joined
from memhub.health.check import folder_fault
from memhub.health.findings import Check, Report, Verdict
from memhub.memory import search_model
from memhub.store.database import explain_failure, sql
from memhub.system.programs import find_program

_VERSION_SECONDS = 10
_LOW_DISK_BYTES = 200 * 1024 * 1024
_VERDICTS: dict[str, Verdict] = {"working": "ok", "needs_repair": "failed", "unreadable": "failed"}


@operation("hub.doctor", Effect.READ, person_only=True, lock="manual")
def doctor(call: Call, *, versions: Annotated[bool, "Ask each tool's program for its version."] = True) -> Report:
    """Check the store, the search model and each AI tool's connection."""
    checks = [_store(call), *_surroundings(call)]
    if checks[0].verdict != "failed":
        model = call.run(search_model.status)
        is_fine = model.state in ("ready", "off")
        checks.append(Check(call.translate("Search model"), "ok" if is_fine else "warning", model.detail))
        checks += _tools(call, call.run(list_clients).clients, versions)
    return Report.of(checks)


def _check(call: Call, name: str, verdict: Verdict, template: str, **values: Any) -> Check:
    return Check(call.translate(name), verdict, fill(call.translate(template), values))


def _store(call: Call) -> Check:
    path = call.home.database
    try:
        is_sound = (
            sql("PRAGMA integrity_check(1)").fetchone()[0] == "ok" and not sql("PRAGMA foreign_key_check").fetchall()
        )
    except Exception as error:
        explained = error if isinstance(error, HubError) else explain_failure(error, path)
        if explained is None and not isinstance(error, apsw.Error):
            raise
        return Check(call.translate("Store"), "failed", explained.message(call.translate) if explained else str(error))
    if is_sound:
        return _check(call, "Store", "ok", "{path} is sound.", path=path)
    template = "{path} is damaged. Restore a backup from {backups}."
    return _check(call, "Store", "failed", template, path=path, backups=call.home.backups)


def _surroundings(call: Call) -> Iterator[Check]:
    yield _check(call, "Program", "ok", "Tools start {path}.", path=" ".join(launcher()))
    if call.home.root.is_dir() and shutil.disk_usage(call.home.root).free < _LOW_DISK_BYTES:
        yield _check(call, "Disk", "warning", "Less than 200 MB is free. Free some space, or saving may fail.")
    if fault := folder_fault(call):
        verdict, template, values = fault
        yield _check(call, "Data folder", verdict, template, **values)
    if not find_program("git"):
        yield _check(call, "Git", "warning", "git is not on PATH. Install it to sync, and to notice stale memories.")


def _tools(call: Call, clients: list[ClientStatus], ask_versions: bool) -> Iterator[Check]:
    shown = [c for c in clients if c.state not in ("not_installed", "manual") or c.projects]
    if not shown:
        yield _check(
            call, "AI tools", "warning", "None was found. 'memhub connect other' shows the steps for any tool."
        )
    with ThreadPoolExecutor(4) as pool:
        programs = list(pool.map(lambda client: _program(call, client) if ask_versions else None, shown))
    for client, program in zip(shown, programs, strict=True):
        yield Check(client.name, _VERDICTS.get(client.state, "warning"), client.detail)
        for project in client.projects:
            detail = joined(": ", (project.folder, project.detail))
            yield Check(client.name, _VERDICTS.get(project.state, "warning"), detail)
        if program:
            yield program


def _program(call: Call, client: ClientStatus) -> Check | None:
    """Only agents that run in a terminal are asked: an app's program might open a window."""
    entry = CLIENTS[client.id]
    path = program_of(entry)
    if not (entry.headless and path):
        return None
    try:
        found = re.search(r"\d+\.\d[\w.-]*\w|\d+\.\d", ask_program([path, "--version"], _VERSION_SECONDS))
    except HubError as error:
        return Check(entry.name, "warning", error.message(call.translate))
    version = found[0] if found else "?"
    if entry.tested and version != entry.tested:
        template = "{path} is version {version}. MemHub was tested with {tested}."
        return _check(call, entry.name, "ok", template, path=path, version=version, tested=entry.tested)
    return _check(call, entry.name, "ok", "{path} is version {version}.", path=path, version=version)
