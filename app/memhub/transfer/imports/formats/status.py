"""Whether a document still holds, by the status that it gives itself."""

import re
from typing import Any, Literal

Standing = Literal["active", "undecided", "superseded", "archived"]

_SUPERSEDED = re.compile(
    r"(?i)(?<!partially )(?<!partly )\b(?:super[sc]eded|replaced)\b(?! in part)|reemplazad|ersetzt|remplacé|замен"
    r"|(?<!部分)(?:被.*[取替]代|已[取替]代$)|置換"
)
_GIVEN_UP = re.compile(
    r"(?i)deprecated|rejected|obsolete|withdrawn|abandoned|declined|reverted|outdated|no longer|not "
    r"(?:accepted|approved)"
    r"|rechazad|abgelehnt|rejeté|отклон|устарел|废弃|弃用|拒绝|否决|过时|却下|廃止"
)
_AGREED = re.compile(
    r"(?i)(?<!not )(?<!be )(?<![未待])(?:\b(?:accepted|approved|adopted|implemented|decided|agreed|amended|"
    r"active|current"
    r"|done|final|completed?|akzeptiert|angenommen|acept\w+|aceit\w+|accepté\w*|принят\w*|partially|partly)\b"
    r"|接受|采纳|通过|批准|实施|决定|生效|承認|採用|승인|채택)"
)
_THEN_GIVEN_UP = re.compile(r"(?i)[\d\W]*(?:then |now |later )?(?:deprecated|reverted|withdrawn)")


def in_words(written: str) -> str:
    """Without its markup, what is struck out, and the boxes that are not ticked."""
    words = re.sub(r"~~.*?~~|[-*+] \[ \].*|[-*+] \[[xX]\]|(?m:^ *>)", "", written)
    return " ".join(re.sub(r"\[([^\]]*)\]\([^)]*\)|[*_`]", r"\1", words).split())[:300]


def ended(words: str) -> Standing | None:
    return "superseded" if _SUPERSEDED.search(words) else "archived" if _GIVEN_UP.search(words) else None


def standing(status: str) -> Standing:
    """One that is not understood may mean anything, so it is not told as current."""
    if (agreed := _AGREED.search(status)) and not _SUPERSEDED.search(status):
        # Once a record is accepted, only what follows that at once can say otherwise.
        is_over = _THEN_GIVEN_UP.match(status, agreed.end()) or _GIVEN_UP.search(status, 0, agreed.start())
        return "archived" if is_over else "active"
    return ended(status) or ("undecided" if status else "active")


def not_current(status: str) -> dict[str, Any]:
    """The fields of a memory whose source says that it is over."""
    state = standing(status)
    return {"state": state, "state_reason": status} if state in ("superseded", "archived") else {}
