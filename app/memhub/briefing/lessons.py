"""The memory that holds a lesson about an error."""

import re

from memhub.core.terms import document_terms, query_terms
from memhub.memory.filters import Filter
from memhub.memory.models import KEYWORDS, VOLUNTEERED, Memory
from memhub.search.keywords import KeywordQuery
from memhub.search.ranking import rank_by_keywords

_LEAST_COVERAGE, _LEAST_TERMS = 0.6, 3
# Such as EADDRINUSE, ERR_REQUIRE_ESM, TS2345 and E0502.
_CODE = re.compile(r"\b(?:E(?!RROR|XCEPTION)[A-Z_]{5,}|[A-Z]{1,4}-?\d{4,5})\b")
_WHERE = re.compile(r"\S*[/\\]\S*|\b\d+\b")


def about_error(error: str, allowed: Filter) -> list[Memory]:
    """At most one, which has the error's code or most of its words. An error is matched by its letters alone."""
    line = _WHERE.sub(" ", error.rpartition("\n")[2])
    codes = set(query_terms(" ".join(code.replace("_", "").replace("-", "") for code in _CODE.findall(error))))
    query = KeywordQuery(KEYWORDS, f"{line} {' '.join(codes)}", KEYWORDS.partitions(allowed.partition_names))
    for hit in rank_by_keywords(query, allowed.accept)[:5]:
        for memory in Memory.where(f"seq = ? AND {VOLUNTEERED}", hit.seq):
            has_words = hit.keywords.coverage >= _LEAST_COVERAGE and len(hit.keywords.terms) >= _LEAST_TERMS
            if has_words or not codes.isdisjoint(document_terms(memory.searchable_text)):
                return [memory]
    return []
