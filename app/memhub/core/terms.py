"""Text to search terms. Documents and queries go through the same steps, so any text is a valid query."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from memhub.core import languages

# Scripts written without spaces, or with particles joined on: Thai, Lao, Myanmar, Khmer, kana, Han, Hangul.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_WORD = r"[^\x00-/:-@\[-`{-\x7f]+"
_NAME = re.compile(rf"{_WORD}(?:[._-]{{1,2}}{_WORD})*(?:(?<=[A-Za-z])(?:\+\+|#)(?!\w))?")
_PART_BOUNDARY = re.compile(r"[_-]+|(?<!\d)\.|\.(?!\d)")
_CAMEL_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=[A-Z][a-z])")
_POSSESSIVE = re.compile(r"(?<=\w)'(?:s\b|(?=[a-z]))")
_MAX_TERM_LENGTH = 80
_STOP_WORDS_TEXT = """
a about after again all also am an and any are arent as at be because been before being both but by can cant could
couldnt did didnt do does doesnt doing dont during each for from had has have having he her here hers herself him
himself his how i if im in into is isnt it its itself ive just let me might more most must my myself no nor not of
on once only or other our ours out over own please same shall she should so some such than that the their theirs
them themselves then there these they theyre this those through to too until up us very was wasnt we were weve what
when where which while who whom whose why will with wont would you youre your yours
什么 怎么 如何 哪里 哪个 多少 我们 你们 是否 一下 です ます ですか 무엇 어떻 떻게
"""
STOP_WORDS = frozenset(_STOP_WORDS_TEXT.split())

# Between a stem and its language, as in `haus#german`. A document in that language also holds `#german`.
LANGUAGE_MARK = "#"


def document_terms(text: str) -> list[str]:
    terms: list[str] = []
    words: set[str] = set()
    for place, part in enumerate(_parts(text)):
        if place % 2:
            terms += [*part, *_pairs(part)]
        elif found := list(map(_terms_and_words, _names(part))):
            own_terms, own_words = zip(*found, strict=True)
            terms += chain.from_iterable(own_terms)
            words.update(*own_words)
    if language := languages.latin_language(words):
        terms += filter(None, (stem_in(language, word) for word in sorted(words)))
        terms.append(LANGUAGE_MARK + language)
    return terms


@lru_cache(maxsize=20000)
def _terms_and_words(name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    words = tuple(_spellings(name))
    return tuple(map(stem, words)), words


def stem_in(language: str, word: str) -> str | None:
    """A query is too short to tell its language, so it asks for its words in each that the documents have."""
    is_plain = word.isascii() and word.isalpha() and 3 < len(word) < _MAX_TERM_LENGTH
    return f"{languages.stem(word, language)}{LANGUAGE_MARK}{language}" if is_plain else None


def query_terms(text: str) -> list[str]:
    """The distinct terms worth searching for, in order. Stop words count only when there is nothing else."""
    words: list[str] = []
    kept: list[str] = []
    for piece, is_unspaced in _pieces(text):
        found = (_pairs(piece) or [piece]) if is_unspaced else _spellings(piece)
        words += found
        is_acronym = len(piece) > 1 and piece.isupper() and not text.isupper()
        kept += (word for word in found if is_acronym or word not in STOP_WORDS)
    return list(dict.fromkeys(map(stem, kept or words)))


def words_behind(text: str) -> dict[str, str]:
    """Each term of a query, with the word that it came from."""
    return {
        stem(word): word
        for piece, is_unspaced in _pieces(text)
        for word in ((_pairs(piece) or [piece]) if is_unspaced else _spellings(piece))
    }


def as_one_name(text: str) -> str | None:
    """A few words or a compound name run together, so that "get user by id" meets `getUserById`."""
    names = [piece for piece, _ in _pieces(text[:200].replace("\\", "/").rpartition("/")[2])]
    words = [word for name in names for part in _PART_BOUNDARY.split(name) for word in _CAMEL_BOUNDARY.split(part)]
    return stem("".join(words).casefold()) if 2 <= len(words) <= 6 and len(text.split()) <= 6 else None


def is_all_stop_words(text: str) -> bool:
    """Such a query has no meaning to look for; it can only be after the words themselves."""
    return all(term in STOP_WORDS for term in words_behind(text).values())


def is_unspaced(term: str) -> bool:
    return not term.isascii() and _unspaced_run().match(term) is not None


def stem(word: str) -> str:
    return languages.stem(word[:_MAX_TERM_LENGTH])


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Names such as `app.py` or `getUserById`, and runs of unspaced script."""
    for place, part in enumerate(_parts(text)):
        yield from [(part, True)] if place % 2 else ((name, False) for name in _names(part))


def _parts(text: str) -> list[str]:
    """Every second one is a run of unspaced script."""
    if text.isascii():
        return [text]
    return _unspaced_run().split("".join(map(_plain_character, languages.without_accents(text))))


def _names(part: str) -> list[str]:
    return _NAME.findall(_POSSESSIVE.sub("", part) if "'" in part else part)


@lru_cache(maxsize=1)
def _unspaced_run() -> re.Pattern[str]:
    return re.compile(f"([{_UNSPACED}]+)")  # Slow to compile, and most text never needs it.


@lru_cache(maxsize=8192)
def _plain_character(character: str) -> str:
    if character.isascii():
        return character
    if character == "’":
        return "'"
    category = unicodedata.category(character)[0]
    if category == "S":  # An emoji or a symbol is a word of its own.
        return f" {character} "
    return character if category in "LMN" else " "


def _spellings(name: str) -> list[str]:
    """A name's words, and the name whole: an exact name then outranks its scattered words."""
    if name.isalnum() and name[1:].islower():
        return [name.casefold()]
    parts = [part for part in _PART_BOUNDARY.split(name) if part]
    words = [word for part in parts for word in _CAMEL_BOUNDARY.split(part)]
    joined = [part for part in parts if part not in words] + (["".join(parts)] if len(parts) > 1 else [])
    return [spelling.casefold() for spelling in (*words, *joined)]


def _pairs(run: str) -> list[str]:
    return [run[index : index + 2] for index in range(len(run) - 1)]
