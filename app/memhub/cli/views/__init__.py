"""Results as readable text.

The result of `domain.verb` is shown by `show_verb` in the module `domain` here, if there is one. Otherwise its
values are listed and its lists become tables.
"""

from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from memhub.cli.output import facts, table

Result = dict[str, Any]


def render(operation_name: str, result: Result) -> Iterable[str]:
    domain, _, verb = operation_name.partition(".")
    module = f"{__name__}.{domain}"
    usual = _deleted if verb == "delete" else generic
    show = getattr(import_module(module), f"show_{verb}", usual) if find_spec(module) else usual
    lines: Iterable[str] = show(result)
    return lines


def _deleted(result: Result) -> list[str]:
    return [f"Deleted {', '.join(result['deleted'])}."]


def generic(result: Result) -> list[str]:
    tables = {
        name: rows for name, rows in result.items() if rows and isinstance(rows, list) and isinstance(rows[0], dict)
    }
    lines = facts((name.replace("_", " ").capitalize(), value) for name, value in result.items() if name not in tables)
    for rows in tables.values():
        headings = [name.replace("_", " ").upper() for name in rows[0]]
        lines += ([""] if lines else []) + table(headings, [list(row.values()) for row in rows])
    return lines or ["None."]
