"""Shared state: a versioned value for each project and key, outside memory and search."""

from typing import Annotated

from msgspec import Meta, Struct

from memhub.collab import fields
from memhub.collab.models import SharedState
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, unknown
from memhub.core.inputs import Verbatim
from memhub.core.operation import AllProjects, Deleted, Effect, Limit, RevisionRead, operation
from memhub.core.redaction import find_secrets
from memhub.projects.models import project_names
from memhub.store import people
from memhub.store.database import sql
from memhub.store.records import in_scope

Key = Annotated[str, Verbatim, "The value's name, such as release."]
Expected = Annotated[
    Annotated[int, Meta(ge=0)] | None, "The version that you read, or 0 for none. If it has changed, nothing is saved."
]


class StateView(Struct):
    id: str
    key: str
    value: str
    version: int
    author: str
    project: str
    project_id: str | None
    updated_at: str
    private: bool
    revision: str


class States(Struct):
    states: list[StateView]


class Version(Struct):
    version: int
    value: str
    author: str
    created_at: str


class History(Struct):
    key: str
    versions: list[Version]


@operation("state.set", Effect.WRITE, scoped=True)
def set_state(
    call: Call,
    key: Key,
    value: Annotated[str, "The new value."],
    *,
    expect: Expected = None,
    private: Annotated[bool | None, "Keep it from your team, if the project is shared."] = None,
    revision: RevisionRead = None,
) -> StateView:
    """Set a value, as a new version. With `expect`, only if nobody has changed it since you read it."""
    key = fields.one_line("key", key)
    state = _lookup(call, key) or SharedState(project_id=call.scope.project_id, name=key)
    # Masking it would make one key of several, and keeping it would store a credential.
    if not state.version and find_secrets(key):
        raise InvalidInput("'{name}' looks like a credential, so nothing was saved. Choose another.", name="key")
    state.require_revision(revision)
    if expect == 0 and state.version:
        raise Conflict(
            "'{key}' already exists, and is at version {version}. Change that value, or choose another name.",
            key=key,
            version=state.version,
            expected=expect,
        )
    if expect is not None and expect != state.version:
        raise Conflict(
            "'{key}' is at version {version}, not {expected}. Read it again and redo your change.",
            key=key,
            version=state.version,
            expected=expect,
        )
    if private is not None:
        fields.set_private(call, state, private)
    state.value, state.version, state.author = value, state.version + 1, call.caller.name
    return _view(state.commit(call, "set"))


@operation("state.hide", Effect.WRITE)
def hide(call: Call, id: Annotated[str, "The value's id."]) -> StateView:
    """Keep a value from your team, as it is. 'state set --no-private' shares it again."""
    state = SharedState.find(id)
    fields.set_private(call, state, True)
    return _view(state.commit(call, "edited"))


@operation("state.get", Effect.READ, scoped=True)
def get(call: Call, key: Key) -> StateView:
    """Show a value and its version."""
    return _view(_find(call, key))


@operation("state.list", Effect.READ, scoped=True)
def list_states(call: Call, *, all_projects: AllProjects = False, limit: Limit = 200) -> States:
    """List the values."""
    scope, values = in_scope(call, all_projects)
    found = SharedState.where(f"{scope} ORDER BY name LIMIT ?", *values, limit)
    return States([_view(state) for state in found])


@operation("state.history", Effect.READ, scoped=True)
def history(call: Call, key: Key, *, limit: Limit = 50) -> History:
    """List a value's versions, newest first."""
    state = _find(call, key)
    return History(state.name, list(_versions(state).values())[::-1][:limit])


@operation("state.revert", Effect.WRITE, scoped=True)
def revert(
    call: Call, key: Key, version: Annotated[int, "The version to go back to."], *, expect: Expected = None
) -> StateView:
    """Go back to an earlier value, as a new version."""
    versions = _versions(_find(call, key))
    if version not in versions:
        raise unknown("version", str(version), map(str, versions))
    return set_state(call, key, versions[version].value, expect=expect)


@operation("state.delete", Effect.DESTROY, scoped=True, person_only=True)
def delete(call: Call, key: Key) -> Deleted:
    """Erase a value with its history."""
    state = _find(call, key)
    state.erase(call)
    return Deleted([state.id])


def _lookup(call: Call, key: str) -> SharedState | None:
    """Syncing or merging projects can leave two of one key. The later one counts."""
    condition = "project_id IS ? AND name = ? ORDER BY updated_at DESC, id"
    return SharedState.first(condition, call.scope.project_id, " ".join(key.split()))


def _find(call: Call, key: str) -> SharedState:
    is_unregistered = call.scope.name is not None and call.scope.project_id is None
    if not is_unregistered and (state := _lookup(call, key)):
        return state
    keys = sql("SELECT name FROM shared_state WHERE project_id IS ? AND deleted_at IS NULL", call.scope.project_id)
    raise unknown("key", key, [] if is_unregistered else (row[0] for row in keys))


def _versions(state: SharedState) -> dict[int, Version]:
    kept = [(revision.content, revision.created_at) for revision in state.history() if revision.content]
    return {
        each["version"]: Version(each["version"], each["value"], people.shown(each["author"]), moment)
        for each, moment in kept
    }


def _view(state: SharedState) -> StateView:
    project = project_names()[state.project_id]
    return StateView(
        state.id,
        state.name,
        state.value,
        state.version,
        people.shown(state.author),
        project,
        state.project_id,
        state.updated_at,
        state.private,
        state.revision,
    )
