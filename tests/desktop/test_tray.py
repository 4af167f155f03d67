"""pystray's real menu in the real app: in a StatusNotifier panel, and in an XEmbed tray."""

from pathlib import Path

from tests.desktop.panel import Panel
from tests.desktop.screen import ATTENTION, ICON, QUIT, Screen
from tests.support.programs import wait_until

PAUSE = "Pause hooks and automation"


def test_the_icon_menu_and_notifications_in_a_status_notifier_panel(screen, launch, user, agent, hub):
    with Panel() as panel:
        panel.start(screen)
        app = launch("--background", env=screen.environment())
        wait_until(lambda: panel.icon()["Title"] == "MemHub: Nothing needs you" and PAUSE in panel.menu())
        idle = Path(panel.icon()["IconName"]).read_bytes()
        assert not screen.find(ICON)

        panel.click(panel.menu()[PAUSE])
        wait_until(lambda: panel.icon()["Title"] == "MemHub: Paused" and panel.menu()[PAUSE]["toggle-state"] == 1)
        assert user("hub.status")["paused"]
        assert Path(panel.icon()["IconName"]).read_bytes() != idle
        panel.click(panel.menu()[PAUSE])
        wait_until(lambda: not user("hub.status")["paused"])

        agent("notification.send", text="Is my_file <b>safe</b>?", severity="warning")
        assert wait_until(lambda: panel.notifications)[0][4] == "Is my_file &lt;b&gt;safe&lt;/b&gt;?"
        wait_until(lambda: "● Codex: Is my__file <b>safe</b>?" in panel.menu())

        panel.click(panel.menu()["Check for updates…"])
        wait_until(lambda: screen.windows() and "runs from source" in screen.page_text())
    with Panel() as restarted:
        restarted.start(screen).click(restarted.menu()["Quit MemHub"])
        assert app.ends() == 0
    assert not (hub.home.root / "app.json").exists()


def test_the_icon_and_menu_in_an_xembed_tray(screen, launch, user, agent):
    app = launch("--background", env=screen.environment())
    screen.choose(ICON, "End", "Up", "Up", "Up", "Up", "Return")
    wait_until(lambda: user("hub.status")["paused"])
    user("hub.resume")
    agent("notification.send", text="Nobody shows notifications here", severity="warning")
    screen.choose(ATTENTION, *QUIT)
    assert app.ends() == 0


def test_a_panel_that_starts_late_takes_the_icon_and_gives_it_back(screen, launch):
    app = launch("--background", env=screen.environment())
    wait_until(lambda: screen.find(ICON))
    with Panel() as panel:
        assert panel.start(screen).icon()["Id"] == "memhub"
        wait_until(lambda: not screen.find(ICON))
    screen.choose(ICON, *QUIT)
    assert app.ends() == 0


def test_it_follows_a_tray_that_restarts_and_ends_with_the_display(screen, launch, tmp_path):
    with Screen() as own:
        app = launch("--background", env=own.start(tmp_path).environment())
        wait_until(lambda: own.find(ICON))
        own.tray.kill()
        own.tray.wait()
        own.start_tray()
        wait_until(lambda: own.find(ICON))
        own.server.terminate()
        app.ends()
    assert launch().url.startswith("http://127.0.0.1:")
