"""Finding the value that a sentence gives a label: "the password is X", "use X as the password"."""

import re

from memhub.core.secrets import MASK, labels, values, vocabulary
from memhub.core.secrets.labels import Kind, Label
from memhub.core.secrets.values import Grade, Value
from memhub.core.secrets.weighing import Link, is_credential, is_id, is_part_of_a_phrase, is_talk

_SENTENCE_END = r"[.!?;](?:\s|$)|[\n。！？；]"
# Verbs of changing, and the Polish "for": there, "to" is itself the verb.
_BEFORE_TO = r"chang|set|updat|rotat|cambi|alter|mud|\b(?:do|dla)\b"
# How far after its label a value can stand.
_REACH = 110
_MOST_WORDS = 12
_WORD_START = r"""["'`“‘„«「『]|[!#-&*-+\--9<-~À-ÖØ-ԯ]"""
_VALUE_FIRST = r"""(?x)
    (?<![!-~]) (?P<value> [!-~]{6,200}+ ) \ ?
    (?: (?:is|as|for|ist|als|est|comme|es|como|é|è|come|как)\ (?:[\w'-]{1,20}\ ){0,3} | (?:作为|作為|是|が).{0,8} ) $
"""


def value_after(text: str, label: Label, start: int, link: Link) -> Value | None:
    """The first word from `start` on that is the credential. `link` is for one that stands right there."""
    is_password = label.kind in (Kind.PASSWORD, Kind.MAYBE_PASSWORD, Kind.PIN)
    if not is_password and not re.compile(r"[!-~]{8}").search(text, start, start + _REACH):
        return None
    if text.startswith("` ", start):
        start += 1
    if (
        link is Link.NEXT
        and text[start - 1].isascii()
        and re.match(r"(?!'s |\*\*)[!-~]| [=!]=", text[start : start + 3])
    ):
        return None  # The label is a word of code, or ends its clause.
    position = start
    for _ in range(_MOST_WORDS):
        word = re.compile(_WORD_START).search(text, position, start + _REACH)
        if not word or re.search(_SENTENCE_END, text[position : word.start()]):
            break
        between = text[start : word.start()]
        if text.startswith(MASK, word.start()) or _changes_the_subject(between, is_password):
            break
        is_possessive = text.startswith("'s ", word.start())
        value = Value("'s", word.start()) if is_possessive else values.read(text, word.start(), in_sentence=True)
        if value and len(value.text) >= 4 and _is_said_to_be(text, label, between, value, link):
            return value
        if value is None and text[word.start()].isalnum():
            break  # A word too long to be part of a sentence.
        if value and value.text == text[label.start : label.end]:
            break  # What follows belongs to that label.
        position = max(value.end + len(value.quote) if value else 0, word.end())
    return None


def _changes_the_subject(between: str, is_password: bool) -> bool:
    """As in "the key's fingerprint is" and "la clé de cache est", but not "the key for the repository is"."""
    if between.split()[:1] in (["for"], ["of"]) and "'s" not in between:
        return False
    return labels.says_public(between) or (not is_password and labels.says_lookup(" ".join(between.split()[:2])))


def _is_said_to_be(text: str, label: Label, between: str, value: Value, first: Link) -> bool:
    after = text[value.end + len(value.quote) : value.end + 40]
    link = _sentence_link(between, first) if _is_the_subject(text[label.start : label.end], between) else Link.NEAR
    if is_part_of_a_phrase(value, after):
        link = Link.NEAR
    if link is Link.NEAR and is_id(value.text) and len(between.split()) > 1:
        return False
    if label.kind is Kind.PASSWORD and link is Link.STATED and value.text in vocabulary.COMMON_PASSWORDS:
        return re.match(r"[.,]?\s*$|[.,;] |[，。]| and ", after) is not None
    if value.text.isalpha() and not value.quote and len(value.text) < 16:
        is_last = re.match(r"[.!]?[ \t]*(?:\n|$)|\. ", after) is not None
        is_known = text[label.start : label.end].lower().endswith(("password", "passphrase", "passwort", "kennwort"))
        return is_known and link is Link.STATED and is_last and _is_plain_password(between, value)
    if _is_the_verb_pass(text, label, between) or re.match(r"-[a-z]", value.text):
        return False
    if link is Link.NEXT and label.kind is Kind.PASSWORD and text.startswith("-", label.start):
        link = Link.STATED
    if link is Link.STATED and label.kind is Kind.PASSWORD and _is_passphrase(value.text):
        return True
    return is_credential(value, label, link)


def _is_the_verb_pass(text: str, label: Label, between: str) -> bool:
    """Tell "pass X to the server" from "user ann, pass X"."""
    if text[label.start : label.end].lower() != "pass" or between.strip() == "is":
        return False
    before = values.words(text[max(0, label.start - 30) : label.start])
    return bool(between.strip()) or vocabulary.USER.isdisjoint(before)


def _is_the_subject(label: str, between: str) -> bool:
    """Whether the sentence is still about the credential: not so in "the password timeout is" or "密码表是"."""
    if "\u4e00" <= between.lstrip()[:1] <= "\u9fff":
        return not between.strip(vocabulary.CONNECTING_CHARACTERS + " :：")
    first = re.match(r" +([^\W\d]+)", between)
    if not first or not label.lower().endswith(("password", "token", "key", "secret", "auth", "pin", "signature")):
        return True
    is_connected = first[1] in vocabulary.CONNECTORS or first[1] in vocabulary.IS or not first[1].isascii()
    return is_connected or between.split()[1:] == ["to"]


def _sentence_link(between: str, first: Link) -> Link:
    between = between.rstrip(" \t*\u00a0")
    if not between:
        return first
    said = between.lower().split()
    if said[-1] in ("to", "a", "on", "en", "as", "para") and (len(said) > 1 or said[0] in ("a", "para")):
        # "The password was changed to X", but not "the password belongs to X".
        return Link.STATED if re.search(_BEFORE_TO, between.lower()) else Link.NEAR
    is_stated = said[-1] in vocabulary.IS or between.endswith((":", "：", "=", "—", "–", " -", *vocabulary.IS_UNSPACED))
    return Link.STATED if is_stated else Link.NEAR


def _is_plain_password(between: str, value: Value) -> bool:
    """Tell "the password is swordfish" from "the password is mandatory", in English and German."""
    verb, word = between.split()[-1], value.text
    if values.is_description(word) or is_talk(value) or values.grade(word) is Grade.HARMLESS:
        return False
    is_adjective = word.endswith(("al", "ent", "ant", "ary", "ory", "en", "ate", "ar", "s")) and word.islower()
    is_noun = (verb == "is" and not is_adjective) or (verb == "ist" and word.istitle())
    return verb == "lautet" or (is_noun and len(word) >= 7)


def _is_passphrase(text: str) -> bool:
    return re.fullmatch(r"[a-z]{4,10}(?:-[a-z]{4,10}){3,}", text) is not None and not values.is_description(text)


def value_before(text: str, label: Label) -> Value | None:
    """As in "use X as the password"."""
    if label.is_compound or label.kind is Kind.PIN:
        return None
    start = max(0, label.start - 160)
    if not re.search(r"[A-Za-z]\W?\d|\d\W?[A-Za-z]", text[start : label.start]):
        return None
    found = re.compile(_VALUE_FIRST).search(text, start, label.start)
    if not found or labels.says_public(text[max(0, found.start() - 16) : found.start()] + text[label.end :][:4]):
        return None
    value = values.read(text, found.start(), in_sentence=True)
    return value if value and is_credential(value, label, Link.NEAR) else None
