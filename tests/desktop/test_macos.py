"""pystray's real code for macOS, over a stand-in for AppKit that keeps what it is given."""

import sys
from importlib import import_module
from io import BytesIO
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
from PIL import Image

from memhub.desktop import tray
from memhub.desktop.menu import Action, Entry, View


class NSObject:
    @classmethod
    def alloc(cls):
        return cls()

    def init(self):
        return self


def made_anew(initialiser):
    """A class whose every instance is a mock of its own."""

    def alloc():
        instance = MagicMock(items=[])
        instance.addItem_ = instance.items.append
        getattr(instance, initialiser).return_value = instance
        return instance

    return MagicMock(alloc=alloc)


def approval(name):
    return Entry(name, children=(Entry("Approve", Action("approve", name)),))


@pytest.fixture
def mac(monkeypatch):
    kit, foundation, centre = MagicMock(), MagicMock(NSObject=NSObject, NSData=bytes), MagicMock()
    kit.NSMenu, kit.NSMenuItem = made_anew("initWithTitle_"), made_anew("initWithTitle_action_keyEquivalent_")
    helper = MagicMock(AppHelper=SimpleNamespace(callAfter=lambda work: work()))
    stand_ins = {"AppKit": kit, "Foundation": foundation, "UserNotifications": centre, "PyObjCTools": helper}
    stand_ins |= {"PyObjCTools.MachSignals": helper, "objc": SimpleNamespace(namedSelector=lambda _: lambda f: f)}
    for name, module in stand_ins.items():
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setenv("PYSTRAY_BACKEND", "darwin")
    monkeypatch.setattr(tray, "sys", SimpleNamespace(platform="darwin"))
    ours = ("pystray", "memhub.desktop.macos")
    for name in [name for name in sys.modules if name.startswith(ours)]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setattr("memhub.desktop.macos", import_module("memhub.desktop.macos"), raising=False)
    chosen = []
    view = View("MemHub", "idle", False, (approval("npm test"),))
    shown = tray.Tray(view, lambda entry: chosen.append(entry.action.target), lambda: chosen.append("window"))
    bar = kit.NSStatusBar.systemStatusBar().statusItemWithLength_()
    yield SimpleNamespace(tray=shown, view=view, chosen=chosen, bar=bar, **stand_ins)
    for name in [name for name in sys.modules if name.startswith(ours)]:
        del sys.modules[name]


def test_a_click_in_a_menu_that_is_still_open_does_what_it_says(mac):
    mac.tray.show(mac.view._replace(menu=(approval("npm run lint"),)))
    (request,) = mac.bar.setMenu_.call_args.args[0].items
    (approve,) = request.setSubmenu_.call_args.args[0].items
    mac.tray.show(mac.view._replace(menu=(approval("make deploy"), approval("npm run lint"))))
    target, selector = approve.setTarget_.call_args.args[0], approve.setAction_.call_args.args[0]
    getattr(target, selector.decode().replace(":", "_"))(approve)
    assert mac.chosen == ["npm run lint"]


def test_launching_again_opens_the_window(mac):
    delegate = mac.AppKit.NSApplication.sharedApplication().setDelegate_.call_args.args[0]
    delegate.applicationShouldHandleReopen_hasVisibleWindows_(None, False)
    assert mac.chosen == ["window"]


def test_the_icon_has_two_pixels_to_a_point(mac):
    mac.tray._icon.visible = True
    made = mac.AppKit.NSImage.alloc().initWithData_
    assert Image.open(BytesIO(made.call_args.args[0])).size == (36, 36)
    made().setSize_.assert_called_with((18, 18))


def test_the_app_asks_to_notify_and_does_so_under_its_own_name(mac):
    mac.Foundation.NSBundle.mainBundle().bundlePath.return_value = "/Applications/MemHub.app"
    centre = mac.UserNotifications.UNUserNotificationCenter.currentNotificationCenter()
    mac.tray.notify("MemHub: codex", "The build is done")
    centre.addNotificationRequest_withCompletionHandler_.assert_not_called()
    centre.requestAuthorizationWithOptions_completionHandler_.call_args.args[1](True, None)
    centre.addNotificationRequest_withCompletionHandler_.assert_called_once()
    mac.UserNotifications.UNMutableNotificationContent.alloc().init().setBody_.assert_called_with("The build is done")
