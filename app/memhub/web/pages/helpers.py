"""The functions and filters that templates use."""

import json
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from zlib import crc32

from flask import Flask, request
from jinja2 import StrictUndefined
from lucide.jinja import lucide
from markupsafe import Markup

from memhub.clients.catalog import CLIENTS
from memhub.core import clock
from memhub.core.call import DISPATCHER, PERSON
from memhub.core.text import N_
from memhub.transfer.imports.match import IMPORTER
from memhub.web.language import gettext

Step = tuple[str, dict[str, Any]]

_AGES = (
    (365 * 86400, N_("{count} y ago")),
    (30 * 86400, N_("{count} mo ago")),
    (86400, N_("{count} d ago")),
    (3600, N_("{count} h ago")),
    (60, N_("{count} min ago")),
)
_HUES = 11


def install(app: Flask) -> None:
    environment = app.jinja_env
    environment.undefined = StrictUndefined
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.globals.update(icon=icon, op=op, answer=answer, here=here, url=url)
    environment.filters.update(age=age, local_time=local_time, display_name=display_name, zip=zip)
    environment.filters.update(initials=initials, hue=hue, checksum=checksum, short_path=short_path)


@cache
def icon(name: str) -> Markup:
    attributes = {"class": "icon", "aria-hidden": "true"}
    return Markup(lucide(name, size=16, **attributes))


def op(
    name: str,
    arguments: dict[str, Any] | None = None,
    *,
    done: str | None = None,
    done_if: str | None = None,
    undo: Step | list[Step] | None = None,
    undo_if: str | None = None,
    undo_each: str | None = None,
    then: str | None = None,
    include: str | None = None,
    background: bool = False,
    reveal: str | None = None,
) -> str:
    """What a form or button does: call an operation with `arguments` and the form's fields, then refresh the page.

    - `done`: a toast for when it has worked.
    - `done_if`: a field of the result that must be true for that toast to show.
    - `undo`: the `(operation, arguments)` behind the toast's Undo, or several. See `answer`.
    - `undo_if`: a field of the result that must be true for Undo to be offered.
    - `undo_each`: a list in the result. If it is there, each of its items is undone as a result of its own, last first.
    - `then`: the address to go to. `{id}` in it stands for that field of the result.
    - `include`: the id of another form, whose fields are sent too.
    - `background`: run it on a worker. Show `job(name)` with `ui.progress`.
    - `reveal`: the id of a dialog to open, whose `data-reveals` block shows a field of the result just this once.
    """
    action = {
        "operation": name,
        "arguments": arguments,
        "done": done,
        "done_if": done_if,
        "undo": [undo] if isinstance(undo, tuple) else undo,
        "undo_if": undo_if,
        "undo_each": undo_each,
        "then": then,
        "include": include,
        "background": background,
        "reveal": reveal,
    }
    return json.dumps({key: value for key, value in action.items() if value}, ensure_ascii=False)


def answer(field: str) -> dict[str, str]:
    """In the arguments of an undo: this field of the result, or failing that, of what was sent."""
    return {"$answer": field}


def url(path: str, /, **query: Any) -> str:
    """An address. Values that are None or empty are left out."""
    kept = {name: value for name, value in query.items() if value not in (None, "", False)}
    return f"{path}?{'&'.join([_encoded(name, str(value)) for name, value in kept.items()])}" if kept else path


@lru_cache(maxsize=1024)
def _encoded(name: str, value: str) -> str:
    """Every row of a list repeats the page's own query."""
    return urlencode({name: value})


def here(**changes: Any) -> str:
    """This page's address with some of its query changed; None takes a name out."""
    return url(request.path, **(request.args.to_dict() | changes))


def age(moment: str) -> str:
    seconds = clock.seconds_since(moment)
    for size, template in _AGES:
        if seconds >= size:
            return gettext(template, count=int(seconds // size))
    return gettext("just now")


def local_time(moment: str, length: int = 16) -> str:
    try:
        return datetime.fromisoformat(moment).astimezone().isoformat(" ")[:length]
    except (OverflowError, OSError, ValueError):  # A year that the system's calendar does not reach.
        return moment[:length]


def short_path(path: str) -> str:
    return str("~" / Path(path).relative_to(Path.home())) if Path(path).is_relative_to(Path.home()) else path


def display_name(name: str) -> str:
    """An author as people know it: Claude Code for `claude-code`."""
    if name == PERSON:
        return gettext("You")
    if name == IMPORTER:
        return gettext("Imported")
    if name == DISPATCHER.name:
        return "MemHub"
    return CLIENTS[name].name if name in CLIENTS else name


def initials(name: str) -> str:
    """Two letters, since so many tools begin with the same one."""
    first, *rest = display_name(name).split() or ["?"]
    return first[0].upper() + ("" if not first.isascii() else rest[0][0].upper() if rest else first[1:2].lower())


def hue(name: str) -> int:
    """One of a few colours. The best-known tools each get their own."""
    return (list(CLIENTS).index(name) if name in CLIENTS else checksum(name)) % _HUES


def checksum(text: str) -> int:
    """A number that is always the same for a text, such as to make an element's id by."""
    return crc32(text.encode(errors="replace"))
