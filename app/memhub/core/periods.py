"""Times in words, such as "last week" and "昨天". Days and weeks are the local calendar's; a week starts on Monday."""

import re
import time
from datetime import date, datetime, timedelta
from typing import NamedTuple

_NAMED = {
    ("day", 0): "today|今天|今日",
    ("day", 2): "the day before yesterday|前天",
    ("day", 1): "yesterday|昨天|昨日",
    ("week", 0): "this week|本周|这周|这个?星期",
    ("week", 2): "上上周",
    ("week", 1): "last week|上周|上个?星期",
    ("month", 0): "this month|本月|这个月",
    ("month", 1): "last month|上个?月",
}
_UNITS = {"day": "day", "week": "week", "month": "month", "天": "day", "周": "week", "星期": "week", "月": "month"}
_NUMBERS = dict(zip("one two three four five six seven eight nine ten".split(), range(1, 11), strict=True))  # noqa: SIM905
_NUMBERS |= dict(zip("一二三四五六七八九十", range(1, 11), strict=True)) | {"a": 1, "两": 2}
_SPAN = rf"(\d{{1,3}}|{'|'.join(_NUMBERS)})\s*个?({'|'.join(_UNITS)})s?"
_DAYS = {"day": 1, "week": 7, "month": 30}
# The words of "what did we decide?", which name no subject.
_ASKING_BACK = re.compile(
    r"(?i)\b(?:decid|decision|agree|sav|learn|happen|chang|remember|note|memor|sa[iy]|ma[dk]e|new|anything|work|talk|discuss|done)\w*"
    r"|我们?|咱们|都|做|决定|决策|保存|记[住录忆]?|学到|发生|说|有|哪些|什么|啥|事情?|干|聊|讨论|[了过的吗呢]"
)


class Period(NamedTuple):
    start: datetime
    # The first moment after it.
    end: datetime
    # The text without these words.
    rest: str


def period_in(text: str) -> Period | None:
    today = date.fromtimestamp(time.time())
    if found := _search(rf"(?:(?:in |over )?(?:the )?(?:last|past) |最近|过去)\s*{_SPAN}", text):
        days = _count(found[1]) * _DAYS[_UNITS[found[2].lower()]]
        return _period(today - timedelta(days), today + timedelta(1), found)
    if found := _search(rf"{_SPAN}(?: ago|[以之]?前)", text):
        return _period(*_calendar(today, _UNITS[found[2].lower()], _count(found[1])), found)
    for (unit, back), words in _NAMED.items():
        if found := _search(words, text):
            return _period(*_calendar(today, unit, back), found)
    return None


def asks_only_when(period: Period) -> bool:
    from memhub.core.terms import is_all_stop_words

    return is_all_stop_words(_ASKING_BACK.sub(" ", period.rest))


def _search(pattern: str, text: str) -> re.Match[str] | None:
    """Not within a name or a possessive, as in `today_total` or "yesterday's report"."""
    return re.search(rf"(?<![A-Za-z0-9_.])(?:{pattern})(?![A-Za-z0-9_'’(])", text, re.IGNORECASE)


def _count(word: str) -> int:
    return _NUMBERS.get(word.lower()) or int(word)


def _calendar(today: date, unit: str, back: int) -> tuple[date, date]:
    if unit == "month":
        months = 12 * today.year + today.month - 1 - back
        return date(months // 12, months % 12 + 1, 1), date((months + 1) // 12, (months + 1) % 12 + 1, 1)
    start = today - timedelta(back * _DAYS[unit] + (today.weekday() if unit == "week" else 0))
    return start, start + timedelta(_DAYS[unit])


def _period(start: date, end: date, found: re.Match[str]) -> Period:
    rest = f"{found.string[: found.start()]} {found.string[found.end() :]}".strip()
    return Period(datetime(start.year, start.month, start.day), datetime(end.year, end.month, end.day), rest)
