"""What the set-up guide on Home shows."""

from contextlib import suppress
from typing import Any

from flask import g

from memhub.core.errors import HubError
from memhub.core.text import N_
from memhub.web import language
from memhub.web.context import call
from memhub.web.language import gettext, word
from memhub.web.pages import history
from memhub.web.pages.tools import tools

_EXAMPLE = N_("My rubber duck is called Captain Heron.")
_OPENING_LENGTH = 30


def is_open() -> bool:
    return bool(_setup()["open"])


def guide() -> dict[str, Any] | None:
    if not is_open():
        return None
    trial = _setup()["trial"]
    return {
        "tools": [tool for tool in tools() if tool["installed"] and (tool["connected"] or not tool["manual"])],
        "stores": [store for store in call("data.find")["stores"] if store["offered"] or store["imported"]],
        "history": call("history.status") if history.is_on() else None,
        "survey": None if history.is_on() else history.survey(),
        "autostart": _autostart(),
        "model": call("model.status"),
        "example": word(_EXAMPLE),
        "trial": trial,
        "question": trial and _question(trial["text"]),
    }


def _setup() -> dict[str, Any]:
    if "setup" not in g:
        g.setup = call("setup.show")
    found: dict[str, Any] = g.setup
    return found


def _autostart() -> dict[str, Any] | None:
    with suppress(HubError):  # Settings says what is wrong; the other steps do not depend on it.
        return call("autostart.show")
    return None


def _question(text: str) -> str:
    """In the memory's own language, so that keywords alone can find it."""
    for name in language.LANGUAGES:
        translate = language.load(name).messages.gettext
        if text == translate(_EXAMPLE):
            return translate("What is my rubber duck called? Look it up in MemHub.")
    line = " ".join(text.split())
    opening = line[: min(_OPENING_LENGTH, len(line) * 2 // 3 + 1)]
    opening = opening.rpartition(" ")[0] or opening
    return gettext("Look in MemHub for my note that begins “{opening}”. What does it say?", opening=opening)
