"""The findings of `doctor` and `verify`."""

from typing import Literal, Self

from msgspec import Struct

Verdict = Literal["ok", "warning", "failed"]


class Check(Struct):
    name: str
    verdict: Verdict
    # What was found, and what to do unless all is well.
    detail: str


class Report(Struct):
    """Warnings leave it `ok`."""

    ok: bool
    checks: list[Check]

    @classmethod
    def of(cls, checks: list[Check]) -> Self:
        return cls(all(check.verdict != "failed" for check in checks), checks)
