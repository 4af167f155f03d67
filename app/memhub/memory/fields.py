"""The arguments that memory operations share, and their tidying."""

import unicodedata
from collections.abc import Iterable
from typing import Annotated, Any

from msgspec import Meta

from memhub.core.errors import InvalidInput
from memhub.core.limits import MAX_TEXT_BYTES
from memhub.memory.models import KINDS

MAX_TAGS = 32
MAX_LABEL_LENGTH = 64

MemoryId = Annotated[str, "The memory's id, or the start of it."]
KeepOriginal = Annotated[bool, "Keep the text and reason as typed, though they look like a secret. For a person only."]
MOST_AT_ONCE = 1000
MemoryIds = Annotated[
    list[str], Meta(min_length=1, max_length=MOST_AT_ONCE), "The memories' ids, or the starts of them."
]
Reason = Annotated[str | None, "Why it is so."]
Kind = Annotated[str | None, f"What it is: {', '.join(KINDS)}, or a word of your own."]
Tags = Annotated[list[str] | None, "Labels to find it by."]
EntityName = Annotated[str | None, "The thing it is about, such as shop/cart.py."]
Files = Annotated[list[str] | None, "Files that it describes. If one is deleted or rewritten, it is marked as stale."]
Expires = Annotated[str | None, "When it stops being true: a date, a span such as 30d, or 'never'."]


def tidy_text(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").removeprefix("\ufeff").strip()


def check_content(text: str, reason: str) -> None:
    if not text.strip("\u200b\u200c\u200d\u2060\ufeff \n\t"):
        raise InvalidInput("The text is empty. Say what should be remembered.")
    if len(text.encode()) + len(reason.encode()) > MAX_TEXT_BYTES:
        raise InvalidInput("The text and reason together pass the limit of 64 KB. Split it into several memories.")


def tidy_label(label: str) -> str:
    label = " ".join(tidy_text(label).split()).lower()
    if len(label) > MAX_LABEL_LENGTH:
        raise InvalidInput(
            "'{label}…' is too long for a tag or kind. Keep it within {limit} characters.",
            label=label[:20],
            limit=MAX_LABEL_LENGTH,
        )
    return label


def tidy_tags(tags: Iterable[str]) -> list[str]:
    tidied = list(dict.fromkeys(filter(None, (tidy_label(tag.strip().removeprefix("#")) for tag in tags))))
    if len(tidied) > MAX_TAGS:
        raise InvalidInput("A memory takes at most {limit} tags. Drop some.", limit=MAX_TAGS)
    return tidied


Private = Annotated[bool | None, "Keep it from your team, if the project is shared. Default: only a preference is."]


def editable(content: dict[str, Any]) -> dict[str, Any]:
    """The part of a revision that going back to it brings back."""
    names = ("text", "reason", "kind", "tags", "entity", "anchors", "expires_at", "tier", "project_id")
    return {name: content[name] for name in names} | {"applies_to": content.get("applies_to", [])}
