"""Telling the encoding of a file that a person saved, or of what they piped in."""

from collections.abc import Sequence

# UTF-16 and UTF-32 count here only with their byte-order mark, so these three cannot be mistaken for one another.
UNICODE = ("utf_8", "utf_16", "utf_32")
# What spreadsheets and editors save besides. With more to choose from, short files are misread more often.
SAVED_FILES = (*UNICODE, "utf_16_le", "utf_16_be", "gb18030", "cp950", "cp932", "euc_jp", "cp949", "cp1252")
_MOST_CHAOS, _CLEAR_LEAD = 0.2, 0.05


def encoding_of(data: bytes, among: Sequence[str]) -> str | None:
    """The name of Python's codec. None if none of them fits, or if two fit about as well."""
    from charset_normalizer import from_bytes

    # Only a reading that is half control characters is dropped: short or symbol-laden UTF-8 often looks odd.
    found = list(from_bytes(data, cp_isolation=list(among), threshold=3, preemptive_behaviour=False))
    for match in found:
        if match.encoding in UNICODE:
            return match.encoding
    is_clear = (
        found
        and found[0].chaos <= _MOST_CHAOS
        and all(
            other.chaos - found[0].chaos >= _CLEAR_LEAD or found[0].coherence - other.coherence > 0.02
            for other in found[1:]
        )
    )
    return found[0].encoding if is_clear else None
