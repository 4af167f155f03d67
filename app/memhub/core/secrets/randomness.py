"""Telling characters that were drawn at random from names that are made of words."""

import re
from itertools import pairwise

# The letters that commonly follow each letter. These pairs are about 95% of those in words, and 40% of random ones.
_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxy",
    "b": "aeilorsuy",
    "c": "acehiklorstu",
    "d": "abdeilorsu",
    "e": "abcdefgilmnopqrstvwxy",
    "f": "aefilorstu",
    "g": "aeghilnorsu",
    "h": "aeiortu",
    "i": "abcdefglmnoprstvxz",
    "j": "aeiosu",
    "k": "aeiosu",
    "l": "adeilostuy",
    "m": "abeimopsu",
    "n": "acdefgiklnopstuv",
    "o": "abcdfgiklmnoprstuvw",
    "p": "aehiloprstuy",
    "q": "u",
    "r": "acdegiklmnoprstuvy",
    "s": "acehiklopstuy",
    "t": "acdefhilmoprstuy",
    "u": "abcdefgilmnprst",
    "v": "aeio",
    "w": "aehinors",
    "x": "ceipt",
    "y": "aenopst",
    "z": "aehi",
}
_ENOUGH_TO_JUDGE = 200

UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def is_random(text: str) -> bool:
    """Whether it is, or holds, a run of 16 or more random characters."""
    text = text[:_ENOUGH_TO_JUDGE]
    if any(is_hex(run) or _surprise(run) > 0.2 for run in re.findall(r"[A-Za-z0-9]{16,}", text)):
        return True
    # Base 64 has separators of its own, which can break up every run.
    is_mixed_case = not (text.islower() or text.isupper())
    return len(text) >= 16 and is_mixed_case and _surprise(text) > (0.5 if len(text) < 32 else 0.35)


def is_words(text: str) -> bool:
    """Whether it reads as words, however they are joined."""
    return _surprise(text[:_ENOUGH_TO_JUDGE]) < 0.15 and not is_random(text)


def is_hex(text: str) -> bool:
    return re.fullmatch(r"(?:0x)?[0-9a-f]+|[0-9A-F]+", text) is not None and not (text.isdigit() or text.isalpha())


def _surprise(text: str) -> float:
    """How unlike words its neighbouring characters are: about -0.6 for a name, and 1 for a random key."""
    return sum(_pair_surprise(first, second) for first, second in pairwise(text)) / max(len(text) - 1, 1)


def _pair_surprise(first: str, second: str) -> float:
    if not (first.isalnum() and second.isalnum()):
        return -0.5
    if first.isdigit() or second.isdigit():
        return 0 if first.isdigit() and second.isdigit() else 1.2
    if first.islower() and second.isupper():
        return 1
    if second.lower() not in _FOLLOWERS.get(first.lower(), ""):
        return 2
    return -1 if second.islower() else -0.6
