"""Finding what signs someone in without the word "password": a user with their password, or an HTTP header."""

import re
from collections.abc import Iterator

from memhub.core.secrets import Span, labels, randomness, values, vocabulary
from memhub.core.secrets.values import Grade

_MAY_HOLD_A_PAIR = re.compile(r"[/:](?<=[\w ][/:])(?<!\d\d:)(?!(?<=:) ) ?(?=[^\s/\d]{0,30}+\d)")
_USER = r"(?<![\w.@/:+-])[\w.@+-]{2,60}+ ?$"
_CALLED_A_LOGIN = r"(?:\W{1,3}|\W{1,3}(?:is|are|as|with|ist|是|为) |[是为為は]\ ?|)$"
_LOGIN_WORDS = (*vocabulary.USER, "credentials", "creds", "logins", "auth", "log in", "sign in", "zugang", "密码")
_TWO_ARGUMENTS = r"""(?i)(?:auth|login|credentials?|authenticate) ?[=:]? ?[(\[]["'][^\s"']{1,80}+["'], ?(?=["'])"""
_AUTHORIZATION = r"""(?xia) (?: \bBearer | Authorization["']?\ ?[:=]\ ?["']?[a-z]{3,12} ) \ {1,3} ([\w.~+/=|-]{12,}+)"""


def find(text: str) -> Iterator[Span]:
    for separator in _MAY_HOLD_A_PAIR.finditer(text):
        yield from _after_a_user(text, separator)
    if '", ' in text or "', " in text:
        for call in re.finditer(_TWO_ARGUMENTS, text):
            value = values.read(text, call.end())
            if value and values.grade(value.text) > Grade.WORDS:
                yield value.start, value.end
    if "earer " in text or "uthorization" in text:
        for header in re.finditer(_AUTHORIZATION, text):
            token = header[1].rstrip(".")
            if values.grade(token[: values.LONGEST]) is not Grade.HARMLESS and not _is_phrase(token):
                yield header.start(1), header.start(1) + len(token)


def _is_phrase(token: str) -> bool:
    return randomness.is_words(token) and not re.search(r"^\w+\d\d\d$|=$", token)


def _after_a_user(text: str, separator: re.Match[str]) -> Iterator[Span]:
    """As in "the login is admin / X" and "creds: admin:X"."""
    before = text[max(0, separator.start() - 90) : separator.start()]
    user = re.search(_USER, before[-62:], re.ASCII)
    if not user:
        return
    lead = re.sub(_CALLED_A_LOGIN, "", before[: -len(user[0])][-28:].lower(), count=1)
    is_called_a_login = lead.endswith(_LOGIN_WORDS)
    if not (is_called_a_login or re.fullmatch(r"(?:admin|root|\S+@\S+\.[a-z]+) ?", user[0])):
        return
    value = values.read(text, separator.end(), in_sentence=True)
    if not value or re.search(r"@[\w.-]+[:/(]|/", value.text) or labels.says_public(user[0]):
        return
    grade = values.grade(value.text)
    is_numbered = grade is Grade.NUMBERED and re.search(r"[A-Za-z].*\d\d|\d\d.*[A-Za-z]|^\d{6,}$", value.text)
    if grade is Grade.STRONG or (is_called_a_login and (grade is Grade.RANDOM or is_numbered)):
        yield value.start, value.end
