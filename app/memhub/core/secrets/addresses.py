"""Finding credentials in URLs and in the connection strings of databases."""

import re
from collections.abc import Iterator

from memhub.core.secrets import MASK, Span, labels, randomness, values
from memhub.core.secrets.values import Grade

# A password with a slash must start with a letter, or it could be a port and a path.
_URL_PASSWORD = r"://[^\s:/\[]{0,100}+:([^\s/]{1,200}|[A-Za-z][^\s@]{1,200}+)(?=@[\w\[])"
_URL_TOKEN = r"(?a)://([\w-]{20,200}+)(?::(?:x-oauth-basic)?)?@"
_GO_DSN = r"(?<![\w.-])[\w.-]{1,64}+:(?!//)(\S{1,100}?)@(?:tcp6?|unix)\("
_ORACLE_LOGIN = r"(?:\b(?:sqlplus|expdp|impdp|rman)(?: -\w+)? |oracle:thin:)\w{1,40}/([^\s@]{1,100})@"
_LOGIN_AT_HOST = r"(?<![\w./:-])[\w.-]{1,64}+:(?!//)([^\s/]{4,100})@[\w.-]{1,100}+:\d"
_PGPASS_LINE = r"(?m)^[\w.*-]{1,100}+:(?:\d{4,5}|\*):[\w*-]{1,64}+:[\w*-]{1,64}+:(\S{4,200})$"
# Whoever has the address of a webhook can post to it.
_WEBHOOK = r"(?a)(?:hooks\.slack\.com/\w{1,12}|/(?:web)?hooks?(?:/catch)?|/webhookb2)/([\w/@-]{20,}+)"


def find(text: str) -> Iterator[Span]:
    if "@" in text:
        yield from _passwords(text)
    if "hook" in text and "://" in text:
        for found in re.finditer(_WEBHOOK, text):
            if randomness.is_random(found[1]) or re.fullmatch(randomness.UUID, found[1]):
                yield found.span(1)
    if text.count(":") >= 4:
        yield from (line.span(1) for line in re.finditer(_PGPASS_LINE, text) if values.grade(line[1]) > Grade.WORDS)


def _passwords(text: str) -> Iterator[Span]:
    for pattern in (_URL_PASSWORD, _GO_DSN, _ORACLE_LOGIN):
        yield from (found.span(1) for found in re.finditer(pattern, text) if is_literal(found[1]))
    yield from (found.span(1) for found in re.finditer(_URL_TOKEN, text) if randomness.is_random(found[1]))
    yield from (found.span(1) for found in re.finditer(_LOGIN_AT_HOST, text) if values.grade(found[1]) > Grade.WORDS)


def is_literal(password: str) -> bool:
    """In a place that only a password can have, anything is one unless it stands in for one."""
    is_label = re.fullmatch(r"[A-Za-z_]+", password) and any(
        label.kind is not labels.Kind.SECRET and (not label.is_compound or "_" in password)
        for label in labels.find(password)
    )
    return bool(password) and not (is_label or MASK in password or values.is_stand_in(password))
