"""The errors a caller can see. Each names the cause and the way out."""

import errno
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from memhub.core.text import Text, Translate, plain


class HubError(Exception):
    """A failure with a stable code.

    The message is a template filled from `details`, so that it can be translated and users' text is never
    read as a format string.
    """

    code: ClassVar[str] = "error"
    retryable: ClassVar[bool] = False

    def __init__(self, template: str, /, **details: Any) -> None:
        self.template = template
        self.details = details
        self.text = Text(template, **details)
        super().__init__(self.text)

    def message(self, translate: Translate = str) -> str:
        return self.text.worded(translate)

    def describe(self, translate: Translate = str) -> dict[str, Any]:
        return {
            "code": self.code,
            "message": self.message(translate),
            "retryable": self.retryable,
            "details": {name: plain(value) for name, value in self.details.items()},
        }


class InvalidInput(HubError):
    """The request itself is wrong."""

    code = "invalid_input"


class NotFound(HubError):
    """The request names something that does not exist."""

    code = "not_found"


class Conflict(HubError):
    """The request was based on a state that has since changed."""

    code = "conflict"


class Refused(HubError):
    """The caller may not do this."""

    code = "refused"
    # What to record about the refusal, once any transaction that it aborts has ended.
    aftermath: Callable[[], None] | None = None


class Unavailable(HubError):
    """The disk, the store or another resource failed; the same request may work later."""

    code = "unavailable"
    retryable = True


class CannotWrite(Unavailable):
    """The store takes no write just now. A read that writes on the side carries on without."""


def nearest(name: str, choices: Iterable[str], limit: int = 3) -> list[str]:
    """The choices that `name` was most likely meant to be."""
    from difflib import get_close_matches

    by_folded, typed = {choice.casefold(): choice for choice in choices}, name[:200].casefold()
    # Swapped letters and unfinished words are the commonest slips, and difflib rates both poorly.
    likely = [
        choice
        for choice in by_folded
        if sorted(choice) == sorted(typed) or (len(typed) >= 3 and choice.startswith(typed))
    ]
    found = dict.fromkeys(sorted(likely, key=len) + get_close_matches(typed, by_folded, limit))
    return [by_folded[match] for match in list(found)[:limit]]


def unknown(what: str, name: str, choices: Iterable[str]) -> NotFound:
    """The error for a name that is not among `choices`, suggesting the closest."""
    known = sorted(choices)
    name = name[:80]
    if close := nearest(name, known):
        return NotFound("There is no {what} '{name}'. Did you mean: {nearest}?", what=what, name=name, nearest=close)
    if known:
        shown = known[:30] + (["…"] if len(known) > 30 else [])
        return NotFound("There is no {what} '{name}'. Choose from: {nearest}.", what=what, name=name, nearest=shown)
    return NotFound("There is no {what} '{name}'.", what=what, name=name)


def as_hub_error(error: HubError | OSError) -> HubError:
    if isinstance(error, HubError):
        return error
    path = error.filename or "a file"
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return disk_full()
    if error.errno == errno.EROFS:
        return read_only(path)
    if error.errno in (errno.EACCES, errno.EPERM):
        return Unavailable("Access to {path} was denied. Check its permissions and try again.", path=path)
    return Unavailable(
        "Could not use {path}: {cause}. Fix that and try again.", path=path, cause=error.strerror or error
    )


def disk_full() -> HubError:
    return Unavailable("The disk is full, so nothing was saved. Free some space and try again.")


def read_only(path: object) -> HubError:
    return CannotWrite(
        "{path} is read-only, so nothing was saved. Check its permissions and its disk, and try again.", path=path
    )


def unexpected(error: BaseException, log_path: object) -> HubError:
    """What a caller is told of a bug of ours."""
    return HubError(
        "MemHub met an unexpected fault ({cause}). Try again; the details are in {path}.",
        cause=type(error).__name__,
        path=log_path,
    )
