"""A store as years of use would leave it: memories spread over projects, tags and tools, with tasks and messages."""

import random
from datetime import UTC, datetime, timedelta

from memhub.collab import unread
from memhub.collab.models import Message, Task
from memhub.core import clock
from memhub.core.call import Call, Caller
from memhub.memory.anchors import make_anchors
from memhub.memory.entities import ensure_entity
from memhub.memory.models import KINDS, Memory, default_tier
from memhub.memory.recall import KEPT_RECALLS, Recall
from memhub.store import activity, links
from memhub.store.database import in_bulk, writing
from tests.support.programs import make_repository

PROJECTS = ("storefront", "billing", "mobile", "infra", "docs", "analytics", "auth", "search", "design", "cli")
AUTHORS = ("claude-code", "codex", "user", "gemini", "cursor", "opencode")
TAGS = ("api", "ci", "db", "tests", "deploy", "security", "perf", "ui", *(f"area-{number}" for number in range(200)))
_STATES = {"active": 90, "archived": 5, "superseded": 4, "revoked": 1}
_STATUSES = {"done": 80, "open": 10, "cancelled": 4, "in_progress": 2, "blocked": 2, "needs_verification": 2}
_DAYS, _FILES = 730, 40


def live_in(user, folder, size, sentence):
    """`size` memories and as many messages, and a tenth as many tasks. `sentence(number)` writes them."""
    files = {f"src/module_{number}.py": f"LIMIT = {number}\n" * 200 for number in range(_FILES)}
    checkout = make_repository(folder.resolve() / PROJECTS[0], files)  # No file can be anchored through a link.
    user("project.init", folder=str(checkout))
    projects = [user("project.show", name=PROJECTS[0])["id"], None]
    projects += [user("project.add", name=name)["id"] for name in PROJECTS[1:]]
    years = _Years(user, size, sentence, projects, [make_anchors([name], checkout, None)[0] for name in files])
    with in_bulk():
        for start in range(0, size, 1000):
            with writing():
                for number in range(start, min(start + 1000, size)):
                    years.pass_one_moment(number)


class _Years:
    def __init__(self, user, size, sentence, projects, anchors):
        self.user, self.size, self.sentence, self.projects, self.anchors = user, size, sentence, projects, anchors
        self.chance, self.latest, self.thread = random.Random(1), {}, None

    def uneven(self, choices):
        """The first is chosen most often, as with real projects and tags."""
        return self.chance.choices(choices, [1 / rank for rank in range(1, len(choices) + 1)])[0]

    def weighted(self, weights):
        return self.chance.choices(list(weights), list(weights.values()))[0]

    def pass_one_moment(self, number):
        author, project_id = self.uneven(AUTHORS), self.uneven(self.projects)
        moment = clock.stamp(datetime.now(UTC) - timedelta(days=_DAYS * (1 - number / self.size)))
        call = Call(self.user.hub.home, Caller(author, "mcp"), self.user.hub.run_nested)
        shared = {"author": author, "project_id": project_id, "created_at": moment}
        memory = self.memory(call, number, shared)
        self.message(call, number, shared)
        if number % 10 == 0:
            task = Task(title=self.sentence(self.size + number)[:70], details=self.sentence(-number), **shared)
            task.status = self.weighted(_STATUSES)
            task.finished_at = moment if task.status in ("done", "cancelled") else None
            task.commit(call, "added")
        if self.size - number <= KEPT_RECALLS and author != "user":
            Recall(client=author, project_id=project_id, created_at=moment, memory_ids=[memory.id] * 5).insert_row()
        activity.record(call, "memory.remember")

    def memory(self, call, number, shared):
        chance, kind, project_id = self.chance, self.uneven(KINDS), shared["project_id"]
        memory = Memory(text=self.sentence(number), kind=kind, tier=default_tier(kind), via="mcp", **shared)
        memory.state, memory.pinned = self.weighted(_STATES), chance.random() < 0.002
        memory.tags = sorted({self.uneven(TAGS) for _ in range(chance.choice((0, 0, 1, 2, 3)))})
        if chance.random() < 0.3:
            memory.reason = self.sentence(2 * self.size + number)
        if chance.random() < 0.05:
            memory.entity = ensure_entity(call, project_id, f"service-{chance.randrange(60)}").name
        if project_id == self.projects[0] and chance.random() < 0.05:
            memory.anchors = chance.choice(self.anchors)
        memory.commit(call, "saved")
        if project_id in self.latest and chance.random() < 0.1:
            relation = self.uneven(("related_to", "depends_on", "resembles"))
            links.connect(call, memory.ref, relation, self.latest[project_id])
        self.latest[project_id] = memory.ref
        return memory

    def message(self, call, number, shared):
        message = Message(text=self.sentence(3 * self.size + number), recipient=self.uneven(AUTHORS), **shared)
        if number % 4 == 0:
            self.thread = message
        message.thread_id, message.project_id = self.thread.id, self.thread.project_id
        message.commit(call, "sent")
        if number < self.size - 20:
            unread.mark_read(message.recipient, [message])
