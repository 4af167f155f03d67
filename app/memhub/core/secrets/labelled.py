"""Finding the value that is assigned to a label, in settings and code, or else given in its sentence."""

import re
from collections.abc import Iterator
from functools import lru_cache

from memhub.core.secrets import Span, labels, randomness, sentences, values, vocabulary
from memhub.core.secrets.labels import Kind, Label
from memhub.core.secrets.values import Grade, Value
from memhub.core.secrets.weighing import Link, is_credential, is_part_of_a_phrase

_ASSIGNMENT = r"""(?x)
    (?: \\?["'`] | \*\* )? (?:(?<=["'])\])? \?? (?: :\ ?(?:str|string|String|&str)(?=\ ?=) )? [ \t]{0,24}
    (?: (?P<setting> := | => | =(?!=) | :-(?=[^ ]) | >(?=[^\n]{1,200}</) )
      | (?P<field> :(?![:?]) | ： | \|(?=[^|\n]{1,200}\|) | ->(?=\ ) | → )
      # A name and its value as two attributes or members, or as two arguments.
      | (?P<pair> ,? \s{0,24} ["']?value["']? \ ?[:=] )
      | (?P<argument> (?:(?<=["']),\ ? | \( ) (?=["']) ) )
    (?:\*\*(?=\ ))? [ \t]{0,24}
    (?P<next_line> (?:[|>]-?)? (?:\r?\n(?:```\w*)?){1,3} [ \t]{0,24} (?=[^\s:]{1,2000}+[ \t]*+(?:\r?\n|$)) )?
    (?: base64: | [brf](?=["']) )?
"""
_SPACED_PHRASE = r"(?:[a-z]{4}(?: [a-z]{4}){3}|[a-z]{3,8}(?: [a-z]{3,8}){11,23})(?=[.,]?[ \t]*(?:\n|$))"


def find(text: str, found: list[Label]) -> Iterator[Span]:
    done = 0
    for label in found:
        if label.end > done and (value := _value_after(text, label) or sentences.value_before(text, label)):
            start, done = values.whole(text, _without_user(text, label, value))
            yield start, done


def find_by_name(text: str, name: str) -> list[Span]:
    """The whole text, if it is a credential that has this name in an object."""
    label = _label_of(name)
    if label is None:
        return []
    value = Value(text.strip()[: values.LONGEST], len(text) - len(text.lstrip()), '"')
    return [(value.start, len(text.rstrip()))] if is_credential(value, label, Link.SETTING) else []


@lru_cache(maxsize=1024)
def _label_of(name: str) -> Label | None:
    name = name[-80:]
    label = next((label for label in reversed(labels.find(name)) if label.end == len(name)), None)
    # Objects are full of members called "key" and "session_id" that hold ids.
    return None if label and label.kind is Kind.KEY and not name.isupper() else label


def _value_after(text: str, label: Label) -> Value | None:
    assignment = re.compile(_ASSIGNMENT).match(text, label.end)
    if not assignment:
        return sentences.value_after(text, label, label.end, Link.NEXT)
    if label.kind in (Kind.PASSWORD, Kind.SECRET) and (phrase := _spaced_phrase(text, label, assignment.end())):
        return phrase
    value = values.read(text, assignment.end())
    if value and is_credential(value, label, _link(text, label, assignment, value)):
        return value
    if assignment["field"] in (":", "：") and not (label.is_compound or (value and value.quote)):
        return sentences.value_after(text, label, assignment.end(), Link.NEAR)
    return None


def _spaced_phrase(text: str, label: Label, start: int) -> Value | None:
    """An app password, whose groups are no words, or the words of a wallet's seed phrase."""
    phrase = re.compile(_SPACED_PHRASE).match(text, start)
    if not phrase:
        return None
    is_seed = text[label.start : label.end].lower().endswith("phrase") and len(phrase[0]) > 40
    return Value(phrase[0], start) if is_seed or randomness.is_random(phrase[0].replace(" ", "")) else None


def _link(text: str, label: Label, assignment: re.Match[str], value: Value) -> Link:
    """A plain word counts only where it cannot be a variable, or the first word of a sentence."""
    before = text[max(0, label.start - 80) : label.start].rpartition("\n")[2]
    after = text[value.end : value.end + 40].partition("\n")[0]
    if assignment["argument"]:
        is_setter = "(" not in assignment["argument"] or text[label.start : label.end].find("set") >= 0
        return (
            Link.NEXT if is_setter and values.grade(value.text) > Grade.WORDS and " " not in value.text else Link.NEAR
        )
    if value.quote:
        return Link.STATED if value.quote == "`" else Link.SETTING
    is_in_code = before.count("(") > before.count(")") or re.match(r"[,;]\s*$| ?[)}]", after) is not None
    if is_in_code or assignment["next_line"] or assignment["field"] == "|":
        return Link.STATED
    ends_the_line = re.match(r"\s*(?:$|#)", after) is not None
    if assignment["setting"] or assignment["pair"]:
        is_statement = assignment[0].endswith(" ") and not (ends_the_line and _reads_as_a_setting(text, label, value))
        return Link.STATED if is_statement else Link.SETTING
    if is_part_of_a_phrase(value, after):
        return Link.NEAR
    is_heading = len(re.split(r"[,;.]", before)[-1].split()) <= 2
    return Link.FIELD if ends_the_line and is_heading and _reads_as_a_setting(text, label, value) else Link.STATED


def _reads_as_a_setting(text: str, label: Label, value: Value) -> bool:
    """Tell `password = swordfish` from `self.password = form_value` and `password: NonEmptyText`."""
    is_variable = text.startswith(("self.", "this."), label.start) or value.text in vocabulary.USER
    return not is_variable and not re.fullmatch(r"[A-Za-z]*[a-z](?:[A-Z_][A-Za-z]*)+[!?]?|_\w+", value.text)


def _without_user(text: str, label: Label, value: Value) -> Value:
    """After "username/password", the value is both."""
    user = re.match(r"[\w.@-]{2,40}/(?=.{4})", value.text)
    before = text[max(0, label.start - 12) : label.start].lower().rstrip("/ ")
    if user and before.endswith(tuple(vocabulary.USER)):
        return Value(value.text[user.end() :], value.start + user.end(), value.quote)
    return value
