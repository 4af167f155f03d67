"""Finding keys that give themselves away by their shape, with no label."""

import re
from collections.abc import Iterator

from memhub.core.secrets import Span, labels, randomness, values, vocabulary

_LONG_WORD = re.compile(r"(?<![A-Za-z0-9_+/.~-])[A-Za-z0-9_+/.~-]{20,}+=*+")
# Most long words are one of these, and need no closer look.
_HASH_OR_NAME = re.compile(r"[0-9a-f]+|[0-9a-f]{8}-[0-9a-f-]{27}|(?>(?:[a-z]{0,15}+[_/.-])*)[a-z]{0,15}")
_PRIVATE_KEY_BLOCK = r"""(?xs)
    -----BEGIN[A-Z0-9 ]{0,30}PRIVATE\ KEY[A-Z ]{0,10}-----
    (?: (?>(?:(?!-----).){0,16000}) -----END[A-Z0-9 ]{0,50}----- | (?>(?:(?>(?:\s|\\n)+)[A-Za-z0-9+/=]{16,}+)*) )
"""
# Shapes that are a credential wherever they stand: in a path, or after a word such as "id".
_CERTAIN = r"""(?xa) (?<![A-Za-z0-9]) (?:
      (?:AKIA|ASIA)[A-Z0-9]{16}\b | LTAI[A-Za-z0-9]{12,}+ | AGE-SECRET-KEY-1[A-Z0-9]{30,}+ | dapi[0-9a-f]{32}
    | (?<![\w-]) eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*+
    | (?<![\w-]) (?: sk- | [sr]k_(?:live|test)_ | whsec_ | gh[pousr]_ | github_pat_ | glpat- | xox[abeoprs]- | xapp-
        | AIza | ya29\. | GOCSPX- | (?:mht|npm|hf)_ | pypi-AgE | hv[sb]\. | SG\.[\w-]{16,40}\. )
        (?P<body> [\w-]{12,}+ ) )
"""
_BOT_TOKEN = r"(?a)(?<!\d)\d{8,10}:AA[\w-]{30,}+"
_SECRET_PREFIXES = frozenset(("sk", "key", "pat", "token", "secret", "api", "apikey"))
_LONGEST_PREFIX = 24
_SHORTEST_WITHOUT_PREFIX = 32


def find(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text:
        yield from (block.span() for block in re.finditer(_PRIVATE_KEY_BLOCK, text))
    if ":AA" in text:
        yield from (token.span() for token in re.finditer(_BOT_TOKEN, text))
    for word in _LONG_WORD.finditer(text):
        start, key = word.start(), word[0].rstrip(".")
        if _HASH_OR_NAME.fullmatch(key):
            continue
        if _is_key(key, text, start):
            yield start, start + len(key)
        for certain in re.finditer(_CERTAIN, key):
            if not certain["body"] or _is_body_of_a_key(certain["body"]):
                yield start + certain.start(), start + certain.end()


def _is_body_of_a_key(body: str) -> bool:
    """Tell what follows `sk-` in a key from what follows it in the name of a branch."""
    if values.is_stand_in(body):
        return False
    parts = re.split("[_-]", body)
    if re.fullmatch(r"[a-z0-9]{40,}", body):
        return True
    word_count = sum(len(part) >= 3 and part.isalpha() and randomness.is_words(part) for part in parts)
    if word_count >= 2 and max(map(len, parts)) < 20 and body.islower():
        return False  # Even if it ends in the start of a commit.
    return randomness.is_random(body) or any(not randomness.is_words(run) for run in parts if len(run) >= 12)


def _is_key(word: str, text: str, start: int) -> bool:
    if word.endswith(tuple("0123456789abcdef")) and (uuid := re.search(f"[-_]{randomness.UUID}$", word[:80])):
        prefix = word[: uuid.start()]
        return not _SECRET_PREFIXES.isdisjoint(re.split("[-_]", prefix.lower())[:1])
    if not re.search(r"\d|[a-z][A-Z]", word) or not randomness.is_random(word) or _is_path_or_alphabet(word):
        return False
    before = text[max(0, start - 80) : start]
    prefix, body = _split(word)
    if len(prefix) > _LONGEST_PREFIX or not _is_long_enough(prefix, body) or values.is_stand_in(word[:200]):
        return False
    if len(word) == len(text) and (not prefix or randomness.is_hex(body)):
        return False  # With no words around it, it is as likely to be a field that holds an id.
    if _is_an_id(prefix, before) or _is_part_of_something(before, text[start + len(word) :][:80], prefix):
        return False
    return not _is_called_public(before)


def _split(word: str) -> tuple[str, str]:
    """The short words at its start, such as `shop_live_`, and the rest."""
    prefix = re.match(r"(?:(?:[A-Za-z][a-z0-9]{0,11}|[A-Z0-9]{2,8})[_.~-](?=.{16})){0,8}", word)
    end = prefix.end() if prefix else 0
    return word[:end], word[end:]


def _is_long_enough(prefix: str, body: str) -> bool:
    """Hashes and ids are mostly in one case, so such a run needs a prefix and more length."""
    is_one_case = body.islower() or body.isupper()
    longest = max(map(len, re.findall(r"[A-Za-z0-9]+", body)), default=0)
    if prefix:
        return longest >= (32 if randomness.is_hex(body) else 26) if is_one_case else len(body) >= 20
    if re.fullmatch(r"[0-9a-f]{32}-[a-z]{2}\d\d?", body):
        return True  # The region that it is for stands in for a prefix.
    if is_one_case:
        # A few letters can be a prefix with no separator, unless they begin a hash or an address.
        return longest >= 40 and not re.match(r"(?:0x)?[0-9a-fA-F]{16}|(?:age|bc|tb|ltc)1|bafy", body)
    return len(body) >= _SHORTEST_WITHOUT_PREFIX and not re.match(r"(?:0x)?[0-9a-fA-F]+$|Qm\w{44}$|_Z", body)


def _is_path_or_alphabet(word: str) -> bool:
    if re.search(r"\.[a-z]{2,8}\d?$|^[/.~]|ABCDEFG.*abcdefg|abcdefg.*ABCDEFG|0123456789", word[:200]):
        return True
    if "/" not in word:
        return False
    parts = word[:200].split("/")
    is_base64 = not (word.islower() or word.isupper()) and "." not in word
    return not is_base64 or any(
        re.fullmatch(r"[A-Z]?[a-z_-]{5,}", part) and randomness.is_words(part) for part in parts
    )


def _is_an_id(prefix: str, before: str) -> bool:
    """Whether the prefix names a kind of object: a well-known one, or the one in "the invoice is inv_…"."""
    parts = values.words(prefix)
    if not parts or not _SECRET_PREFIXES.isdisjoint(parts):
        return False
    if parts[0] in vocabulary.ID_PREFIXES or labels.says_public(prefix):
        return True
    if len(parts) >= 3 and "_" not in prefix and min(map(len, parts)) >= 3 and vocabulary.VARIANTS.isdisjoint(parts):
        return True  # A title, such as fix-login-flow, with an id at its end.
    noun = re.search(r"\b([a-z]{4,20}) (?:is )?$", before)
    return noun is not None and len(parts[0]) >= 2 and _abbreviates(parts[0], noun[1])


def _abbreviates(short: str, word: str) -> bool:
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)


def _is_part_of_something(before: str, after: str, prefix: str) -> bool:
    """Whether it is a piece of an address, a hash with its name, an SSH public key or a block of encoded data."""
    if re.search(r"(?:[\w)][#@\\]|\b[a-z0-9]+:|%|base64,|\b(?:ssh|ecdsa)-[\w-]+ )$", before[-30:]):
        return True
    if not prefix and re.search(r"[?&](?!code=)[\w-]+=$", before[-30:]):
        return True
    is_after_data = re.search(r"""(?:[A-Za-z0-9+/]{40}|-----)(?:\\n)?["']?\s+b?["']?$""", before)
    return bool(is_after_data or re.match(r"""(?:\\n)?["']?\r?\n\s*b?["']?[A-Za-z0-9+/]{40}""", after))


def _is_called_public(before: str) -> bool:
    clause = re.split(r"[.;,]\s|[\n。，；]", before)[-1]
    said = [word for word in clause.split() if word not in vocabulary.IS and word not in ":="]
    last, last_two = "".join(said[-1:]), " ".join(said[-2:])
    if labels.says_public(last):
        return True
    is_about_a_key = re.search(r"(?i)key|token|キー|키|ключ|clé|c[hl]ave|schlüssel|sleutel|klucz|anahtar", last_two)
    is_a_cursor = not vocabulary.CURSORS.isdisjoint(values.words(last))
    return bool(is_about_a_key) and (is_a_cursor or labels.says_lookup(last_two) or labels.says_public(last_two))
