"""The errors a caller can see. Each names the cause and the way out."""

import errno
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

Translate = Callable[[str], str]
# The fields of a message that hold words of ours, not the user's, and so are translated with it.
OUR_WORDS = frozenset({"what", "state", "status", "cause", "because", "expected", "advice", "feature", "decision"})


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
        super().__init__(self.message())

    def message(self, translate: Translate = str) -> str:
        return worded(self.template, self.details, translate)

    def describe(self, translate: Translate = str) -> dict[str, Any]:
        return {
            "code": self.code,
            "message": self.message(translate),
            "retryable": self.retryable,
            "details": plain_details(self.details),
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


def worded(template: str, values: dict[str, Any], translate: Translate) -> str:
    """A message in the reader's language."""
    ours = {name: translate(values[name]) for name in OUR_WORDS & values.keys() if isinstance(values[name], str)}
    return fill(translate(template), values | ours)


def fill(template: str, values: dict[str, Any]) -> str:
    """Fill a message template; lists read as comma-separated words."""
    shown = {k: ", ".join(map(str, v)) if isinstance(v, list | tuple) else v for k, v in values.items()}
    return _printable(template.format(**shown))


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
        shown = known[:30] + ["…"] * (len(known) > 30)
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


def plain_details(details: dict[str, Any]) -> dict[str, Any]:
    """A message's values as JSON can hold them."""
    return {name: _plain(value) for name, value in details.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, int | float) else _printable(str(value))


def _printable(text: str) -> str:
    """A message may quote bad input, and must itself be valid Unicode."""
    return text.encode(errors="replace").decode()
