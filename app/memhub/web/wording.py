"""What the window says in place of the terminal's words: a control for a flag, a name for an id or a status."""

import re
from collections.abc import Callable
from contextlib import suppress

import apsw

from memhub.core.errors import HubError
from memhub.core.text import N_, RecordId
from memhub.store import trash
from memhub.store.labels import find_ref, label, shorten

_NAME_LENGTH = 40
# What stands for each `core.text.flag`, and for each command that one of our sentences suggests.
_CONTROLS = {
    "--encoding": N_("Encoding, under “If it is read wrongly” in the Import dialog"),
    "--dates dmy or --dates mdy": N_("Dates, under “If it is read wrongly” in the Import dialog"),
    "--project": N_("Project, in the Import dialog"),
    "--projects": N_("Share with a team"),
    "--force": N_("Use it anyway, under “If it is refused”"),
    "--replace": N_("Replace a skill of the same name"),
    "memhub approval approve ID": N_("Approve"),
    "memhub approval list": N_("Home"),
    "memhub backup restore": N_("Backups, in Settings"),
    "memhub backup start-afresh": N_("Set it aside and start afresh"),
    "memhub client history": N_("Tools"),
    "memhub data imports": N_("Import and export, in Settings"),
    "memhub data undo-import": N_("Undo import"),
    "memhub health check": N_("Health, in Settings"),
    "memhub history enable": N_("History, in the sidebar"),
    "memhub model install": N_("Search by meaning, in Settings"),
    "memhub project unfiled": N_("Home"),
    "memhub resume": N_("Resume hooks and automation"),
    "memhub role list": N_("Roles, under Team"),
    "memhub settings set dispatch.enabled true": N_("Dispatch, under Workflows"),
    "memhub sync add REMOTE": N_("Sync, in Settings"),
    "memhub sync add": N_("Sync, in Settings"),
    "memhub sync conflicts": N_("Home"),
    "memhub sync status": N_("Sync, in Settings"),
    "memhub sync preview": N_("Sync, in Settings"),
}
_STATUSES = {
    "in_progress": N_("In progress"),
    "needs_changes": N_("Sent back"),
    "needs_verification": N_("To verify"),
    "need_input": N_("Needs input"),
}
_NAMES = _CONTROLS | _STATUSES
_IN_A_SENTENCE = re.compile(
    "['“]?({})['”]?".format("|".join(re.escape(each) for each in _NAMES if not each.startswith("--")))
)


def for_the_window(text: str, translate: Callable[[str], str]) -> str:
    """`text` is a template or a word of ours, and so holds nobody else's words."""
    if isinstance(text, RecordId):
        return _name_of(text)
    if text in _NAMES:
        return translate(_NAMES[text])
    return _IN_A_SENTENCE.sub(lambda found: f"“{translate(_NAMES[found[1]])}”", translate(text))


def _name_of(id: str) -> str:
    with suppress(HubError, apsw.Error):  # The message may be about the store having failed.
        if (ref := find_ref(id)) is None:
            return id  # Then it is what someone typed.
        if (name := label(ref)) and name != id:
            return f"“{shorten(name, _NAME_LENGTH)}”"
        for item in trash.items_of(ref.id):
            return f"“{shorten(str(trash.words(ref.type, item.content)[0]), _NAME_LENGTH)}”"
    return "“…”"
