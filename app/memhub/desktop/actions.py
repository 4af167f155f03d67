"""What the tray's entries do to the hub. Each returns what to tell the user, if anything."""

from memhub.core.call import TRAY
from memhub.core.errors import HubError
from memhub.core.text import Translate
from memhub.desktop import approvals
from memhub.desktop.menu import Action
from memhub.hub import Hub


def perform(hub: Hub, action: Action, _: Translate) -> str:
    try:
        match action.verb:
            case "approve" | "reject":
                return approvals.answer(hub, action.verb, action.target or "", _)
            case "continue":
                return _hand_over(hub, action, _)
            case "sync":
                return _sync(hub, _)
            case "back_up":
                hub.call("backup.now", {}, TRAY, translate=_)
                return _("Backed up and verified")
            case _:
                return "\n".join(hub.call(action.target or "", {}, TRAY, translate=_).get("notices", ()))
    except HubError as error:
        return error.message(_)


def _hand_over(hub: Hub, action: Action, _: Translate) -> str:
    project = hub.call("history.show", {"id": action.target, "limit": 1}, TRAY, translate=_)["destination"]
    hub.call("handoff.add", {"to": action.tool, "conversation": action.target, "project": project}, TRAY, translate=_)
    return _("It waits for that tool. Open it in this project, and say “continue”.")


def _sync(hub: Hub, _: Translate) -> str:
    result = hub.call("sync.now", {}, TRAY, translate=_)
    counts = {name: sum(remote[name] for remote in result["remotes"]) for name in ("received", "sent")}
    failures = "\n".join(failure["message"] for failure in result["failures"])
    return failures or _("Synced: {received} received, {sent} sent.").format(**counts)
