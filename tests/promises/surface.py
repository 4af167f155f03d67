"""The public surface, as words for each subject. `python -m tests.promises.surface` records it in `surface.txt`.

A word that ends in `!` is a demand on the caller, and may go but never come. Any other may come but never go.
"""

import sys
from collections import defaultdict
from pathlib import Path

import click
from msgspec import inspect as types
from werkzeug.exceptions import Unauthorized

from memhub.cli.generated import DomainGroup
from memhub.cli.main import SHORTCUTS, root
from memhub.clients.catalog import CLIENTS
from memhub.core.errors import HubError
from memhub.core.settings import SETTINGS
from memhub.domains import public_operations
from memhub.hooks.answers import HOOKS
from memhub.mcp.profiles import PROFILES
from memhub.overview.activity import Change
from memhub.web import api, failures, mcp

FILE = Path(__file__).with_name("surface.txt")
HEADING = "# Written by `python -m tests.promises.surface`. Each line: a kind | its subjects | what each of them has.\n"
JSON_TYPES = {
    types.StrType: "text",
    types.LiteralType: "text",
    types.IntType: "number",
    types.FloatType: "number",
    types.BoolType: "flag",
    types.NoneType: "null",
    types.StructType: "object",
    types.DictType: "object",
    types.AnyType: "any",
}


def current():
    surface = {}
    for name, operation in public_operations().items():
        words = {word for p in operation.parameters for word in argument(p.name, p.required, p.choices, p.is_list)}
        surface["operation", name] = words | ({"person!"} if operation.person_only else set())
        surface |= results(name, types.type_info(operation.result_type))
    surface |= results("event", types.type_info(Change))
    surface |= commands(root, ())
    for profile_name, profile in PROFILES.items():
        for tool in profile.tools:
            surface["tool", f"{profile_name}/{tool.name}"] = {
                word
                for name, schema in tool.properties.items()
                for word in argument(name, name in tool.required, schema.get("enum", ()), schema["type"] == "array")
            }
    surface |= {("setting", name): set(setting.choices) for name, setting in SETTINGS.items()}
    surface["names", "shortcuts"] = {f"{word}={name}" for word, name in SHORTCUTS.items()}
    surface["names", "routes"] = routes()
    surface["names", "errors"] = errors()
    surface["names", "clients"], surface["names", "hooks"] = set(CLIENTS), set(HOOKS)
    return surface


def argument(name, is_required, choices, is_list):
    return {name, *[f"{name}!"] * is_required, *[f"{name}[]"] * is_list, *(f"{name}={choice}" for choice in choices)}


def results(path, shape):
    """The keys of every object in a result, with their types where those are not text."""
    found = {}
    if isinstance(shape, types.StructType):
        typed = (f"{field.encode_name}:{json_type(field.type)}" for field in shape.fields)
        found["result", path] = {word.removesuffix(":text") for word in typed}
        for field in shape.fields:
            found |= results(f"{path}/{field.encode_name}", field.type)
    for inner in inner_types(shape):
        found |= results(path, inner)
    return found


def inner_types(shape):
    holders = (getattr(shape, name) for name in ("type", "item_type", "value_type") if hasattr(shape, name))
    return getattr(shape, "types", tuple(holders))


def json_type(shape):
    inside = "/".join(sorted({json_type(inner) for inner in inner_types(shape)}))
    return f"[{inside}]" if isinstance(shape, types.CollectionType) else JSON_TYPES.get(type(shape), inside)


def commands(command, path):
    """Positional arguments go by their place, since their names are never typed."""
    positional = [p for p in command.params if isinstance(p, click.Argument)]
    words = {word for place, p in enumerate(positional, 1) for word in argument(str(place), p.required, (), False)}
    for option in (p for p in command.params if isinstance(p, click.Option) and not p.hidden):
        words |= {*option.opts, *option.secondary_opts, *[f"{option.opts[0]}!"] * option.required}
    found = {("command", "/".join(("memhub", *path)).removeprefix("memhub/")): words}
    if command is root or isinstance(command, DomainGroup):
        context = click.Context(command)
        for name in command.list_commands(context):
            found |= commands(command.get_command(context, name), (*path, name))
    return found


def routes():
    from flask import Flask

    app = Flask(__name__, static_folder=None)
    for module in (api, mcp):
        app.register_blueprint(module.routes)
    return {f"{method}:{rule}" for rule in app.url_map.iter_rules() for method in rule.methods - {"HEAD", "OPTIONS"}}


def errors():
    statuses = {kind.code: failures.STATUS.get(kind.code, 500) for kind in (HubError, *HubError.__subclasses__())}
    refusal, status = failures.describe(Unauthorized())
    return {f"{code}={number}" for code, number in (statuses | {refusal["code"]: status}).items()}


def recorded():
    surface = {}
    for line in FILE.read_text(encoding="utf-8").splitlines()[1:]:
        kind, subjects, words = line.split("|")
        surface |= {(kind.strip(), subject): set(words.split()) for subject in subjects.split()}
    return surface


def broken(promised, now):
    """Each promise that no longer holds, in words."""
    found = []
    for (kind, subject), words in promised.items():
        if (kind, subject) not in now:
            found.append(f"{kind} {subject} is gone")
            continue
        has = now[kind, subject]
        found += [f"{kind} {subject} has lost {word}" for word in sorted(words - has) if not word.endswith("!")]
        found += [f"{kind} {subject} now demands {word}" for word in sorted(has - words) if word.endswith("!")]
    return found


def record(surface):
    """Subjects that have the same words share a line."""
    groups = defaultdict(list)
    for (kind, subject), words in sorted(surface.items()):
        groups[kind, " ".join(sorted(words))].append(subject)
    lines = (f"{kind} | {' '.join(subjects)} | {words}".rstrip() + "\n" for (kind, words), subjects in groups.items())
    FILE.write_text(HEADING + "".join(lines), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    if faults := FILE.exists() and broken(recorded(), current()):
        sys.exit("\n".join(["Nothing was recorded, since these promises would be broken:", *faults]))
    record(current())
