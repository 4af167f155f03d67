"""The tray speaks the window's language."""

import locale
import os
import sys
from contextlib import suppress

from memhub.core.call import Caller
from memhub.core.errors import HubError
from memhub.core.text import Translate
from memhub.hub import Hub
from memhub.web import language


def setting(hub: Hub, name: str) -> str:
    """A setting of how the window looks. It is "auto" when the store cannot be read."""
    with suppress(HubError):
        return str(hub.call("settings.get", {"name": name}, Caller())["value"])
    return "auto"


def translator(hub: Hub) -> Translate:
    chosen = setting(hub, "ui.language")
    if chosen not in language.LANGUAGES:
        spoken = _system_language().lower()[:2]
        chosen = next((name for name in language.LANGUAGES if name[:2] == spoken), "en")
    return language.load(chosen).messages.gettext


def _system_language() -> str:
    if sys.platform == "win32":
        import ctypes

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "en")
    if sys.platform == "darwin":
        import AppKit

        return str(next(iter(AppKit.NSLocale.preferredLanguages()), "en"))
    return next(filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "en")
