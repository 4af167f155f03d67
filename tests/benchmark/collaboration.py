"""Each screen and the briefing with 10,000 tasks and 100,000 messages, against a tenth of that."""

import itertools
from functools import partial
from http.cookiejar import CookieJar
from urllib.request import HTTPCookieProcessor, build_opener

from memhub.collab import unread
from memhub.collab.models import STATUSES, Handoff, Message, Task
from memhub.core import clock
from memhub.core.call import Call, Caller
from memhub.core.paths import Home
from memhub.hub import Hub
from memhub.store.database import writing
from tests.benchmark.bench import medians, running_app
from tests.benchmark.stores import cached
from tests.support.users import User

ROUNDS = 21
SIZES = (10_000, 1_000)
TOOLS = ("claude-code", "codex", "gemini")
SCREENS = (
    "/",
    "/tasks",
    "/tasks?id={task}",
    "/tasks?project={project}",
    "/tasks/handoffs",
    "/tasks/files",
    "/tasks/state",
    "/messages",
    "/messages?project={project}",
    "/team",
    "/team/roles",
)


def run(bench):
    homes = [cached(bench, f"collaboration-{size}", partial(_build, size)) for size in SIZES]
    with running_app(homes[0]) as large, running_app(homes[1]) as small:
        browsers = [_browser(app, home) for app, home in zip((large, small), homes, strict=True)]
        for path in SCREENS:
            times = medians(ROUNDS, *(partial(show, path) for show in browsers))
            bench.compare(f"The screen {path}, at ten times the work", *times, at_most=2)
    # Codex has read all its messages, and Gemini none.
    for name in ("codex", "gemini"):
        for operation, arguments in (("briefing.start", {}), ("briefing.prompt", {"text": "Carry on"})):
            times = medians(ROUNDS, *(partial(_brief, home, name, operation, arguments) for home in homes))
            bench.compare(f"{operation} for {name}, at ten times the work", *times, at_most=2)


def _browser(app, home):
    hub = Hub(Home(home))
    (task,) = User(hub)("task.list", project="shop", limit=1)["tasks"]
    hub.close()
    opener = build_opener(HTTPCookieProcessor(CookieJar()))
    opener.open(app.url).close()

    def show(path, _):
        path = path.format(task=task["id"], project=task["project_id"])
        everywhere = "" if "project=" in path else f"{'&' if '?' in path else '?'}project=all"
        with opener.open(app.url.partition("/?")[0] + path + everywhere) as page:
            assert b"</main>" in page.read()

    return show


def _brief(home, name, operation, arguments, number):
    """As a hook does it: with a new connection and a new conversation."""
    hub = Hub(Home(home))
    told = User(hub).as_agent(name, f"{operation}-{number}")(operation, project="shop", **arguments)
    hub.close()
    assert "Task number" in told["text"]


def _build(size, folder):
    hub = Hub(Home(folder))
    user = User(hub)
    projects = [user("project.add", name=name)["id"] for name in ("shop", "blog", "api", "docs")]
    role = user("role.edit", name="product", members=["codex", "gemini"])["id"]
    recipients = (*TOOLS, "user", f"role:{role}")
    call = Call(hub.home, Caller("claude-code"), hub.run_nested)
    with writing():
        for number in range(size):
            task = Task(title=f"Task number {number}", author="user", project_id=projects[number % 4])
            task.status, task.priority = STATUSES[number % 7], number // 28 % 4
            task.assignee, task.assigned_at = recipients[number % 5], clock.now()
            task.finished_at = clock.now() if task.status in ("done", "cancelled") else None
            task.commit(call, "added")
            if number % 4 == 0:
                handoff = Handoff(title=task.title, task_id=task.id, project_id=task.project_id, status="closed")
                handoff.author = handoff.source = handoff.recipient = "codex"
                handoff.commit(call, "handed over")
        authors, read = itertools.cycle(("claude-code", "qwen", "user")), []
        for number in range(size * 10):
            message = Message(text=f"Message number {number} " * 5, author=next(authors))
            message.project_id, message.recipient = projects[number // 4 % 4], recipients[number % 5]
            if number % 4 == 0:
                thread_id = message.id
            message.thread_id = thread_id
            message.commit(call, "sent")
            if message.recipient in ("codex", f"role:{role}"):
                read.append(message)
        unread.mark_read("codex", read)
    user("state.set", key="release", value="draft", project="shop")
    user("file.claim", files=["cart.py"], project="shop")
    hub.close()
