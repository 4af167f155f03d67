"""Addresses of tasks and messages, as people read and choose them."""

from flask import g

from memhub.web.context import call
from memhub.web.language import gettext
from memhub.web.pages.helpers import display_name


def recipient_name(address: str) -> str:
    kind, _, rest = address.partition(":")
    if kind == "session" and rest:
        name, _, session = rest.partition(":")
        return gettext("{name}, conversation {id}", name=display_name(name), id=session[-4:])
    if kind == "role" and rest:
        return gettext("Role: {name}", name=rest)
    if kind == "team" and rest:
        return gettext("Team: {name}", name=rest)
    return gettext("Everyone") if address == "all" else display_name(address)


def recipient_options(
    current: str | None = None, *, conversations: bool = False, groups: bool = True
) -> list[tuple[str, str]]:
    """For `forms.select`. `current` is among them even if it is no longer on offer."""
    if "recipients" not in g:
        g.recipients = call("agent.recipients")["addresses"]
    running = [each["address"] for each in call("agent.conversations")["conversations"]] if conversations else []
    addresses = dict.fromkeys(filter(None, (current, *g.recipients, *running)))
    return [(address, recipient_name(address)) for address in addresses if groups or ":" not in address]
