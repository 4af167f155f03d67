"""A release feed on loopback, and an install that was built to read it."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memhub.system.installation import Installation

PACKAGE = b"#!/bin/sh\necho ran > ran\n" + b"#" * 600_000
SYSTEMS = [f"{kind}-{machine}" for kind in ("deb", "windows", "macos") for machine in ("x86_64", "arm64")]


class Releases(ThreadingHTTPServer):
    """`files` maps a path to its bytes, or to the address that it redirects to."""

    def __init__(self, monkeypatch):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.files, self.requests = f"http://127.0.0.1:{self.server_port}", {}, []
        self._monkeypatch = monkeypatch

    def install_as(self, kind, **feed):
        installed = Installation(kind, **{"feed": f"{self.url}/feed"} | feed)
        self._monkeypatch.setattr("memhub.upkeep.updates.installation", lambda: installed)

    def publish(self, version="99.0.0", systems=SYSTEMS, notes=None, **changes):
        download = {"url": f"{self.url}/package", "sha256": hashlib.sha256(PACKAGE).hexdigest(), "size": len(PACKAGE)}
        downloads = dict.fromkeys(systems, download | changes)
        feed = {"version": version, "notes_url": notes or f"{self.url}/notes", "downloads": downloads}
        self.files |= {"/feed": json.dumps(feed).encode(), "/package": PACKAGE}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        found = self.server.files.get(self.path)
        self.send_response({bytes: 200, str: 302}.get(type(found), 404))
        if isinstance(found, str):
            self.send_header("Location", found)
        self.end_headers()
        if isinstance(found, bytes):
            self.wfile.write(found)

    def log_message(self, *_):
        pass


@pytest.fixture
def releases(monkeypatch):
    with Releases(monkeypatch) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        server.install_as("deb")
        server.publish()
        yield server
        server.shutdown()
