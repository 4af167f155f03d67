"""Settings: starting at login, pausing, updates, licences and removal."""

import sys

import pytest
from playwright.sync_api import expect

from memhub.system.installation import Installation
from tests.support.folders import write
from tests.support.programs import wait_until
from tests.support.releases import PACKAGE, releases  # noqa: F401


@pytest.mark.skipif(sys.platform == "win32", reason="The entry there is outside the scratch home")
def test_the_switches_then_removal_from_every_tool(window, user, user_home):
    (user_home / ".codex").mkdir()
    user("client.connect", client="codex")
    user.remember("Keep me")
    window.open("/settings").field("Start at login").click()
    wait_until(lambda: user("autostart.show")["enabled"])
    window.field("Pause hooks and automation").click()
    wait_until(lambda: user("hub.status")["paused"])
    window.open("/").click("Resume")
    wait_until(lambda: not user("hub.status")["paused"])

    window.open("/settings").click("About")
    window.sees("bootstrap.py run", "#updates")
    window.click("Remove…")
    window.sees("config.toml", "#removal")
    window.lacks("Gemini", "#removal")  # It shares a folder of skills with Codex, and was never connected.
    window.sees("no longer start at login", "#removal")
    assert user("autostart.show")["enabled"]
    window.click("Remove")
    window.toast("was removed")
    assert not list((user_home / ".codex").glob("*.toml")) and user.recall("Keep me")
    expect(window.open("/settings").field("Start at login")).not_to_be_checked()


def test_removal_offers_to_put_back_the_servers_that_were_switched_off(window, user, user_home):
    config = write(user_home / ".codex/config.toml", '[mcp_servers.notes]\ncommand = "notes"\n')
    user("client.connect", client="codex")
    user("server.disable", name="notes", clients="codex")
    window.open("/settings/about?remove=1").sees("notes", "#switched-off")
    window.click("Remove")
    window.toast("was removed")
    assert "notes" not in config.read_text()
    window.open("/settings/about?remove=1").field("Put them back, switched on").check()
    window.click("Remove")
    window.toast("was removed")
    assert 'command = "notes"' in config.read_text()


def test_an_update_is_found_refused_when_damaged_and_then_fetched(window, releases):  # noqa: F811
    window.open("/settings/about").sees("only when you ask")
    assert not releases.requests
    window.click("Check for updates")
    window.sees("MemHub 99.0.0 is available")
    releases.files["/package"] = PACKAGE[::-1]
    window.click("Download and install (600.0 kB)")
    window.sees("does not match its checksum")
    releases.publish()
    window.click("Download and install (600.0 kB)")
    window.sees("sudo apt install")


def test_bundled_licences_are_listed_and_shown_as_text(window, tmp_path, monkeypatch):
    window.open("/settings/about").lacks("Third-party licences")
    (tmp_path / "licences").mkdir()
    (tmp_path / "licences" / "flask.txt").write_text("Copyright <b>Pallets</b>")
    monkeypatch.setattr("memhub.system.installation.installation", lambda: Installation("deb"))
    monkeypatch.setattr("memhub.system.installation.program_folder", lambda: tmp_path)
    window.open("/settings/about").get_by_text("Third-party licences").click()
    window.click("flask")
    window.sees("Copyright <b>Pallets</b>", "#licence")
