"""The states of automated work, as people read them, each with the tone of its badge."""

from memhub.core.text import N_
from memhub.web.language import gettext, word

_STATES = {
    "open": (N_("Not started"), ""),
    "planned": (N_("Planned"), "accent"),
    "in_progress": (N_("In progress"), "accent"),
    "review": (N_("In review"), "accent"),
    "waiting": (N_("Needs you"), "warn"),
    "blocked": (N_("Blocked"), "bad"),
    "done": (N_("Done"), "good"),
    "cancelled": (N_("Cancelled"), ""),
    "due": (N_("Due"), ""),
    "queued": (N_("Queued"), ""),
    "approval_required": (N_("Needs your approval"), "warn"),
    "retrying": (N_("Will be retried"), "warn"),
    "starting": (N_("Starting"), "accent"),
    "running": (N_("Running"), "accent"),
    "checking": (N_("Being checked"), "accent"),
    "completed": (N_("Done"), "good"),
    "failed": (N_("Failed"), "bad"),
    "passed": (N_("Passed"), "good"),
    "timed_out": (N_("Timed out"), "bad"),
    "verified_success": (N_("Verified"), "good"),
    "unverified": (N_("Unverified"), ""),
    "partial_success": (N_("Partly done"), "warn"),
    "user_corrected": (N_("Corrected"), "warn"),
    "regression": (N_("Regression"), "bad"),
    "abandoned": (N_("Abandoned"), ""),
    "requested": (N_("Waiting"), "warn"),
    "approved": (N_("Approved"), "good"),
    "rejected": (N_("Rejected"), "bad"),
    "needs_changes": (N_("Sent back"), "warn"),
    "waived": (N_("Waived"), ""),
    "withdrawn": (N_("Withdrawn"), ""),
    "expired": (N_("Expired"), ""),
    "allow": (N_("Allow"), "good"),
    "ask": (N_("Ask"), "warn"),
    "deny": (N_("Deny"), "bad"),
}
_NAMES = {
    "missing": N_("Not installed"),
    "launch": N_("Could not start"),
    "logged_out": N_("Signed out"),
    "denied": N_("Permission denied"),
    "error": N_("Tool error"),
    "empty": N_("No answer"),
    "timeout": N_("Timed out"),
    "silent": N_("Fell silent"),
    "too_much_output": N_("Too much output"),
    "no_changes": N_("Changed nothing"),
    "changed_files": N_("Changed files while reading"),
    "no_verdict": N_("No verdict"),
    "checks_failed": N_("Checks failed"),
    "policy": N_("Not allowed"),
    "reported": N_("Reported as not done"),
    "workspace": N_("Folder problem"),
    "interrupted": N_("Interrupted"),
    "cancelled": N_("Cancelled"),
    "planner": N_("Planner"),
    "executor": N_("Builder"),
    "reviewer": N_("Reviewer"),
    "observer": N_("Observer"),
    "minimalImplementation": N_("Size of the change"),
    "dependencyBudget": N_("New dependencies"),
    "actions": N_("Allowed actions"),
    "no_runner": N_("MemHub cannot run this tool"),
    "foreign": N_("Came by sync or import"),
    "waiting": N_("Waits for other tasks"),
    "read-memory": N_("Read memories"),
    "write-memory": N_("Save and change memories"),
    "send-message": N_("Send messages"),
    "claim-task": N_("Take tasks"),
    "dispatch": N_("Be run, or start runs"),
    "modify-files": N_("Edit files"),
    "run-tests": N_("Run tests"),
    "archive": N_("Archive"),
    "install-dependencies": N_("Add dependencies"),
    "push": N_("Push"),
    "push-main": N_("Push to main"),
    "delete": N_("Delete"),
    "purge": N_("Purge"),
    "notification.deliver": N_("Notifications"),
    "task.tidy": N_("Tidying tasks"),
    "trash.tidy": N_("Tidying the trash"),
    "dispatch.advance": N_("Dispatch"),
    "autostart.repair": N_("Start at login"),
    "run.sweep": N_("Tidying runs"),
    "briefing.refresh": N_("Briefing"),
    "backup.scheduled": N_("Backups"),
    "sync.now": N_("Sync"),
    "data.keep_up": N_("Following imported files"),
    "inbox.ingest": N_("Reading the inbox"),
    "model.index": N_("Search by meaning"),
    "history.keep_up": N_("History"),
    "history.encode": N_("History"),
}


def work_state(name: str) -> tuple[str, str]:
    text, tone = _STATES.get(name, (name, ""))
    return word(text), tone


def work_word(name: str) -> str:
    """A cause, a role, a measure or an action."""
    return word(_NAMES[name]) if name in _NAMES else name


def duration(seconds: float) -> str:
    if seconds < 90:
        return gettext("{count} s", count=round(seconds, 1 if seconds < 10 else None))
    return gettext("{count} min", count=round(seconds / 60))
