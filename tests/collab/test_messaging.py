import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from memhub.core.errors import Conflict, InvalidInput, NotFound, Refused, Unavailable
from memhub.desktop.menu import build_view, popups
from memhub.resident.service import Resident
from tests.support.programs import wait_until


def read(who, **arguments):
    return [message["text"] for message in who("message.read", **arguments)["messages"]]


def test_each_kind_of_address_reaches_its_readers_once(owner, codex, claude):
    owner("team.add", name="checkout", members=["codex"])
    owner("role.edit", name="qa", members=["claude-code"])
    codex("message.read")
    for to in ("codex", "team:checkout", "qa", "everyone", "session:codex:c1"):
        owner("message.send", text=to, to=to)
    owner("message.send", text="other project", to="codex", project="blog")
    owner("team.edit", name="checkout", new_name="payments")
    assert read(owner.as_agent("codex", "c2")) == ["codex", "team:checkout", "everyone"]
    assert read(codex) == ["session:codex:c1"]
    assert read(claude) == ["qa", "everyone"]
    assert read(codex) == read(claude) == read(owner) == []
    with pytest.raises(NotFound, match="Did you mean: session:codex:c"):
        owner("message.send", text="x", to="session:codex:c9")


def test_one_conversation_can_write_to_its_tools_next(owner, codex):
    codex("message.send", text="For later", to="codex")
    assert read(codex) == [] and read(owner.as_agent("codex", "c2")) == ["For later"]


def test_a_message_that_arrives_late_is_still_unread(owner, codex, wait):
    owner("message.send", text="moved", to="codex", project="blog")
    wait(60)
    owner("message.send", text="first", to="codex")
    assert read(codex) == ["first"]
    wait(-30)
    owner("message.send", text="from a slow clock", to="codex")
    assert read(codex) == ["from a slow clock"]
    owner("project.merge", name="blog", into="shop")
    assert read(codex) == ["moved"]


def test_old_announcements_are_not_news(owner, codex, wait):
    owner("message.send", text="To all")
    owner("message.send", text="To you", to="codex")
    wait(8 * 86400)
    assert read(codex) == ["To you"]


def test_announcements_hide_nothing_that_is_for_the_user(owner, codex, monkeypatch):
    monkeypatch.setattr("memhub.collab.unread.MAX_COUNTED", 2)
    codex("message.send", text="For you", to="user")
    for _ in range(3):
        codex("message.send", text="For all")
    assert [each["text"] for each in owner("message.list", unread=True, to="user")["messages"]] == ["For you"]


def test_replies_make_a_thread_that_can_be_promoted_and_archived(owner, codex):
    question = codex("message.send", text="Tax first?", to="user")
    answer = owner("message.send", text="Discount comes before tax", reply_to=question["id"])
    assert (answer["to"], answer["thread_id"]) == ("codex", question["id"])
    (thread,) = owner("message.threads")["threads"]
    assert (thread["count"], thread["last"]["id"], thread["unread"]) == (2, answer["id"], False)
    codex("message.promote", id=answer["id"], kind="decision")
    assert owner.recall("discount tax") == ["Discount comes before tax"]
    owner("message.archive", id=question["id"])
    assert read(codex) == owner("message.threads")["threads"] == []
    owner("message.restore", id=answer["id"])
    assert read(codex) == ["Discount comes before tax"]


@pytest.mark.parametrize("error", [False, True])
def test_a_request_waits_for_its_response(hub, codex, claude, error):
    def ask():
        try:
            return claude("message.request", text="Which port?", to="codex", timeout=120)
        finally:
            hub.close()

    with ThreadPoolExecutor() as pool:
        asking = pool.submit(ask)
        (request,) = wait_until(lambda: codex("message.pending")["messages"])
        codex("message.respond", id=request["id"], text="8080", error=error)
        outcome = asking.result()
    assert (outcome["ok"], outcome["response"]["text"]) == (not error, "8080")
    assert codex("message.pending")["messages"] == read(claude) == []
    with pytest.raises(Conflict, match="already answered"):
        codex("message.respond", id=request["id"], text="9090")


def test_a_request_that_nobody_answers_fails(cli, codex):
    finished = cli("message", "request", "Hello?", "--to", "codex", "--timeout", "0.1", "--json", check=False)
    outcome = json.loads(finished.stdout)
    assert (finished.returncode, outcome["status"]) == (1, "timed_out")
    assert read(codex) == []
    with pytest.raises(Conflict, match="stopped waiting"):
        codex("message.respond", id=outcome["id"], text="Late")


def test_a_kept_request_is_read_and_answered_after_its_timeout(codex, claude, wait):
    asked = claude("message.request", text="Which port?", to="codex", timeout=0.1, keep=True)
    wait(3600)
    assert (asked["status"], read(codex)) == ("timed_out", ["Which port?"])
    codex("message.respond", id=asked["id"], text="8080")
    assert read(claude) == ["8080"]


@pytest.mark.parametrize(
    ("operation", "arguments", "status"),
    [
        ("task.done", {"note": "Why"}, "done"),
        ("task.move", {"status": "open", "note": "Why"}, "open"),
        ("task.fail", {"type": "risk", "reason": "Why"}, "blocked"),
    ],
)
def test_whoever_asked_for_a_review_hears_the_verdict(codex, claude, operation, arguments, status):
    id = codex("task.add", title="Fix the cart")["id"]
    codex("task.review", id=id, to="claude-code")
    claude(operation, id=id, **arguments)
    assert read(codex) == [f"Reviewed, and now {status}: Fix the cart\nWhy"]
    assert read(claude) == []


def test_a_review_that_was_answered_in_words_is_not_answered_again(codex, claude):
    id = codex("task.add", title="Fix the cart")["id"]
    claude("message.send", text="Fine", reply_to=codex("task.review", id=id, to="claude-code")["id"])
    claude("task.done", id=id)
    assert read(codex) == ["Fine"]


def test_the_sender_is_told_when_a_role_reaches_nobody(owner, codex):
    assert "role:qa has no members" in codex("message.send", text="Hi", to="qa")["notices"][0]
    assert "role:qa has no members" in codex("handoff.add", goal="Test it", to="qa")["notices"][0]
    assert "role:qa has no members" in codex("task.add", title="Test it", to="qa")["notices"][0]
    owner("role.edit", name="qa", members=["gemini"])
    assert "notices" not in codex("message.send", text="Hi", to="qa")


def test_a_notification_from_the_users_own_script_reaches_them(hub, owner, cli):
    owner("message.send", text="Not a notification", to="user")
    owner("notification.send", text="The build failed", severity="error")
    assert [text for _, text in popups(hub, str)] == ["The build failed"]
    assert read(owner) == ["The build failed"] and read(owner) == []
    assert cli("notification", "list", "--all-projects").stdout.count("[") == 1


def test_a_review_request_names_its_task(owner, codex, claude):
    id = codex("task.add", title="Fix the cart")["id"]
    codex("task.review", id=id, to="claude-code", note="Mind the rounding")
    (request,) = claude("message.read")["messages"]
    assert (request["kind"], request["task_id"]) == ("review", id)
    assert owner("task.show", id=id)["status"] == "needs_verification"
    assert claude("message.send", text="Fine", reply_to=request["id"])["kind"] == "response"


def test_the_tray_pops_up_once_and_lists_what_needs_the_user(hub, owner, codex):
    codex("notification.send", text="Started", severity="info")
    urgent = codex("notification.send", text="Which account?", severity="need_input")
    assert popups(hub, str) == [("MemHub: codex", "Which account?")]
    assert popups(hub, str) == []
    view = build_view(Resident(hub), str)
    assert view.state == "needs_you"
    assert [entry.label for entry in view.menu if "●" in entry.label] == ["● Codex: Which account?"]
    read(owner, id=urgent["id"])
    assert build_view(Resident(hub), str).state == "idle"


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.send_header("Retry-After", "600")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.status, server.url = [], 200, f"http://127.0.0.1:{server.server_port}/private-path"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_webhook_gets_severe_notifications_once_and_is_retried(owner, codex, receiver):
    codex("notification.send", text="Before there was one", severity="critical")
    with pytest.raises(Refused):
        codex("notification.webhook", url=receiver.url)
    owner("notification.webhook", url=receiver.url)
    assert "private-path" not in json.dumps([codex("notification.status"), codex("settings.list")])
    codex("notification.send", text="Mild", severity="warning")
    codex("notification.send", text="Disk full <!channel>", severity="error")
    for receiver.status in (500, 302):
        with pytest.raises(Unavailable, match=rf"127.0.0.1 did not take a notification \({receiver.status}\)"):
            owner("notification.deliver")
    receiver.status = 200
    assert [len(owner("notification.deliver")["delivered"]) for _ in range(2)] == [1, 0]
    assert [body["message"] for body in receiver.bodies] == ["Disk full <!channel>"] * 3
    assert "<" not in receiver.bodies[0]["text"]


def test_a_webhook_that_asks_for_a_pause_gets_it(owner, codex, receiver, monkeypatch):
    owner("notification.webhook", url=receiver.url)
    codex("notification.send", text="Disk full", severity="error")
    start = time.time()
    for receiver.status, passed in ((429, 0), (200, 500)):
        monkeypatch.setattr(time, "time", lambda passed=passed: start + passed)
        with pytest.raises(Unavailable, match="too many requests") as refusal:
            owner("notification.deliver")
        assert "address" not in str(refusal.value) and len(receiver.bodies) == 1
    monkeypatch.setattr(time, "time", lambda: start + 601)
    assert len(owner("notification.deliver")["delivered"]) == 1


def test_the_running_app_delivers_by_itself(server, owner, codex, receiver):
    owner("notification.webhook", url=receiver.url)
    codex("notification.send", text="Help", severity="critical")
    assert wait_until(lambda: receiver.bodies)[0]["project"] == "shop"


@pytest.mark.parametrize("url", ["not an address", "https://", "hooks/123", "http://127.0.0.1:port"])
def test_a_bad_webhook_address_is_refused(owner, url):
    with pytest.raises(InvalidInput, match="not a webhook"):
        owner("notification.webhook", url=url)


def test_notifications_are_listed_apart_from_other_messages(owner, codex):
    codex("message.send", text="For your information", to="user")
    codex("notification.send", text="The build is red", severity="warning")
    assert [each["text"] for each in owner("notification.list")["messages"]] == ["The build is red"]
