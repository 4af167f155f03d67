"""Turning History on and off, and keeping things out of it."""

from pathlib import Path
from typing import Annotated

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.errors import unknown
from memhub.core.operation import Effect, operation
from memhub.core.text import N_
from memhub.core.tool_names import tool_id
from memhub.history import conversations, database, indexing, left_out, places, sources, watching
from memhub.history.browse import ConversationId
from memhub.history.database import rows
from memhub.history.places import Place
from memhub.history.status import find, status
from memhub.history.writing import drop
from memhub.projects.models import all_projects, folders_of
from memhub.projects.resolve import is_path
from memhub.store.sqlite import transaction

Names = Annotated[list[str], "Tools, or projects by their names or folders."]


class Switched(Struct):
    enabled: bool


@operation("history.switch", Effect.READ, internal=True)
def switch(call: Call) -> Switched:
    """Whether History is on, without opening its index."""
    return Switched(database.is_on())


@operation("history.enable", Effect.WRITE, person_only=True, lock="manual")
def enable(
    call: Call, *, leave_out: Annotated[list[str] | None, "Tools, or projects by their names or folders."] = None
) -> Switched:
    """Let MemHub read your tools' past conversations, on this computer alone.

    An agent can then search its own project's, so what you told one vendor's model can be shown to another's.
    """
    out = _with(call, left_out.load(), leave_out or [])
    if not database.is_on():
        database.delete(call.home)  # A pass that was under way when it was switched off may have left one.
    with call.transaction():
        left_out.save(out)
        database.switch(on=True)
        call.touch(N_("switched on"), "history", None)
    return _purged(call)


@operation("history.disable", Effect.DESTROY, person_only=True, lock="manual")
def disable(call: Call) -> Switched:
    """Turn History off, and delete its index. Your tools' own files stay, and so does the list of what is left out."""
    with call.transaction():
        database.switch(on=False)
        call.touch(N_("switched off"), "history", None)
    database.delete(call.home)
    watching.forget()
    return Switched(enabled=False)


@operation("history.forget", Effect.DESTROY, person_only=True, lock="manual")
def forget(call: Call, id: ConversationId) -> Switched:
    """Erase a conversation from History, and keep it out. Its tool's own copy stays."""
    with indexing.caught_up(call) as index:
        found = conversations.find(call, index, id)
    with call.transaction():
        out = left_out.load()
        out.conversations = [*out.conversations, found.id]
        left_out.save(out)
    return _purged(call)


@operation("history.leave_out", Effect.DESTROY, person_only=True, lock="manual")
def leave_out(call: Call, names: Names) -> Switched:
    """Erase a tool's or a project's conversations from History, and keep them out."""
    out = _with(call, left_out.load(), names)
    with call.transaction():
        left_out.save(out)
    return _purged(call)


@operation("history.allow", Effect.WRITE, person_only=True, lock="manual")
def allow(
    call: Call, names: Annotated[list[str], "Tools, folders or conversations' ids that were left out."]
) -> Switched:
    """Let what was left out or forgotten be read again."""
    with call.transaction():
        out = left_out.load()
        for name in names:
            listed = [*out.tools, *out.folders, *out.conversations]
            meant = {tool_id(name), name, str(call.path(name).resolve())}
            if not (chosen := [each for each in listed if each in meant or Path(each).name == name]):
                raise unknown("name", name, listed)
            out.tools, out.folders, out.conversations = (
                [each for each in own if each not in chosen] for own in (out.tools, out.folders, out.conversations)
            )
        out.remotes = {folder: remote for folder, remote in out.remotes.items() if folder in out.folders}
        left_out.save(out)
    if database.is_on():
        with database.opened(call.home) as index, transaction(index):
            index.execute(
                "UPDATE file SET stamp = '' WHERE path IN (SELECT path FROM source WHERE is_left_out); "
                "DELETE FROM source WHERE is_left_out"
            )
    watching.forget()
    return Switched(database.is_on())


def _with(call: Call, out: left_out.LeftOut, names: list[str]) -> left_out.LeftOut:
    for name in names:
        if (client := tool_id(name)) in sources.READABLE and client:
            out.tools = list(dict.fromkeys([*out.tools, client]))
            continue
        for place in map(Place.of, _folders_called(call, name)):
            out.folders = list(dict.fromkeys([*out.folders, place.top]))
            out.remotes = out.remotes | ({place.top: place.remote} if place.remote else {})
    return out


def _folders_called(call: Call, name: str) -> list[str]:
    if is_path(name):
        return [str(call.path(name).resolve()) if name.startswith((".", "~")) else name]
    held = find(call).projects + status(call).projects
    folders = [each.folder for each in held if each.name.casefold() == name.casefold()]
    folders += (folder for project in all_projects() if project.is_called(name) for folder in folders_of(project.id))
    if not folders:
        raise unknown("project", name, [*(each.name for each in held), *sources.READABLE])
    return folders


def _purged(call: Call) -> Switched:
    """Erase what the list now keeps out."""
    if database.is_on():
        out = left_out.load()
        with database.opened(call.home) as index:
            with transaction(index):
                covered = {seq for seq, place in places.all_places(index).items() if out.covers(place)}
                listed = rows(index, "SELECT seq, id, client, place FROM conversation")
                gone = [
                    seq
                    for seq, id, client, place in listed
                    if id in out.conversations or client in out.tools or place in covered
                ]
                drop(index, gone)
                for client in out.tools:
                    index.execute(
                        "DELETE FROM source WHERE path IN (SELECT path FROM file WHERE client = ?); "
                        "DELETE FROM file WHERE client = ?",
                        (client, client),
                    )
            if gone:
                database.scrub(index)
    watching.forget()
    return Switched(database.is_on())
