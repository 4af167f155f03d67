"""What agents need from the user, as the tray shows it."""

from contextlib import suppress
from typing import Any

from memhub.core.call import PERSON
from memhub.core.errors import HubError
from memhub.core.text import Translate
from memhub.desktop.caller import TRAY
from memhub.hub import Hub
from memhub.store.labels import shorten

_SHOWN = 5
# Windows allows 63 characters in a title and 255 in the text.
_TITLE_LENGTH, _TEXT_LENGTH = 60, 120


def waiting_for_user(hub: Hub) -> list[dict[str, Any]]:
    """The latest unread messages to the user. One that merely informs can wait on Home."""
    messages = hub.call("message.list", {"unread": True, "to": PERSON, "limit": 100}, TRAY)["messages"]
    return [message for message in messages if message["severity"] != "info"][:_SHOWN]


def popups(hub: Hub, _: Translate) -> list[tuple[str, str]]:
    """The title and text of each notification that is due. Each is returned once, and a burst as one."""
    due = []
    with suppress(HubError):  # The menu reports a failing store.
        due = hub.call("notification.pop", {}, TRAY)["messages"]
    if len(due) > 3:
        return [("MemHub", _("{count} notifications are waiting on Home.").format(count=len(due)))]
    return [(shorten(f"MemHub: {each['author']}", _TITLE_LENGTH), shorten(each["text"], _TEXT_LENGTH)) for each in due]
