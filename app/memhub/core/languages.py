"""Folding text, and cutting a word to its stem in whichever language it is."""

import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

import Stemmer

# A script that one of Snowball's stemmers is written for, by the first word of its letters' names.
_BY_SCRIPT = {
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "DEVANAGARI": "hindi",
    "TAMIL": "tamil",
}
# Languages that share the Latin script are told by their commonest words, folded. None of these is English or code.
_COMMON_WORDS = {
    "english": "the and of to is are with that for not be it this we",
    "german": "der die das und nicht ist sind werden wird ein eine mit fur auf dem den wir immer nur bei",
    "spanish": "el los las una que por para con del se son siempre nunca de en la",
    "french": "le les une que pour dans des est sont pas avec du toujours jamais de en la",
    "portuguese": "uma que para com nao sao dos das sempre nunca em de",
    "italian": "il gli una che per con sono della nel sempre di la",
    "dutch": "het een niet zijn worden wordt voor van altijd nooit de en",
}
LATIN = tuple(_COMMON_WORDS)[1:]
_ACCENTS = re.compile("[\u0300-\u036f\ufe00-\ufe0f]")  # And emoji styles.
_stemming = threading.Lock()  # A stemmer keeps its work in progress in itself.


def without_accents(text: str) -> str:
    """Full-width and other compatibility forms become the plain ones too. Й is a letter of its own."""
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", text).replace("и\u0306", "й").replace("И\u0306", "Й")
    return unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed).replace("ı", "i"))


def folded(text: str) -> str:
    """The same for every way of casing and accenting it."""
    return without_accents(text).casefold()


@lru_cache(maxsize=20000)
def stem(word: str, latin: str = "english") -> str:
    """Of a folded word. `latin` is its language if it is in that script."""
    if word.isascii():
        language = latin if word.isalpha() else None
    else:
        language = _BY_SCRIPT.get(unicodedata.name(word[0], "").partition(" ")[0])
    if language is None:
        return word
    with _stemming:
        return str(_stemmer(language).stemWord(word)) or word


def latin_language(words: Iterable[str]) -> str | None:
    """The language of these folded words, if it is one of `LATIN`."""
    distinct = set(words)
    counts = {language: len(distinct & common) for language, common in _common_words().items()}
    best = max(counts, key=counts.__getitem__)
    return best if best != "english" and counts[best] > counts["english"] else None


@cache
def _common_words() -> dict[str, frozenset[str]]:
    return {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)
