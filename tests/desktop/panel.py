"""The bus side of a StatusNotifier panel and of a notification service, as KDE, GNOME's extension and Xfce have."""

import threading
from contextlib import ExitStack, suppress
from queue import Queue

from jeepney import DBusAddress, HeaderFields, MatchRule, MessageType, Properties, message_bus, new_method_call
from jeepney import new_method_return as reply_to
from jeepney.io.threading import DBusRouter, open_dbus_connection
from jeepney.wrappers import unwrap_msg

from tests.support.programs import wait_until

_REPLIES = {"GetAll": ("a{sv}", ({"IsStatusNotifierHostRegistered": ("b", True)},)), "Notify": ("u", (1,))}


class Panel(ExitStack):
    def start(self, screen):
        self.items, self.notifications = [], []
        connection = self.enter_context(open_dbus_connection(screen.variables["DBUS_SESSION_BUS_ADDRESS"]))
        self._bus, incoming = self.enter_context(DBusRouter(connection)), Queue()
        self.enter_context(self._bus.filter(MatchRule(), queue=incoming))
        self.callback(incoming.put, None)
        threading.Thread(target=self._serve, args=(incoming,), daemon=True).start()
        for name in ("org.kde.StatusNotifierWatcher", "org.freedesktop.Notifications"):
            self._ask(message_bus.RequestName(name))
        return self

    def _serve(self, incoming):
        while message := incoming.get():
            if message.header.message_type is MessageType.method_call:
                member = message.header.fields[HeaderFields.member]
                if member == "RegisterStatusNotifierItem":
                    self.items.append((message.header.fields[HeaderFields.sender], message.body[0]))
                elif member == "Notify":
                    self.notifications.append(message.body)
                with suppress(OSError):
                    self._bus.send(reply_to(message, *_REPLIES.get(member, ())))

    def _ask(self, message):
        return unwrap_msg(self._bus.send_and_get_reply(message, timeout=30))

    def _address(self, path=None, interface="org.kde.StatusNotifierItem"):
        sender, own_path = wait_until(lambda: self.items, 120)[-1]
        return DBusAddress(path or own_path, sender, interface)

    def _ask_menu(self, *call):
        return self._ask(new_method_call(self._address(self.icon()["Menu"], "com.canonical.dbusmenu"), *call))

    def icon(self):
        return {name: value for name, (_, value) in self._ask(Properties(self._address()).get_all())[0].items()}

    def menu(self):
        """The top entries by label, each with its properties and `id`."""
        _, (_, _, children) = self._ask_menu("GetLayout", "iias", (0, -1, []))
        entries = [{name: value for name, (_, value) in found.items()} | {"id": id} for _, (id, found, _) in children]
        return {entry.get("label"): entry for entry in entries}

    def click(self, entry):
        self._ask_menu("Event", "isvu", (entry["id"], "clicked", ("i", 0), 0))
