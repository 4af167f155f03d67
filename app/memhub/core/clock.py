"""Time. Every stored moment is UTC text of one fixed width, so that text order is time order."""

import re
import time
from datetime import UTC, datetime, timedelta

from memhub.core.errors import InvalidInput

STAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]{12}Z")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_AGE_STEPS = ((365 * 86400, "y"), (30 * 86400, "mo"), (86400, "d"), (3600, "h"), (60, "min"))


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def now(offset_seconds: float = 0) -> str:
    return stamp(datetime.fromtimestamp(time.time(), UTC) + timedelta(seconds=offset_seconds))


def seconds_since(moment: str) -> float:
    return time.time() - datetime.fromisoformat(moment).timestamp()


def age(moment: str) -> str:
    """How long ago, in few characters: "just now", "5 min ago", "3 d ago"."""
    seconds = seconds_since(moment)
    for size, unit in _AGE_STEPS:
        if seconds >= size:
            return f"{int(seconds // size)} {unit} ago"
    return "just now"


def parse_moment(text: str, *, future: bool = False, end_of_day: bool = False) -> str:
    """An ISO date or time (local unless it says otherwise), a span such as `7d` counted from now, or words."""
    from memhub.core.periods import period_in

    text = text.strip()
    if (period := period_in(text)) and not period.rest:
        return stamp(period.end - timedelta(milliseconds=1) if end_of_day else period.start)
    try:
        if span := re.fullmatch(
            r"(\d+)\s*([smhdw])(?:(?<=d)ays?|(?<=w)eeks?|(?<=h)ours?|(?<=m)in(?:ute)?s?)?", text.lower()
        ):
            seconds = int(span[1]) * _UNIT_SECONDS[span[2]]
            return now(seconds if future else -seconds)
        moment = datetime.fromisoformat(text)
        if end_of_day and len(text) <= len("2026-01-31"):
            moment += timedelta(days=1, milliseconds=-1)
        return stamp(moment)
    except (ValueError, OverflowError, OSError):
        raise InvalidInput(
            "'{text}' is not a time. Use a date such as 2026-03-01, or a span such as 12h or 7d.",
            text=text[:40],
        ) from None


def parse_expiry(text: str | None) -> str | None:
    """When something lapses. A date means its end; nothing, or 'never', gives None."""
    if not text or text.strip().lower() == "never":
        return None
    return parse_moment(text, future=True, end_of_day=True)
