"""Bring the window's catalogues in webui/translations up to date with the source, and list what is untranslated.

python build/translations.py
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase
from typing import Any, get_args

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from memhub.automation.packs import PACKS
from memhub.automation.recipes import load
from memhub.automation.reported import EventType
from memhub.collab.models import STATUSES
from memhub.collab.setbacks import Failure
from memhub.core.errors import OUR_WORDS
from memhub.memory.graph import ABOUT, RELATIONS
from memhub.memory.lifecycle import RESEMBLES
from memhub.memory.models import KINDS, State, Tier
from memhub.memory.review import Verdict
from memhub.store.migrations.first.collaboration import STOCK_ROLES
from memhub.store.migrations.second.roles import READ_ONLY_DESCRIPTION
from memhub.web.pages.language import LANGUAGES

ROOT = Path(__file__).resolve().parents[1]
Message = str | tuple[str, ...]

# The calls whose argument, at this position, a person may read in the window.
_CALLS = {
    **dict.fromkeys(("HubError", "InvalidInput", "NotFound", "Conflict", "Refused", "Unavailable", "BadConfig"), 0),
    "CannotWrite": 0,
    "LogIsElsewhere": 0,
    **dict.fromkeys(
        ("_", "N_", "gettext", "translate", "_translate", "notice", "ManualStep", "paste_instructions", "touch"), 0
    ),
    **dict.fromkeys(("Unsupported", "unknown"), 0),
    **dict.fromkeys(("Overtaken", "Unknown"), 0),
    **dict.fromkeys(("Section", "commit", "erase"), 1),
    **dict.fromkeys(("changing", "_change"), 2),
}
# These answer programs and terminals, always in English.
_NOT_IN_THE_WINDOW = ("cli", "mcp", "hooks")
# These word sentences in English, to be stored or filled into an error. `web.pages.retelling` translates them later.
_PROSE_MODULES = (
    *(f"automation/{name}.py" for name in ("checks", "decisions", "dispatch", "documents", "gates", "judging")),
    *(
        f"automation/{name}.py"
        for name in ("measures", "moves", "outcomes", "policy", "queue", "recipes", "reports", "rules")
    ),
    *(f"automation/{name}.py" for name in ("runners", "scheduling", "specs", "steps", "vetting", "worker")),
    *(f"clients/formats/{name}.py" for name in ("document", "json_syntax", "markdown", "yaml_syntax")),
    *(f"collab/{name}.py" for name in ("messages", "reviews", "setbacks", "status")),
    *("clients/status.py", "core/inputs.py", "projects/manifests.py", "transfer/imports/json_values.py"),
)
_PROSE = re.compile(r"(?!.*(?:[|\\]| AND |SELECT|WHERE|NULL| = ))(?:.*\b[A-Za-z]+,? (?:\S+ )?[a-z]{2}.*|Blocked: .*)")
_SENTENCE = re.compile(r"[A-Z{].* .*\.")
_KEYWORDS: dict[str, Any] = {"_": None, "t": None, "ngettext": (1, 2)}


def extract() -> Catalog:
    catalogue = Catalog(project="MemHub", copyright_holder="MemHub")
    for message, place in (*_in_webui(), *_in_python(), *((word, "stored-values") for word in _stored_words())):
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


def _in_webui() -> Iterator[tuple[Message, str]]:
    webui = ROOT / "webui"
    for method, pattern in (("jinja2", "templates/**/*.html"), ("javascript", "static/js/**/*.js")):
        for path in sorted(webui.glob(pattern)):
            for found in extract_from_file(method, path, _KEYWORDS, options={"silent": "false"}):
                yield _key(found[1]), path.relative_to(webui).as_posix()


def _in_python() -> Iterator[tuple[Message, str]]:
    package = ROOT / "app" / "memhub"
    for path in sorted(package.rglob("*.py")):
        place = path.relative_to(package)
        if place.parts[0] not in _NOT_IN_THE_WINDOW:
            tree = ast.parse(path.read_bytes())
            messages = [message for node in ast.walk(tree) for message in _messages(node)]
            messages += _prose(tree) if place.as_posix() in _PROSE_MODULES else ()
            yield from ((message, place.as_posix()) for message in messages)


def _prose(node: ast.AST) -> Iterator[str]:
    """Each line of text that reads as words, but for docstrings and help. An f-string's fields become {a}, {b}…"""
    if isinstance(node, ast.JoinedStr):
        yield from (text for part in node.values if isinstance(part, ast.FormattedValue) for text in _prose(part))
        names = iter(ascii_lowercase)
        text = "".join(
            str(part.value) if isinstance(part, ast.Constant) else _field(part, names) for part in node.values
        )
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        text = node.value
    else:
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not is_docstring and not (isinstance(node, ast.Subscript) and ast.unparse(node.value) == "Annotated"):
            yield from (text for child in ast.iter_child_nodes(node) for text in _prose(child))
        return
    yield from (line for line in text.split("\n") if _PROSE.fullmatch(line) and line == line.strip())


def _field(part: ast.expr, names: Iterator[str]) -> str:
    name = ast.unparse(getattr(part, "value", part)).rpartition(".")[2]
    return f"{{{name if name in OUR_WORDS else next(names)}}}"


def _messages(node: ast.AST) -> Iterator[Message]:
    if isinstance(node, ast.Call):
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        if name == "ngettext" and len(forms := tuple(text for each in node.args[:2] for text in _texts(each))) == 2:
            yield forms
        elif name in _CALLS and len(node.args) > _CALLS[name]:
            yield from _texts(node.args[_CALLS[name]])
    elif isinstance(node, ast.keyword) and node.arg in ("approval", *OUR_WORDS):
        yield from _texts(node.value)
    elif isinstance(node, ast.Return) and isinstance(node.value, ast.Tuple):
        # A template that is returned along with its values, for the caller to translate.
        yield from (text for each in node.value.elts for text in _texts(each) if _SENTENCE.fullmatch(text))


def _texts(node: ast.expr) -> list[str]:
    if isinstance(node, ast.IfExp):
        return _texts(node.body) + _texts(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value else []


def _stored_words() -> list[str]:
    """Values that templates pass to `word`."""
    records = (
        *("memory", "project", "entity", "setting", "model", "briefing", "context_pack", "token", "server", "skill"),
        *("prompt", "task", "handoff", "message", "file", "shared_state", "agent", "role", "team", "backup", "remote"),
        *("import", "index", "workflow", "job", "run", "approval", "policy_rule", "runner", "recipe", "worktree"),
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
    states += ("allow", "ask", "deny", *(f"{cause}: {{a}}" for cause in get_args(Failure)))
    words += (*get_args(EventType), *(role[2] for role in STOCK_ROLES), READ_ONLY_DESCRIPTION)
    return [*(word.replace("_", " ") for word in words), *states, *_in_recipes_and_packs()]


def _in_recipes_and_packs() -> Iterator[str]:
    yield from (pack.description for pack in PACKS.values())
    for recipe in map(load, sorted((ROOT / "app/memhub/automation/builtin").glob("*.json"))):
        yield from (recipe.title, recipe.description, *(step.title for step in recipe.steps))
        yield from (step.task for step in recipe.steps)
        yield from (variable.description for variable in recipe.declared().values())
    yield from ("Second reviewer", "The checks passed.", "It has no check that could verify it.")


def main() -> None:
    source = extract()
    for name in LANGUAGES.keys() - {"en"}:
        missing = update(name, source)
        print(f"{name}: {len(source) - len(missing)} of {len(source)} messages are translated")
        for message in missing:
            print(f"  {message!r}")


if __name__ == "__main__":
    main()
