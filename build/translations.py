"""Bring the window's catalogues in webui/translations up to date with the source, and list what is untranslated.

python build/translations.py
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from memhub.automation.runs.reported import EventType
from memhub.automation.workflows.recipes import load
from memhub.collab.models import STATUSES
from memhub.collab.tasks.fail import Failure
from memhub.memory.feedback import Verdict
from memhub.memory.links import ABOUT, RELATIONS
from memhub.memory.models import KINDS, State, Tier
from memhub.memory.replacing import RESEMBLES
from memhub.policy.rules import PACKS
from memhub.store.migrations.first.collaboration import STOCK_ROLES
from memhub.store.migrations.second.roles import READ_ONLY_DESCRIPTION
from memhub.web.language import LANGUAGES

ROOT = Path(__file__).resolve().parents[1]
Message = str | tuple[str, ...]

# The calls whose argument a person may read in the window, with its place (from 1) if that is not the first.
_ERRORS = ("HubError", "InvalidInput", "NotFound", "Conflict", "Refused", "Unavailable", "CannotWrite", "BadConfig")
_KEYWORDS: dict[str, Any] = {
    **dict.fromkeys((*_ERRORS, "LogIsElsewhere", "Unsupported", "Overtaken", "Unknown", "unknown")),
    **dict.fromkeys(("_", "N_", "Text", "gettext", "translate", "_translate", "notice", "touch")),
    **dict.fromkeys(("ManualStep", "paste_instructions")),
    **dict.fromkeys(("Section", "commit", "erase"), (2,)),
    "ngettext": (1, 2),
}
_WEB_KEYWORDS: dict[str, Any] = {"_": None, "t": None, "ngettext": (1, 2)}
_SOURCES = (
    ("jinja2", "webui", "templates/**/*.html", _WEB_KEYWORDS),
    ("javascript", "webui", "static/js/**/*.js", _WEB_KEYWORDS),
    ("python", "app/memhub", "**/*.py", _KEYWORDS),
)
# These answer programs and terminals, always in English.
_NOT_IN_THE_WINDOW = ("cli/", "mcp/", "hooks/")


def extract() -> Catalog:
    catalogue = Catalog(project="MemHub", copyright_holder="MemHub")
    for message, place in (*_in_source(), *((word, "stored-values") for word in _stored_words())):
        catalogue.add(message, locations=[(place, 0)])
    return catalogue


def update(name: str, source: Catalog) -> list[Message]:
    """Rewrite one language's file, and return the messages that it lacks."""
    path = ROOT / "webui" / "translations" / f"{name}.po"
    catalogue = Catalog(locale=LANGUAGES[name][0].replace("-", "_"), project="MemHub", header_comment="", fuzzy=False)
    if path.exists():
        with path.open("rb") as file:
            catalogue = read_po(file)
    catalogue.update(source, no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, sort_output=True, ignore_obsolete=True, include_lineno=False)
    return [_key(entry.id) for entry in catalogue if entry.id and not any(entry.string or ())]


def _key(message: Any) -> Message:
    return message if isinstance(message, str) else tuple(message)


def _in_source() -> Iterator[tuple[Message, str]]:
    for method, folder, pattern, keywords in _SOURCES:
        for path in sorted((ROOT / folder).glob(pattern)):
            place = path.relative_to(ROOT / folder).as_posix()
            if not place.startswith(_NOT_IN_THE_WINDOW):
                found = extract_from_file(method, path, keywords, options={"silent": "false"})
                yield from ((_key(message), place) for _, message, *_ in found)


def _stored_words() -> list[str]:
    """Values that templates pass to `word`."""
    records = (
        *("memory", "project", "entity", "setting", "model", "briefing", "context_pack", "token", "server", "skill"),
        *("prompt", "task", "handoff", "message", "file", "shared_state", "agent", "role", "team", "backup", "remote"),
        *("import", "history", "index", "workflow", "job", "run", "approval", "policy_rule", "runner", "recipe"),
        *("worktree", "person", "link"),
    )
    actions = (
        *("deleted", "repaired", "switched on", "switched off", "synced", "removed", "updated", "restored", "reopened"),
        *("claimed", "started", "blocked", "submitted", "finished", "cancelled", "failed", "acknowledged", "completed"),
        *("reassigned", "imported", "unimported", "merged", "approved", "rejected", "returned", "waived"),
        *("forgot", "trashed", "emptied", "recovered", "kept both", "trash", "notice"),
    )
    fields = ("files", "notes", "text", "reason", "kind", "tags", "state", "tier", "pinned", "expires_at")
    facts = ("Languages", "Package manager", "Task runner", "Documents", "Scripts", "Top level")
    choices = (*get_args(State), *get_args(Tier), *get_args(Verdict))
    words = (*KINDS, *RELATIONS, ABOUT, RESEMBLES, *records, *actions, *fields, *facts, *choices)
    # As they are filled into errors.
    states = (*STATUSES, "planned", "review", "waiting", "taken", "closed", "needs_changes", "withdrawn", "text")
    states += ("allow", "ask", "deny", *get_args(Failure))
    words += (*get_args(EventType), *(role[2] for role in STOCK_ROLES), READ_ONLY_DESCRIPTION)
    return [*(word.replace("_", " ") for word in words), *states, *_in_recipes_and_packs()]


def _in_recipes_and_packs() -> Iterator[str]:
    yield from (pack.description for pack in PACKS.values())
    for recipe in map(load, sorted((ROOT / "app/memhub/automation/workflows/builtin").glob("*.json"))):
        yield from (recipe.title, recipe.description, *(step.title for step in recipe.steps))
        yield from (step.task for step in recipe.steps)
        yield from (variable.description for variable in recipe.declared().values())
    yield from ("Second reviewer", "approve", "changes", "reject")


def main() -> None:
    source = extract()
    for name in LANGUAGES.keys() - {"en"}:
        missing = update(name, source)
        print(f"{name}: {len(source) - len(missing)} of {len(source)} messages are translated")
        for message in missing:
            print(f"  {message!r}")


if __name__ == "__main__":
    main()
