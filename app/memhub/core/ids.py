"""Record ids: short, random, and the same on every device."""

import os

# Crockford's base 32 has no i, l, o or u, so an id survives being read aloud or retyped.
_LETTERS = "abcdefghjkmnpqrstvwxyz"
_ALPHABET = "0123456789" + _LETTERS
ID_LENGTH = 10
ID_PATTERN = f"[{_LETTERS}][{_ALPHABET}]{{{ID_LENGTH - 1}}}"


def new_id(length: int = ID_LENGTH) -> str:
    """A new id. It starts with a letter, so that no spreadsheet or model takes it for a number."""
    return _spelled(os.urandom(length))


def derived_id(*parts: str) -> str:
    """An id that every device works out alike from the same parts."""
    from hashlib import blake2b

    return _spelled(blake2b("\0".join(parts).encode(errors="replace"), digest_size=ID_LENGTH).digest())


def _spelled(data: bytes) -> str:
    first, *rest = data
    return _LETTERS[first % len(_LETTERS)] + "".join(_ALPHABET[byte % 32] for byte in rest)


def is_id(text: str) -> bool:
    return len(text) == ID_LENGTH and text[0] in _LETTERS and not text.strip(_ALPHABET)


def clean_id(text: str) -> str:
    """An id or prefix as people and models paste it: in brackets, padded or in capitals."""
    return text.strip().strip("[]#").strip().lower()
