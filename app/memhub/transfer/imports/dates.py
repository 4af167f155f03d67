"""Times as other tools and spreadsheets write them. One without a zone is local."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from memhub.core import clock
from memhub.core.errors import InvalidInput
from memhub.core.text import flag
from memhub.transfer.imports.source import DateOrder

_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,2})日?")
_YEAR_LAST = re.compile(r"(?<![\d:])(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)(?!\d)")
# Those of e-mail's dates, less CST, which is also China's.
_ZONE_HOURS = {"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def read_time(text: str, order: DateOrder | None) -> str:
    try:
        moment = _from_number(text) or _from_iso(text) or _from_words(text, order)
        if 1970 <= moment.year <= 9998:
            return clock.stamp(moment)
    except (ValueError, OverflowError, OSError):
        pass
    raise InvalidInput("{given} is not a time such as 2026-03-01T09:00:00Z.", given=repr(text[:40]))


def order_shown_by(text: str) -> DateOrder | None:
    """What a date such as 25/12/2026 says about the others in its file."""
    found = _YEAR_LAST.search(text)
    return None if not found else "dmy" if int(found[1]) > 12 else "mdy" if int(found[3]) > 12 else None


def _from_number(text: str) -> datetime | None:
    if not re.fullmatch(r"(\d{5}|\d{9,10}|\d{12,13})(\.\d+)?", text):
        return None
    number = float(text)
    if number < 1e5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    return datetime.fromtimestamp(number / 1000 if number >= 1e11 else number, UTC)


def _from_iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        return None


def _from_words(text: str, order: DateOrder | None) -> datetime:
    """A date in numbers is settled here: dateutil would guess its order, and does not read 2026年3月1日."""
    if found := _YEAR_FIRST.search(text) or _YEAR_LAST.search(text):
        text = f"{_day(found, order)} {text[: found.start()]} {text[found.end() :].removeprefix('T')}"
    elif not any(map(parser.parserinfo().month, re.findall("[A-Za-z]+", text))):
        raise ValueError
    text = re.sub(r"(?i)\b(UTC|GMT)\s*(?=[+-])", "", text)  # dateutil takes UTC+8 for eight hours behind.
    # What the text leaves out comes from the default, so an incomplete date differs between two.
    one, other = (parser.parse(text, default=default, tzinfos=_zone) for default in _DEFAULTS)
    if one != other:
        raise ValueError
    return one


def _day(found: re.Match[str], order: DateOrder | None) -> date:
    if found.re is _YEAR_FIRST:
        return date(*map(int, found.groups()))
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    order = order or order_shown_by(found[0]) or ("dmy" if found[2] == "." or first == second else None)
    if order is None:
        raise InvalidInput(
            "'{text}' could have the day or the month first. Import again with {option}.",
            option=flag("--dates dmy or --dates mdy"),
            text=found[0],
        )
    if year < 100:
        year += 1900 if year >= 70 else 2000
    return date(year, second, first) if order == "dmy" else date(year, first, second)


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:
        if name not in _ZONE_HOURS:
            raise ValueError
        offset = 3600 * _ZONE_HOURS[name]
    return None if offset is None else timezone(timedelta(seconds=offset))
