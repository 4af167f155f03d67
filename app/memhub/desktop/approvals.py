"""Approvals in the tray: what waits, and answering it from there."""

from typing import Any, NamedTuple

from memhub.core.call import TRAY
from memhub.core.text import N_, Translate
from memhub.hub import Hub

PAGE = "/workflows/reviews"

_SHOWN, _LENGTH = 5, 72
_KINDS = {
    "command": N_("Run this command?"),
    "operation": N_("Allow this request?"),
    "dispatch": N_("Start this run?"),
    "review": N_("Ready for your review"),
    "memory": N_("Remember this lesson?"),
    "skill": N_("Change this skill?"),
    "request": N_("Allow this request?"),
}


class Question(NamedTuple):
    id: str
    title: str
    subject: str
    # Nothing is approved from a menu that cannot show all of it.
    is_whole: bool


def questions(hub: Hub, _: Translate) -> list[Question]:
    return [_question(each, _) for each in hub.call("approval.list", {"limit": _SHOWN}, TRAY)["approvals"]]


def answer(hub: Hub, verb: str, id: str, _: Translate) -> str:
    """What to tell the user about it."""
    hub.call(f"approval.{verb}", {"id": id}, TRAY, translate=_)
    return _("Approved") if verb == "approve" else _("Rejected")


def _question(approval: dict[str, Any], _: Translate) -> Question:
    subject = approval["subject"]
    is_whole = len(subject) <= _LENGTH and subject.isprintable() and approval["kind"] not in ("review", "skill")
    line = " ".join(subject[: _LENGTH + 1].split())[:_LENGTH] + ("…" if len(subject) > _LENGTH else "")
    return Question(approval["id"], _(_KINDS[approval["kind"]]), line, is_whole)
