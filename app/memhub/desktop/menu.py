"""What the tray shows, as plain data."""

from contextlib import suppress
from typing import Any, Literal, NamedTuple

from memhub.clients.catalog import CLIENTS
from memhub.core.call import PERSON, TRAY
from memhub.core.errors import HubError
from memhub.core.text import N_, Translate
from memhub.desktop import approvals
from memhub.desktop.icon import State
from memhub.hub import Hub
from memhub.resident.jobs import JOBS
from memhub.resident.service import Resident
from memhub.store.labels import shorten
from memhub.web.pages.navigation import record_url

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
    limited = [] if due else _limits(hub, _)
    if limited:
        return limited
    if len(due) > 3:
        return [("MemHub", _("{count} notifications are waiting on Home.").format(count=len(due)))]
    return [(shorten(f"MemHub: {each['author']}", _TITLE_LENGTH), shorten(each["text"], _TEXT_LENGTH)) for each in due]


def _limits(hub: Hub, _: Translate) -> list[tuple[str, str]]:
    with suppress(HubError):
        if hub.call("settings.get", {"name": "notifications.tray"}, TRAY)["value"] != "off":
            advice = _("Continue in another tool from MemHub's menu: {title}")
            return [
                (_limit_title(each, _), shorten(advice.format(title=each["title"]), _TEXT_LENGTH))
                for each in hub.call("history.limited", {"once": True}, TRAY)["conversations"]
            ]
    return []


def _limit_title(conversation: dict[str, Any], _: Translate) -> str:
    return _("{name} hit its usage limit").format(name=CLIENTS[conversation["client"]].name)


_STATES = {
    "not_connected": N_("Not connected"),
    "restart_needed": N_("Restart needed"),
    "needs_approval": N_("Needs your approval"),
    "working": N_("Working"),
    "needs_repair": N_("Needs repair"),
    "unreadable": N_("Cannot be read"),
    "manual": N_("Set up by hand"),
}
_BROKEN = ("needs_repair", "unreadable")
_CONNECTABLE = ("not_connected", "needs_repair")
_EVENTS_READ = 40
_EVENTS_SHOWN = 5
_LABEL_LENGTH = 56


class Action(NamedTuple):
    verb: Literal[
        "open", "connect", "continue", "sync", "back_up", "approve", "reject", "call", "check_updates", "logs", "quit"
    ]
    # A page's path, an operation's name, or an id. To connect with none is to connect all.
    target: str | None = None
    # The tool that continues.
    tool: str | None = None


class Entry(NamedTuple):
    label: str
    action: Action | None = None
    children: tuple["Entry", ...] = ()
    is_default: bool = False
    # None unless it is a switch.
    is_checked: bool | None = None


class View(NamedTuple):
    title: str
    state: State
    is_paused: bool
    menu: tuple[Entry, ...]


SEPARATOR = Entry("")


def build_view(resident: Resident, _: Translate) -> View:
    """Open, the logs and Quit are there even when the store has failed."""
    problem = failure = None
    is_paused = False
    try:
        known = resident.hub.call("client.list", {}, TRAY)["clients"]
        names = {tool["id"]: tool["name"] for tool in known} | {PERSON: _("You")}
        tools = [tool for tool in known if tool["installed"]]
        events = resident.hub.call("activity.list", {"limit": _EVENTS_READ}, TRAY)["activity"]
        middle = (Entry(_("Connect"), children=_connections(tools, _)), SEPARATOR, *_recent(events, names, _))
        remotes = resident.hub.call("sync.status", {}, TRAY)["remotes"]
        is_paused = resident.hub.call("settings.get", {"name": "paused"}, TRAY)["value"]
        middle = (*middle, SEPARATOR, *_safekeeping(bool(remotes), _), SEPARATOR, *_upkeep(resident.hub, is_paused, _))
        if any(remote["state"] == "blocked" for remote in remotes):
            problem = _("Sync is blocked")
        continuing, limit = _continuing(resident.hub, known, _)
        middle, problem = (*continuing, *middle), limit or problem
        if waiting := waiting_for_user(resident.hub):
            problem = _("An agent needs you")
            middle = (SEPARATOR, *(_need(message, names) for message in waiting), SEPARATOR, *middle)
        if asked := approvals.questions(resident.hub, _):
            problem = _("Something waits for your approval")
            middle = (SEPARATOR, *(_question(question, _) for question in asked), SEPARATOR, *middle)
        if any(tool["state"] in _BROKEN for tool in tools):
            problem = _("A connection needs repair")
    except HubError as error:
        failure = _("The store cannot be read")
        middle = (SEPARATOR, Entry(shorten(error.message(_), _LABEL_LENGTH), _open("/")))
    states = resident.scheduler.states()
    if not failure and any(states[job.operation].error for job in JOBS if job.operation in states):
        failure = _("A background job failed")
    menu = (
        Entry(_("Open MemHub"), _open("/"), is_default=True),
        Entry(_("Remember…"), _open("/memories?new=1")),
        *middle,
        SEPARATOR,
        Entry(_("Open the log folder"), Action("logs")),
        Entry(_("Quit MemHub"), Action("quit")),
    )
    words = [each for each in (is_paused and _("Paused"), failure, problem) if each] or [_("Nothing needs you")]
    state: State = "error" if failure else "needs_you" if problem else "idle"
    return View(f"MemHub: {' · '.join(words)}", state, is_paused, menu)


def tools_page(client: str | None = None) -> str:
    return f"/tools?client={client}" if client else "/tools"


def _connections(tools: list[dict[str, Any]], _: Translate) -> tuple[Entry, ...]:
    """Choosing a tool connects or repairs it. With neither to do, it shows the tool."""
    waiting = {tool["id"] for tool in tools if tool["state"] in _CONNECTABLE}
    found = [
        Entry(
            f"{tool['name']} — {_(_STATES.get(tool['state'], tool['state']))}",
            Action("connect", tool["id"]) if tool["id"] in waiting else _open(tools_page(tool["id"])),
        )
        for tool in tools
    ]
    return (
        *(found or [Entry(_("No AI tools found"))]),
        SEPARATOR,
        Entry(_("Connect all"), Action("connect") if waiting else None),
        Entry(_("All tools…"), _open(tools_page())),
    )


def _continuing(hub: Hub, tools: list[dict[str, Any]], _: Translate) -> tuple[list[Entry], str | None]:
    """The conversations that hit a limit, or else the latest; and the words for a limit."""
    try:
        limited = hub.call("history.limited", {}, TRAY)["conversations"]
        listed = limited or hub.call("history.list", {"limit": 1}, TRAY)["conversations"]
    except HubError:  # It is off, or its own screen says what is wrong.
        return [], None
    entries = []
    for each in listed:
        others = (tool for tool in tools if tool["connected"] and tool["id"] != each["client"])
        choices = (
            Entry(shorten(f"{each['project']}: {each['title']}", _LABEL_LENGTH)),
            SEPARATOR,
            *(Entry(tool["name"], Action("continue", each["id"], tool["id"])) for tool in others),
            Entry(_("Show the brief…"), _open(f"/history?id={each['id']}&continue=next")),
        )
        entries.append(Entry(f"● {_limit_title(each, _)}" if limited else _("Continue in…"), children=choices))
    return entries, _limit_title(limited[0], _) if limited else None


def _safekeeping(has_remote: bool, _: Translate) -> tuple[Entry, ...]:
    sync = Entry(_("Sync now"), Action("sync")) if has_remote else Entry(_("Set up sync…"), _open("/settings/sync"))
    return sync, Entry(_("Back up now"), Action("back_up"))


def _upkeep(hub: Hub, is_paused: bool, _: Translate) -> list[Entry]:
    pause = Action("call", "hub.resume" if is_paused else "hub.pause")
    entries = [Entry(_("Pause hooks and automation"), pause, is_checked=is_paused)]
    with suppress(HubError):  # An entry that cannot be read is no fault of the store's. Settings says why.
        starts = hub.call("autostart.show", {}, TRAY)["enabled"]
        switch = Action("call", "autostart.disable" if starts else "autostart.enable")
        entries.append(Entry(_("Start at login"), switch, is_checked=starts))
    return [*entries, Entry(_("Check for updates…"), Action("check_updates"))]


def _recent(events: list[dict[str, Any]], names: dict[str, str], _: Translate) -> list[Entry]:
    """The records last changed, once each. No ages: a label that changes would close an open menu."""
    entries: dict[str, Entry] = {}
    for event in events:
        page = record_url(event["record_type"], event["record_id"])
        if page and event["label"] and event["record_type"] != "project":
            who = names.get(event["actor"], event["actor"])
            label = f"{who} {_(event['action'])}: {event['label']}"
            entries.setdefault(page, Entry(shorten(label, _LABEL_LENGTH), _open(page)))
    return list(entries.values())[:_EVENTS_SHOWN] or [Entry(_("Nothing saved yet"))]


def _need(message: dict[str, Any], names: dict[str, str]) -> Entry:
    label = f"● {names.get(message['author'], message['author'])}: {message['text']}"
    return Entry(shorten(label, _LABEL_LENGTH), _open(f"/messages?id={message['id']}"))


def _question(question: approvals.Question, _: Translate) -> Entry:
    answers = (
        Entry(question.subject),
        SEPARATOR,
        Entry(_("Approve"), Action("approve", question.id) if question.is_whole else None),
        Entry(_("Reject"), Action("reject", question.id)),
        Entry(_("Show in the window…"), _open(approvals.PAGE)),
    )
    return Entry(shorten(f"{question.title} {question.subject}", _LABEL_LENGTH), children=answers)


def _open(path: str) -> Action:
    return Action("open", path)
