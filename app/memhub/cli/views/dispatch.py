"""The queue in the terminal."""

from collections.abc import Iterator

from memhub.agent_text import as_quoted, cut, time_left
from memhub.cli.output import table
from memhub.cli.views import Result


def show_list(result: Result) -> Iterator[str]:
    jobs = result["jobs"]
    rows = [(j["id"] or "", _state(j), j["tool"], j["model"], j["project"], j["title"]) for j in jobs]
    yield from table(("JOB", "STATE", "TOOL", "MODEL", "PROJECT", "TITLE"), rows) if rows else ["Nothing to run."]
    for job in jobs:
        if job["detail"] and job["state"] in ("failed", "retrying"):
            yield "\n" + as_quoted(f"{job['title']}:\n{cut(job['detail'], 1500)}")
    if any(job["state"] == "approval_required" for job in jobs):
        yield "\nSome wait for your approval. See 'memhub approval list'."


show_run = show_list


def show_preview(result: Result) -> Iterator[str]:
    yield from show_list(result)
    for held in result["held"]:
        yield f"Not now: [{held['task_id']}] {held['title']} (for {held['assignee']}). {held['message']}"
    if not result["enabled"]:
        yield "\nDispatch is off. Turn it on with: memhub settings set dispatch.enabled true"
    elif result["paused"]:
        yield "\nMemHub is paused, so none of these starts. Carry on with: memhub resume"
    elif result["kept_by"]:
        yield f"\nThe {result['kept_by']} runs these by itself."
    elif result["jobs"]:
        yield "\nThis is a preview. Run them with: memhub dispatch --run"


def show_start(job: Result) -> list[str]:
    return [f"{job['title']}: {_state(job)} ({job['tool']})"]


show_progress = show_start


def show_cancel(job: Result) -> list[str]:
    return [f"{job['title']}: {'cancelled' if job['state'] == 'cancelled' else 'being stopped'}."]


def _state(job: Result) -> str:
    if job["state"] == "retrying":
        return f"waits {time_left(job['not_before'])}"
    extra = job["cause"] if job["state"] == "failed" else job["percent"] and f"{job['percent']}%"
    return str(job["state"] + (f" ({extra})" if extra else ""))
