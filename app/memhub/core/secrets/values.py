"""Reading a value out of text, and judging how much it looks like a credential."""

import re
from enum import IntEnum
from typing import NamedTuple

from memhub.core.secrets import MASK, randomness, vocabulary


class Grade(IntEnum):
    """The weaker the evidence around a value, the higher the grade that it needs."""

    HARMLESS = 0  # $DB_PASSWORD, getpass(), AES-256, 2031-04-02
    WORDS = 1  # swordfish, shop-db-login
    NUMBERED = 2  # hunter2, summer-2024, 90817263
    STRONG = 3  # Tr0ub4dor&3
    RANDOM = 4


class Value(NamedTuple):
    text: str
    start: int
    quote: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


LONGEST = 300
# A longer word can only be an encoded key.
_LONGEST_PASSWORD = 128
# Alphabets that set words apart with spaces. In other scripts a value ends where the script resumes.
CHARACTER = r"[!-~¡-ª¬-º¼-ԯ€]"
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "„": "“”", "«": "»", "「": "」", "『": "』", '\\"': "\\"}
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}
_NEXT_SETTING = r"""(?x)
    [;&,] (?:[A-Z]?[a-z]{2}|[A-Z]{3}|X-) [\w.-]{0,28} (?:\ \w{2,12})?= | &[a-z]=
    | </[\w:.-]+> | \\[nr](?![a-z0-9]) | ["'`][,;:)\]}>]
"""

_REFERENCE = r"""(?x)
      \$ (?: [A-Z_][A-Z_0-9]* | [a-z_]+ | [a-z]+(?:[A-Z][a-z]+)+ | \d ) (?: $ | [\[/:."'] | -> ) | \$env:
    | [$#%]\{ | \$\( | \{\{ | \{% | <% | %\w+%$ | %\(\w+\) | %[\d.*$]*[sduxqv](?!\w) | \{[\w.\[\]'"()!:]*\}$
    | [({][a-z_]+[.(][a-z_(]{2} | [:@!&*#.]{1,2} [A-Za-z][A-Za-z_-]*$ | --?[a-z][\w-]*(?:=|$)
"""
_PLACEHOLDER = r"""(?xi)
      ^<[^\d@!#$]*(?:>|$) | ^\[[^\d@!#$]*\]$ | ^\([a-z _/-]*\)?$ | ^\*+[a-z]+\*+$ | ^\W+$
    | xxxx | ^x+$ | \*\*\* | \.\.\. | … | ••
    | (?<![a-z]) (?:your|replace|insert|redacted|placeholder) (?:[_ -]|$) | [_-]here$ | ^your[a-z]+$
"""
_LOCATION = r"""(?x)
      .*:// | arn:aws | urn: | [A-Za-z]:\\ | \\\\\w | (?:~|\.\.?)[/\\]
    | <?[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}>?$ | [\w.-]+:\d{2,5}$ | \d+(?:\.\d+){3}
"""
_FILE = r"""(?x) [\w./\\-]*\. (?: json | ya?ml | toml | ini | conf | cfg | env | txt | md | pem | key | crt | p12 | jks
    | kdbx | gpg | py | [jt]sx? | sh | go | rs | java | rb | php | html | xml | sql | log | com | org | net | io )
    (?::\d+)?$ | \.[a-z]+[\w.-]*$ """
_QUANTITY = r"""(?x)
      \d{4}[-/.]\d\d?(?:[-/.]\d\d?)?(?:T[\d:.+Z-]+)?$ | \d\d?[-/.]\d\d?[-/.]\d{2,4}$ | \d\d?(?::\d\d)+$ | \d{4}-?Q\d$
    | v?\d+(?:\.[\dx]+)+(?:-?[a-z]+\d*)?$ | \#\d+$ | \d{1,3}(?:,\d{3})+$ | [<>=~]*\d{1,4}(?:[-~/]\d{1,4})?[+%]?$
    | \d{1,5}[-+]? (?i: [kmg]i?b? | m?s | [hdwyx] | st | nd | rd | th | px | fa | req | bits? | bytes? | chars?
        | characters? | digits? | secs? | seconds? | mins? | minutes? | hours? | days? | weeks? | months? | years?
        | stellig\w* | zeichen ) (?:[-/][A-Za-z-]+|\+)?$
"""
_REGEX = r"""(?x) /?\^[(\[\\.] | .*(?:\(\?[=:!P<]|(?:a-z|A-Z|0-9).*\]|\\[dws][+*{]|\w{3}\|\w{3,}\|\w{3})"""
_CALL = r"""(?x) [&*$@!]? (?P<name> [A-Za-z_]\w*+ (?> (?: (?:\??\.|::|->) [A-Za-z_]\w*+ )* ) ) !?
    (?: [(\[<{] (?P<inside> .* ) )? """


def read(text: str, start: int, in_sentence: bool = False) -> Value | None:
    """The quoted string or the word that begins there."""
    quote = '\\"' if text.startswith('\\"', start) else text[start : start + 1]
    if quote in _QUOTES:
        inside = re.compile(rf"(?>(?:\\[^\n{_escaped_end(quote)}]|[^\n{re.escape(_QUOTES[quote])}])*)")
        found = inside.match(text, start + len(quote), start + LONGEST)
        if found and text[found.end() : found.end() + 1] in tuple(_QUOTES[quote]):
            padding = len(found[0]) - len(found[0].lstrip())
            return Value(found[0].strip(), found.start() + padding, quote)
        start += len(quote)
    found = re.compile(f"{CHARACTER}+").match(text, start, start + LONGEST)
    if not found:
        return None
    word = found[0]
    if following := re.search(_NEXT_SETTING, word):
        word = word[: following.start()]
    if len(word) > _LONGEST_PASSWORD and not re.fullmatch(r"[\w+/.~%-]++=*+\W{0,3}", word):
        return None
    return Value(_trimmed(word, text[max(0, start - 120) : start].rpartition("\n")[2], in_sentence), start)


def _escaped_end(quote: str) -> str:
    """In JSON that is itself quoted, an escaped quote ends the string."""
    return '"' if quote == '\\"' else ""


def _trimmed(word: str, before: str, in_sentence: bool) -> str:
    """Without the punctuation, quotes and brackets that belong to what is around it."""
    while word:
        last = word[-1]
        if opening := _BRACKETS.get(last):
            is_around = in_sentence or before.count(opening) > before.count(last)
            if not is_around or word.count(opening) >= word.count(last):
                break
        elif last not in ".,;:\"'`\\" and not (in_sentence and last == "?"):
            break
        word = word[:-1]
    return word


def whole(text: str, value: Value) -> tuple[int, int]:
    """Its span, with whatever `read` left of a very long value."""
    if value.quote or len(value.text) < LONGEST - 10:
        return value.start, value.end
    rest = re.compile(r"[\w+/=.~%-]*", re.ASCII).match(text, value.end)
    return value.start, rest.end() if rest else value.end


def grade(value: str, is_string: bool = False) -> Grade:
    """What stands in the quotes of a string is not taken for code."""
    if len(value) < 4 or MASK in value or is_stand_in(value) or re.match(_LOCATION, value):
        return Grade.HARMLESS
    if _is_path(value) or re.match(_FILE, value) or re.match(_QUANTITY, value) or _is_technology(value):
        return Grade.HARMLESS
    if re.fullmatch(r"[\w+/=.~%:|-]+", value, re.ASCII) and randomness.is_random(value):
        return Grade.RANDOM
    if re.match(_REGEX, value) or (_is_code(value) and not (is_string and re.search(r"\d.*[(\[<{]", value))):
        return Grade.HARMLESS
    return _strength(value)


def is_stand_in(value: str) -> bool:
    """Whether it is a variable, a template's blank or a placeholder."""
    return bool(re.match(_REFERENCE, value) or re.search(_PLACEHOLDER, value))


def is_description(value: str) -> bool:
    """Whether it says what a password is like or where it is, as "required", "auto-generated" and "Bitwarden" do."""
    word = value.lower().rstrip("!?")
    if word in vocabulary.DESCRIPTIONS or re.sub(r"[\W_]", "", word) in vocabulary.STORES or not word.isascii():
        return True
    return re.search(r"[a-z]{2}(?:ed|ing|ly|[ai]ble|ive|less|ful|ous|tion|ment|ic)$", word) is not None


def words(text: str) -> list[str]:
    """The words of a sentence or a name, in lower case and without numbers."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    return re.findall(r"[a-zß-ԯ]+", spaced.lower())


def _strength(value: str) -> Grade:
    has_digit, has_letter = any(map(str.isdigit, value)), any(map(str.isalpha, value))
    # A word may end in "!" or "?", and words may be joined in a list or a path.
    has_symbol = re.search(r"[@#$%^&*~(\[{<|\\]|[!?]." if not has_digit else r"[!?@#$%^&*~(\[{<|\\]", value)
    if " " in value:
        return Grade.NUMBERED if has_digit or has_symbol else Grade.WORDS
    if has_symbol:
        return Grade.STRONG if has_digit and has_letter and len(value) >= 6 else Grade.NUMBERED
    if not has_digit:
        is_jumble = len(value) >= 8 and len(re.findall("[a-z][A-Z]", value)) >= 2 and not randomness.is_words(value)
        return Grade.NUMBERED if is_jumble else Grade.WORDS
    is_jumble = len(value) >= 8 and len(re.findall(r"\d[A-Za-z]", value)) >= 2 and not randomness.is_words(value)
    return Grade.STRONG if is_jumble else Grade.NUMBERED


def _is_path(value: str) -> bool:
    """Base 64 has slashes too, but no whole words between them."""
    if "/" not in value or not re.fullmatch(r"[\w./{}:?=&@*-]+", value):
        return False
    names = [part for part in value.split("/") if re.fullmatch(r"\.?[A-Z]?[a-z_.-]{2,}\d?|v\d+", part)]
    if randomness.is_random(value):
        return any(len(name) >= 5 and randomness.is_words(name) for name in names)
    return len(names) >= 2 or (value.startswith("/") and bool(names))


def _is_technology(value: str) -> bool:
    """Whether it is the name of an algorithm, a format or a vault, with perhaps more words joined to it."""
    first, *rest = re.split(r"[-_/+ ]", value.lower())
    if first in vocabulary.STORES or first[:-1] in vocabulary.STORES:
        return all(map(str.isalpha, rest))
    name = re.fullmatch(r"([a-z]+)(?:[#.]?(\d{1,5})(?:\.\d)?(?:id|[a-z]1?)?)?", first)
    if not name:
        return False
    has_a_size = not name[2] or len(name[2]) == 1 or name[2] in vocabulary.SIZES
    if not (name[1] in vocabulary.STANDARDS or (name[1] in vocabulary.TECHNOLOGY and has_a_size)):
        return False
    return all(re.fullmatch(r"[a-z]*\d{0,5}[a-z]{0,3}", part) for part in rest) and not randomness.is_random(value)


def _is_code(value: str) -> bool:
    """Whether it is a constant, an attribute, a type or a call. It may be cut short at a space or a quote."""
    if re.fullmatch(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|\[\]\w+|[A-Z][a-z]{1,6}\d{1,5}(?:[A-Z][a-z]{2,})+", value):
        return True
    call = re.fullmatch(_CALL, value)
    if not call:
        return False
    name, inside = call["name"], call["inside"]
    is_member = re.search(r"\.|::|->", name) is not None
    if inside is None:
        return is_member and randomness.is_words(name) and not re.search(r"\d{3}", name)
    if re.search(r"[@#$%^!].|[)\]}>],?\w", inside) and not re.search(r"""["']|^\$[a-z_]+\b""", inside):
        return False
    if is_member or not inside or inside[0] in "\"')]":
        return True
    if re.fullmatch(r"[A-Z][a-z]*\d[a-z]*", name):  # A digit in place of a letter.
        return False
    if re.fullmatch(r"\d+\W*", inside):  # As in row[2], but not Winter(2031).
        return name.lower() in vocabulary.DESCRIPTIONS or (not name.istitle() and len(inside) <= 4)
    return randomness.is_words(f"{name} {inside}") or not any(map(str.isdigit, name + inside))
