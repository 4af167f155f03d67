"""Servers that answer 429, "too many requests"."""

import math
import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from itertools import count
from typing import TypeVar
from urllib.error import HTTPError
from urllib.parse import urlsplit

from memhub.core.errors import Unavailable

Answer = TypeVar("Answer")
_RETRIES, _LONGEST_WAIT_SECONDS, _DAY_SECONDS = 3, 60, 86400


def pause_asked(error: HTTPError, default: float) -> float:
    """The seconds that its Retry-After gives, as a number or a date: at least one, and at most a day."""
    text = error.headers.get("Retry-After", "").strip()
    try:
        seconds = mktime_tz(date) - time.time() if (date := parsedate_tz(text)) else float(text)
    except (ValueError, OverflowError):
        seconds = default
    return max(1, min(seconds, _DAY_SECONDS))


def patiently(ask: Callable[[], Answer]) -> Answer:
    """Ask again after each 429, unless the server wants more time than someone would sit and wait."""
    tries = count()
    while True:
        try:
            return ask()
        except HTTPError as error:
            if error.code != HTTPStatus.TOO_MANY_REQUESTS:
                raise
            error.close()
            seconds = pause_asked(error, default=2 ** (retries := next(tries)))
            if retries == _RETRIES or seconds > _LONGEST_WAIT_SECONDS:
                raise Unavailable(
                    "{host} has had too many requests (429). Try again in {minutes} min.",
                    host=urlsplit(error.url).hostname,
                    minutes=math.ceil(seconds / 60),
                ) from None
        time.sleep(seconds)
