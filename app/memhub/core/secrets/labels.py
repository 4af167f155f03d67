"""Finding the words that name a credential, in a sentence or as part of a name such as DB_PASSWORD."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from itertools import groupby
from typing import NamedTuple

from memhub.core.secrets import vocabulary
from memhub.core.secrets.values import words


class Kind(Enum):
    PASSWORD = auto()
    MAYBE_PASSWORD = auto()
    PIN = auto()
    SECRET = auto()
    TOKEN = auto()
    KEY = auto()


class Label(NamedTuple):
    """`start` and `end` enclose the whole name, such as `db.passwordProd`."""

    kind: Kind
    start: int
    end: int
    is_compound: bool


_KINDS: dict[str, Kind | None] = {
    spelling: kind
    for kind, group in (
        (Kind.PASSWORD, vocabulary.PASSWORD),
        (Kind.MAYBE_PASSWORD, vocabulary.MAYBE_PASSWORD),
        (Kind.PIN, vocabulary.PIN),
        (Kind.SECRET, vocabulary.SECRET),
        (Kind.TOKEN, vocabulary.TOKEN),
        (Kind.KEY, vocabulary.KEY),
        (None, vocabulary.NOT_LABELS),
    )
    for word in group
    for spelling in {word.replace("_", space) for space in ("", " ", "-", "_")}
}
_SHORT = 4
# Scripts from here on join words to each other, or to their articles and particles.
_UNSPACED_FROM = "\u0590"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"


def find(text: str) -> list[Label]:
    return [label for match in _matches(text) if (label := _label(text, match))]


def is_mentioned(text: str) -> bool:
    """Whether any of its words is a label, as in `password_hash` or "Enter your password"."""
    spaced = " ".join(words(text[:80])) if text.isascii() else text[:80]
    return any(_label(spaced, match) for match in _matches(spaced))


def says_public(text: str) -> bool:
    """Whether these words make a random value an id, a hash or a public key."""
    is_said = not vocabulary.PUBLIC.isdisjoint(words(text))
    return is_said or any(word in text for word in vocabulary.PUBLIC_UNSPACED)


def says_lookup(text: str) -> bool:
    """Whether these words make a key one that things are filed under."""
    is_said = not vocabulary.LOOKUPS.isdisjoint(words(text))
    return is_said or any(word in text for word in vocabulary.LOOKUPS_UNSPACED)


def _matches(text: str) -> Iterator[re.Match[str]]:
    lowered = text.replace("İ", "i").lower()  # The one letter whose lower case is longer.
    return _pattern(text.isascii()).finditer(lowered)


@cache
def _pattern(is_ascii: bool) -> re.Pattern[str]:
    """All labels, grouped by first letter, which is several times faster than one long list."""
    spellings = sorted((word for word in _KINDS if word.isascii() or not is_ascii), key=lambda w: (w[0], -len(w)))
    groups = (
        first + "(?:" + "|".join(re.escape(word[1:]) + _boundary(word) for word in group) + ")"
        for first, group in groupby(spellings, key=lambda word: word[0])
    )
    return re.compile("|".join(groups))


def _boundary(word: str) -> str:
    return "(?![a-z])" if word.isascii() and (len(word) <= _SHORT or word.endswith("pass")) else ""


def _label(text: str, match: re.Match[str]) -> Label | None:
    kind, (start, end) = _KINDS[match[0]], match.span()
    if kind is None:
        return None
    before = text[max(0, start - 40) : start]
    if match[0][0] >= _UNSPACED_FROM:
        is_lookup = kind in (Kind.KEY, Kind.SECRET) and (says_lookup(before[-6:]) or says_public(before[-4:]))
        return None if is_lookup else Label(kind, start, end, False)
    if re.search(r"\d:$", before):
        return None  # A part of an ARN.
    if text[end : end + 1].islower() and text[end] < _UNSPACED_FROM:
        return None
    head = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    after = text[end : end + 40]
    tail = after[: len(after) - len(after.lstrip(_NAME_CHARACTERS))].partition(".")[0].rstrip("-")
    qualifier = "".join(words(head)[-1:] if head else words(before[-20:])[-1:])
    is_glued = head[-1:].isalpha() and not (head[-1].islower() and text[start].isupper())
    if is_glued and len(match[0]) <= _SHORT and qualifier not in vocabulary.ACCOUNTS | vocabulary.SECRET_KINDS:
        return None
    kind = _qualified(kind, qualifier, before, is_joined=bool(head))
    if kind and tail:
        kind = _with_tail(kind, words(tail))
    return Label(kind, start - len(head), end + len(tail), bool(head.strip("-."))) if kind else None


def _qualified(kind: Kind, qualifier: str, before: str, is_joined: bool) -> Kind | None:
    """What the word in front makes of a label: an API key is a credential, and a cache key is none."""
    if kind is Kind.MAYBE_PASSWORD and is_joined and qualifier in vocabulary.ACCOUNTS:
        return Kind.PASSWORD
    if kind not in (Kind.KEY, Kind.TOKEN):
        return kind
    if "public" in words(before[-24:])[-3:]:
        return None
    if qualifier in vocabulary.SECRET_KINDS:
        return Kind.SECRET if qualifier in ("secret", "api", "master") else Kind.TOKEN
    if kind is Kind.TOKEN:
        return None if qualifier in vocabulary.CURSORS else kind
    nearest = qualifier if before[-5:].isascii() else f"{qualifier} {before[-5:]}"
    return None if says_lookup(nearest) or says_public(nearest) else kind


def _with_tail(kind: Kind, tail: list[str]) -> Kind | None:
    """What the rest of a name makes of a label: TOKEN_PROD is a token, and TOKEN_URL is none."""
    if vocabulary.VARIANTS.issuperset(tail):
        return kind
    if not (vocabulary.ABOUT.isdisjoint(tail) and vocabulary.PUBLIC.isdisjoint(tail)):
        return None
    return Kind.MAYBE_PASSWORD if kind is Kind.PASSWORD else Kind.KEY
