"""Masking credentials before text is stored, indexed or logged. The rules are in `secrets/`."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from memhub.core.secrets import MASK, Span, addresses, commands, keys, labelled, labels, logins, tables

__all__ = ["MASK", "find_secrets", "mask_secrets"]

# Real text settles in two rounds. The limit keeps the time linear for text that is built not to.
_MOST_ROUNDS = 6


def mask_secrets(text: str, name: str = "") -> tuple[str, int]:
    """The text with each credential replaced by the mask, and how many there were.

    If it is a value in an object, its `name` there counts as its label.
    """
    spans = find_secrets(text, name)
    return _masked(text, spans), len(spans)


def find_secrets(text: str, name: str = "") -> list[Span]:
    """The start and end of each credential, in order and not overlapping."""
    spans: list[Span] = []
    # A mask changes what its neighbours look like. Looking again means that masked text has nothing left to mask.
    for _ in range(_MOST_ROUNDS):
        found = _look(_masked(text, spans), name)
        if not found:
            break
        spans = _merged(spans + _in_original(found, spans))
    return spans


def _look(text: str, name: str) -> list[Span]:
    found = [*keys.find(text), *addresses.find(text), *commands.find(text), *logins.find(text)]
    if in_text := labels.find(text):
        found += [*labelled.find(text, in_text), *tables.find(text, in_text)]
    if name:
        found += labelled.find_by_name(text, name)
    return [(start, end) for start, end in found if text[start:end] not in MASK]


def _masked(text: str, spans: list[Span]) -> str:
    if not spans:
        return text
    starts, ends = zip(*spans, strict=True)
    return MASK.join(text[start:end] for start, end in zip((0, *ends), (*starts, len(text)), strict=True))


def _in_original(found: list[Span], masked: list[Span]) -> list[Span]:
    """Where spans of the masked text were before the masks went in."""
    shifts = [0, *accumulate(end - start - len(MASK) for start, end in masked)]
    mask_starts = [start - shift for (start, _), shift in zip(masked, shifts, strict=False)]

    def moved(position: int) -> int:
        before = bisect_right(mask_starts, position - 1)
        if before and position < mask_starts[before - 1] + len(MASK):
            return masked[before - 1][1]
        return position + shifts[before]

    return [(moved(start), moved(end)) for start, end in found]


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def hints_at_secrets(text: str, name: str = "") -> list[str]:
    """For each secret, the word before it and its first characters: enough to know which it was, and no more."""
    hints, previous_end = [], 0
    for start, end in find_secrets(text, name):
        before = text[max(previous_end, start - 24) : start]
        word = before[len(before.rstrip().rpartition(" ")[0]) :].rpartition("\n")[2].lstrip()
        hints.append(f"{word}{text[start : start + min(4, (end - start) // 4)]}…")
        previous_end = end
    return hints
