"""Deciding whether a labelled value is a credential, from its grade and how surely the label names it."""

import re
from enum import Enum, auto

from memhub.core.secrets import labels, randomness, values, vocabulary
from memhub.core.secrets.labels import Kind, Label
from memhub.core.secrets.values import Grade, Value

# A licence key or a recovery code.
_GROUPED_CODE = r"(?=.*\d|[A-Z])[A-Za-z0-9]{4,6}(?:-[A-Za-z0-9]{4,6})+"


class Link(Enum):
    """How a value is tied to its label, from the surest to the loosest."""

    SETTING = auto()  # password=X, "password": "X", <password>X</password>
    FIELD = auto()  # password: X, with nothing after it
    STATED = auto()  # the password is X
    NEXT = auto()  # password X
    NEAR = auto()  # the password that you need, X


def is_credential(value: Value, label: Label, link: Link) -> bool:
    """Weigh what the value looks like against how surely the label names it."""
    if label.kind is Kind.PIN or (label.kind is Kind.PASSWORD and value.text.isdigit()):
        fewest = 6 if link is Link.NEXT else 4
        return link is not Link.NEAR and value.text.isdigit() and fewest <= len(value.text) <= 20
    if value.quote == "`" and " " in value.text:
        return False  # A command.
    grade = values.grade(value.text, is_string=value.quote not in ("", "`"))
    if grade is Grade.HARMLESS:
        return False
    if label.kind is Kind.PASSWORD:
        return _is_password(value, grade, link)
    if label.kind is Kind.MAYBE_PASSWORD:
        return _is_unsure_password(value, grade, link)
    return _is_key(value, grade, label, link)


def _is_password(value: Value, grade: Grade, link: Link) -> bool:
    if grade >= Grade.STRONG:
        return link is not Link.NEAR or not (is_id(value.text) or re.search(r"""["`]|%0[AD]""", value.text))
    is_quoted_in_a_sentence = link is not Link.SETTING and value.quote == "'" and " " not in value.text
    if link is Link.NEAR or (is_talk(value) and not is_quoted_in_a_sentence):
        return False
    if grade is Grade.NUMBERED:
        if link is Link.NEXT and not value.quote:
            return not _is_name(value.text)
        return link is Link.SETTING or not re.fullmatch(r"[A-Z]{2,10}-\d{1,6}", value.text)
    if value.quote not in ("", "`"):
        return value.text.isascii() and value.text.lower().rstrip("!?") not in vocabulary.DESCRIPTIONS - {"secret"}
    if values.is_description(value.text) and not (link is Link.SETTING and value.text == "secret"):
        return False
    return link is Link.STATED if value.quote else link in (Link.SETTING, Link.FIELD)


def _is_unsure_password(value: Value, grade: Grade, link: Link) -> bool:
    if link is Link.NEAR:
        return False
    is_numbered = grade is Grade.NUMBERED and not re.fullmatch(r"[A-Z-]*\d+|[a-z,_-]+\d?[a-z,_-]*", value.text)
    return grade >= Grade.STRONG or (is_numbered and link is not Link.NEXT and " " not in value.text)


def _is_key(value: Value, grade: Grade, label: Label, link: Link) -> bool:
    text, is_assigned = value.text, link in (Link.SETTING, Link.FIELD)
    if re.fullmatch(randomness.UUID, text):
        return link is not Link.NEAR
    if grade is Grade.RANDOM:
        is_filed = re.match(r"(?:[a-z_-]{2,20}[:#])+\w|(?i:sha\d+:)", text) is not None
        return not (is_filed or text.startswith("pk_")) and (label.kind is not Kind.KEY or len(text) >= 20)
    if label.kind is Kind.KEY or link is Link.NEAR or is_talk(value):
        return False
    if re.fullmatch(_GROUPED_CODE, text) and not randomness.is_words(text):
        return True
    is_named_setting = label.kind is Kind.SECRET and label.is_compound and is_assigned
    if " " in text:
        return is_named_setting and link is Link.SETTING
    if grade is Grade.STRONG:
        return link is not Link.NEXT or len(text) >= 8
    if grade is Grade.NUMBERED and not _is_name(text):
        return len(text) >= (6 if is_assigned else 12) and not (text.isdigit() and len(text) < 16)
    is_jumble = len(text) >= 16 and text.isalpha() and text.isascii() and not randomness.is_words(text)
    return is_jumble or (is_named_setting and len(text) >= 16 and "-" in text)


def is_talk(value: Value) -> bool:
    """Whether it is another name for the credential, as `newPassword` is, or a screen's words about it."""
    if re.search(r"\d.|[@#$%^&*]|^[A-Z][a-z]+\d$", value.text) and " " not in value.text:
        return False
    is_run_together = re.fullmatch(r"[a-z]+(?:password|secret|pass)\d?", value.text) is not None
    return labels.is_mentioned(value.text) and not is_run_together and value.text != "secret"


def _is_name(text: str) -> bool:
    """Whether it is words that are joined into a name, with a number here or there, or the number of a ticket."""
    if re.fullmatch(r"[A-Z]{2,10}[#-]\d{1,6}", text):
        return True
    is_joined = re.fullmatch(r"[\w.,:/=-]+", text) and re.search(r"[_.,:/=-]|[a-z][A-Z]|^[A-Za-z]+\d$", text)
    return bool(is_joined) and not re.search(r"[a-z]\d{3,}$", text) and randomness.is_words(text)


def is_id(text: str) -> bool:
    """Whether it is a hash or a UUID, alone or at the end of a name."""
    return randomness.is_hex(re.split("[-_]", text)[-1])


def is_part_of_a_phrase(value: Value, after: str) -> bool:
    """Whether Chinese, Japanese or Korean goes straight on, so that the value describes the next word."""
    if value.quote or re.search(r"[A-Za-z]\d{3}", value.text):
        return False
    return re.match(r"[\u3040-\u9fff\uac00-\ud7af]", after) is not None and not after.startswith(vocabulary.ENDINGS)
