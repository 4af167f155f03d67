import time
from datetime import datetime

import pytest

from memhub.core.periods import period_in

WEDNESDAY = datetime(2026, 3, 25, 12)


@pytest.fixture
def on(monkeypatch):
    return lambda moment: monkeypatch.setattr(time, "time", moment.timestamp)


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("yesterday", "03-24", "03-25"),
        ("昨天", "03-24", "03-25"),
        ("Last week", "03-16", "03-23"),
        ("上周", "03-16", "03-23"),
        ("上个月", "02-01", "03-01"),
        ("two weeks ago", "03-09", "03-16"),
        ("3天前", "03-22", "03-23"),
        ("in the past 5 days", "03-20", "03-26"),
        ("最近两周", "03-11", "03-26"),
    ],
)
def test_words_name_a_period(on, words, start, end):
    on(WEDNESDAY)
    period = period_in(words)
    assert (f"{period.start:%m-%d}", f"{period.end:%m-%d}", period.rest) == (start, end, "")


@pytest.mark.parametrize("text", ["today_total is wrong", "yesterday's report", "date.today()", "the last weekday"])
def test_a_name_is_no_time(text):
    assert period_in(text) is None


def test_recall_keeps_to_the_time_that_is_asked_about(user, on):
    for day, text in ((2, "Caching uses Redis"), (18, "Caching uses Valkey"), (24, "Releases leave on Tuesdays")):
        on(WEDNESDAY.replace(day=day))
        user.remember(text)
    on(WEDNESDAY)
    assert user.recall("What did we decide last week?") == user.recall("caching last week") == ["Caching uses Valkey"]
    assert user.recall("我们昨天决定了什么？") == ["Releases leave on Tuesdays"]
    assert user.recall("Is Redis still used today?")[0] == "Caching uses Redis"
    assert user.recall("caching", since="last week", until="last week") == ["Caching uses Valkey"]
    assert user.recall("", since="2 days") == ["Releases leave on Tuesdays"]
