"""What pystray leaves undone on macOS. Import it there alone, on the main thread."""

from collections.abc import Callable
from io import BytesIO
from typing import Any
from uuid import uuid4

import AppKit
import Foundation
import pystray
from PIL import Image

# In points. The menu bar's own icons leave a margin, and most screens have two pixels to a point.
_ICON_SIZE, _SCALE = 18, 2


class MemHubMenuTarget(Foundation.NSObject):  # type: ignore[misc]
    def chosen_(self, sender: Any) -> None:
        self.run(self.icon)


class MemHubDelegate(Foundation.NSObject):  # type: ignore[misc]
    def applicationShouldHandleReopen_hasVisibleWindows_(self, application: Any, has_windows: bool) -> bool:
        """Launching a running app starts no second process. It sends this."""
        self.open()
        return False


class Icon(pystray.Icon):  # type: ignore[misc]
    _icon_image: Any

    def be_an_app(self, open_window: Callable[[], None]) -> None:
        application = AppKit.NSApplication.sharedApplication()
        application.setActivationPolicy_(AppKit.NSApplicationActivationPolicyAccessory)  # Not in the Dock.
        self._app_delegate = MemHubDelegate.alloc().init()  # The application does not keep it alive.
        self._app_delegate.open = open_window
        application.setDelegate_(self._app_delegate)

    def _create_menu_item(self, descriptor: Any, callbacks: list[Any]) -> Any:
        """pystray looks a click up by its place in the newest menu, which may not be the one on the screen."""
        item = super()._create_menu_item(descriptor, callbacks)
        if descriptor is not pystray.Menu.SEPARATOR and not descriptor.submenu:
            target = MemHubMenuTarget.alloc().init()
            target.run, target.icon = descriptor, self
            item.setRepresentedObject_(target)  # An item does not keep its target alive.
            item.setTarget_(target)
            item.setAction_(b"chosen:")
        return item

    def _assert_image(self) -> None:
        """pystray would stretch it over the bar's whole height, at one pixel to a point."""
        if self._icon_image is None:
            picture = BytesIO()
            self.icon.resize((_ICON_SIZE * _SCALE,) * 2, Image.Resampling.LANCZOS).save(picture, "png")
            self._icon_image = AppKit.NSImage.alloc().initWithData_(Foundation.NSData(picture.getvalue()))
            self._icon_image.setSize_((_ICON_SIZE, _ICON_SIZE))
            self._status_item.button().setImage_(self._icon_image)

    def _notify(self, message: str, title: str | None = None) -> None:
        """pystray posts as Script Editor, which shows nothing until that has a permission that is never asked for."""
        if not str(Foundation.NSBundle.mainBundle().bundlePath()).endswith("/MemHub.app"):
            super()._notify(message, title)  # The centre ends a process that is in no bundle of its own.
            return
        import UserNotifications

        centre = UserNotifications.UNUserNotificationCenter.currentNotificationCenter()
        content = UserNotifications.UNMutableNotificationContent.alloc().init()
        content.setTitle_(title or "MemHub")
        content.setBody_(message)
        request = UserNotifications.UNNotificationRequest.requestWithIdentifier_content_trigger_(
            uuid4().hex, content, None
        )

        def post(is_granted: bool, error: Any) -> None:
            if is_granted:
                centre.addNotificationRequest_withCompletionHandler_(request, None)

        centre.requestAuthorizationWithOptions_completionHandler_(UserNotifications.UNAuthorizationOptionAlert, post)
