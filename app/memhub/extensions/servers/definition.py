"""One MCP server, apart from any tool's way of writing it."""

import re
from dataclasses import dataclass, field
from typing import Any

from memhub.clients.dialect import Transport
from memhub.configs.diff import secret_values
from memhub.core.redaction import MASK, mask_secrets

_REFERENCE = re.compile(r"(?:[\w-]+: ?)?(?:Bearer |Basic |token )?\$\{\w+\}", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Definition:
    """It holds secrets, so it lives only in memory. A reference to a variable is spelled `${NAME}`."""

    transport: Transport
    words: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    cwd: str = ""
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    # Whether its tool fills in any of its values from the environment.
    uses_variables: bool = False
    # A feature of its tool that it cannot work without, and that other tools lack.
    depends_on: str = ""
    # The names of its other settings, such as timeouts and approvals, which belong to its tool.
    extras: tuple[str, ...] = ()

    def differences(self, other: "Definition") -> list[str]:
        """The names of what differs. Many tools detect HTTP or SSE themselves, so that is not among them."""
        pairs = {
            "command": (self.words[:1], other.words[:1]),
            "args": (self.words[1:], other.words[1:]),
            "cwd": (self.cwd, other.cwd),
            "url": (self.url, other.url),
        }
        names = [name for name, (mine, theirs) in pairs.items() if mine != theirs]
        for group, mine, theirs in (("env", self.env, other.env), ("headers", self.headers, other.headers)):
            names += [f"{group}.{key}" for key in sorted(mine | theirs) if mine.get(key) != theirs.get(key)]
        return names

    @property
    def texts(self) -> list[str]:
        return [*self.words, *self.env.values(), self.cwd, self.url, *self.headers.values()]

    @property
    def names(self) -> list[str]:
        return [*self.env, *self.headers, *self.extras]

    @property
    def has_credential(self) -> bool:
        """Whether anything that would be masked is written out, and not left to a variable."""
        parts = {"args": self.words, "url": self.url, "env": self.env, "headers": self.headers}
        is_written_out = any(value and not _REFERENCE.fullmatch(value) for value in secret_values(parts))
        return is_written_out or any(mask_secrets(text)[1] for text in self.texts)

    @property
    def may_have_credential(self) -> bool:
        """A password made of plain words looks like any other argument."""
        return len(self.words) > 1 or self.has_credential

    @property
    def summary(self) -> str:
        """What it runs or where it is, fit to show."""
        shown = masked({"args": self.words, "url": self.url, "env": self.env, "headers": self.headers})
        return one_line(shown["url"] or " ".join(shown["args"]))


def one_line(text: str) -> str:
    """With line breaks and invisible characters spelled out, so that no part of a command hides behind them."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def masked(entry: Any) -> Any:
    """A copy of an entry of any shape, with the mask in place of whatever may be a credential."""
    secrets = sorted(set(secret_values(entry)) - {""}, key=len, reverse=True)

    def hide(value: Any) -> Any:
        if isinstance(value, dict):
            return {str(name): hide(member) for name, member in value.items()}
        if isinstance(value, list):
            return [hide(item) for item in value]
        if value is None or isinstance(value, bool) or (isinstance(value, int | float) and str(value) not in secrets):
            return value
        text = str(value)
        for secret in secrets:
            # A short value, such as DEBUG's 1, is no reason to mask part of a word.
            edges = (r"(?<![\w.-])", r"(?![\w.-])") if len(secret) < 8 else ("", "")
            text = re.sub(re.escape(secret).join(edges), MASK, text)
        return mask_secrets(text)[0]

    return hide(entry)
