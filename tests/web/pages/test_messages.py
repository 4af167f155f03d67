"""Threads, notifications, and what reaches Home."""

from tests.support.browser import HOSTILE
from tests.support.programs import wait_until


def test_the_user_writes_replies_promotes_and_deletes(window, user, agent):
    window.open("/messages").click("New message")
    window.field("To").select_option("codex")
    window.field("Message").fill(HOSTILE)
    window.click("Send")
    window.sees(HOSTILE, "#thread")
    (message,) = agent("message.read")["messages"]
    agent("message.send", text="Money is in cents", reply_to=message["id"])
    window.sees("Money is in cents", "#thread")
    wait_until(lambda: not user("message.list", unread=True)["messages"])

    window.get_by_label("Save as a memory").last.click()
    window.toast("Remembered")
    assert user.recall("cents") == ["Money is in cents"]
    window.field("Reply").fill("Thanks")
    window.click("Send")
    window.sees("2 replies")
    assert [each["text"] for each in agent("message.read")["messages"]] == ["Thanks"]

    window.click("Archive")
    window.sees("No messages yet")
    window.click("Undo")
    window.sees("2 replies")
    window.click("Delete…")
    window.click("Delete")
    window.sees("No messages yet")
    assert user("message.list")["messages"] == []


def test_a_notification_waits_on_home_until_it_is_read(window, agent):
    window.open("/")
    agent("notification.send", text=HOSTILE, severity="need_input")
    window.sees(HOSTILE, "#needs")
    window.click("Mark as read")
    window.lacks("wrote to you")


def test_a_notification_from_the_users_own_script_waits_on_home(window, user):
    user("notification.send", text="The build failed", severity="error")
    window.open("/").sees("The build failed", "#needs")
    window.lacks("wrote to you")


def test_the_webhook_is_set_changed_and_removed(window, user, server):
    window.open("/messages/notifications")
    window.field("Address").fill("nonsense")
    window.click("Save")
    window.sees("not a webhook's address")
    window.field("Address").fill(f"{server.address.url}/never-called")
    window.click("Save")
    window.sees("127.0.0.1", "#webhook")
    window.wait_for_idle()
    window.field("Lowest level to send").select_option("critical")
    window.click("Save")
    window.wait_for_idle()
    assert user("notification.status") == {"host": "127.0.0.1", "severity": "critical"}
    window.click("Remove")
    window.lacks("127.0.0.1")


def test_a_reply_brings_an_archived_thread_back_with_its_reply_box(window, user, agent):
    id = user("message.send", text="Which region?", to="codex")["id"]
    user("message.archive", id=id)
    agent("message.send", text="Frankfurt", reply_to=id)
    window.open("/messages").field("Reply").fill("Thanks")
    window.click("Send")
    window.sees("Thanks", "#thread")
    window.click("Archive")
    window.sees("No messages yet")
