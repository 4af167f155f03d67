"""What roles and policy rules are written in: the names of operations, and actions that stand for several."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Literal

from memhub.core.errors import InvalidInput, unknown
from memhub.core.operation import Operation
from memhub.domains import public_operations

# Each action, with the answer when no rule or role speaks of it. Those answers are advice, and are not enforced.
ACTIONS: dict[str, Literal["allow", "ask", "deny"]] = {
    "read-memory": "allow",
    "write-memory": "allow",
    "send-message": "allow",
    "claim-task": "allow",
    "dispatch": "allow",
    "modify-files": "allow",
    "run-tests": "allow",
    "archive": "allow",
    "install-dependencies": "ask",
    "push": "ask",
    "push-main": "ask",
    "delete": "ask",
    "purge": "ask",
}
SYNONYMS = {"send-radio": "send-message", "edit": "modify-files", "install": "install-dependencies"}
# A role with a permission for either of these may be dispatched to edit files.
EDITING = ("modify-files", "file.claim")
# The operation by which an action is usually done, where it is done through MemHub.
USUAL_OPERATIONS = {
    "read-memory": "memory.recall",
    "write-memory": "memory.remember",
    "send-message": "message.send",
    "claim-task": "task.claim",
    "archive": "task.archive",
    "delete": "memory.forget",
}

_OPERATIONS = {
    "read-memory": (
        "briefing.start",
        "briefing.prompt",
        "briefing.subagent",
        "briefing.after_tool",
        "briefing.fetch",
        "project.explore",
        "project.resolve",
        "activity.list",
    ),
    "send-message": (
        "message.send",
        "message.request",
        "message.respond",
        "notification.send",
        "signal.send",
        "task.review",
    ),
    "claim-task": ("task.claim", "task.claim_next"),
    "dispatch": ("workflow.start",),
    "modify-files": ("file.claim",),
    "archive": ("*.archive",),
    "purge": ("*.purge",),
}


def actions_of(operation: str, effect: str) -> list[str]:
    """The named actions that an operation counts as."""
    found = [action for action, patterns in _OPERATIONS.items() if matches(operation, patterns)]
    domain = operation.partition(".")[0]
    if domain in ("memory", "tidy", "history", "graph", "context", "briefing") and not found:
        found.append("read-memory" if effect == "read" else "write-memory")
    if effect == "destroy":
        found.append("delete")
    return found


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def known_pattern(given: str) -> str:
    """An action, an operation or a pattern of them, as it is stored. A misspelt one would silently mean nothing."""
    pattern = given.strip().lower()
    pattern = SYNONYMS.get(pattern, pattern)
    if pattern in ACTIONS:
        return pattern
    names = [*ACTIONS, *public_operations()]
    if not any(fnmatchcase(name, pattern) for name in names):
        subjects = {f"{name.partition('.')[0]}.*" for name in names if "." in name}
        raise unknown("action", given, [*names, *subjects])
    return pattern


def known_permission(given: str) -> str:
    permission = known_pattern(given)
    if idle_permissions([permission], public_operations()):
        raise InvalidInput("Only a person may do '{name}', so no role can permit it. Leave it out.", name=given[:80])
    return permission


def idle_permissions(permissions: Iterable[str], operations: Mapping[str, Operation]) -> list[str]:
    """Those that name nothing that an agent could do."""
    names = [*ACTIONS, *(name for name, declared in operations.items() if not declared.person_only)]
    return [each for each in permissions if not any(fnmatchcase(name, each) for name in names)]
