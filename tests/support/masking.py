"""Reads the lists of cases in tests/core/masking/.

A case is one line, in which ⏎ is a line break and ⟦ ⟧ enclose a secret. <any20>, <hex32>, <uuid> and the like are
filled with seeded random characters, so that the files hold nothing that a scanner would take for a key.
"""

import random
import re
import string
import uuid
from pathlib import Path

_ANY = string.ascii_letters + string.digits
ALPHABETS = {
    "any": _ANY,
    "base": _ANY + "+/",
    "url": _ANY + "-_",
    "hex": string.digits + "abcdef",
    "HEX": string.digits + "ABCDEF",
    "upper": string.ascii_uppercase + string.digits,
    "UPPER": string.ascii_uppercase,
    "lownum": string.ascii_lowercase + string.digits,
    "lower": string.ascii_lowercase,
    "digits": string.digits,
}
_BLANK = re.compile(rf"<({'|'.join(ALPHABETS)})(\d+)>|<uuid>")


def templates(name):
    lines = (Path(__file__).parents[1] / "core/masking" / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("# ")]


def fill(template, seed=0):
    """The text, and the spans of its secrets."""
    chance = random.Random(f"{seed} {template}")

    def characters(blank):
        if not blank[1]:
            return str(uuid.UUID(int=chance.getrandbits(128), version=4))
        return "".join(chance.choices(ALPHABETS[blank[1]], k=int(blank[2])))

    text, spans = "", []
    for index, part in enumerate(re.split("[⟦⟧]", _BLANK.sub(characters, template).replace("⏎", "\n"))):
        if index % 2:
            spans.append((len(text), len(text) + len(part)))
        text += part
    return text, spans
