"""Downloads from a server that is busy, or that hangs up."""

import hashlib
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from memhub.core.errors import Unavailable
from memhub.search.download import download

DATA = bytes(range(250)) * 4


@pytest.fixture
def mirror(monkeypatch):
    """Each of `.refusals[method]` is the Retry-After of one 429. Each of `.cuts` is how much one answer sends."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if refusals := server.refusals.get(self.command):
                self.send_response(429)
                self.send_header("Retry-After", refusals.pop(0))
                self.end_headers()
                return
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            self.send_response(206 if start else 200)
            self.send_header("ETag", hashlib.sha256(DATA).hexdigest())
            if server.states_length or self.command == "HEAD":
                self.send_header("Content-Length", str(len(DATA) - start))
            self.end_headers()
            if self.command == "GET":
                server.starts.append(start)
                self.wfile.write(DATA[start:][: server.cuts.pop(0) if server.cuts else None])

        def do_GET(self):
            self.do_HEAD()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.refusals, server.cuts, server.starts, server.waits, server.states_length = {}, [], [], [], True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(time, "sleep", server.waits.append)
        yield server
        server.shutdown()


@pytest.fixture
def fetched(tmp_path):
    def run():
        download("someone/model", tmp_path, lambda done, total: None)
        return (tmp_path / "tokenizer.json").read_bytes()

    return run


@pytest.mark.parametrize("method", ["HEAD", "GET"])
def test_a_429_is_waited_out(mirror, fetched, method):
    mirror.refusals[method] = ["7", formatdate(time.time() + 30, usegmt=True), "soon"]
    assert fetched() == DATA
    assert mirror.waits == [7, pytest.approx(28, abs=4), 4]


@pytest.mark.parametrize(("refusals", "waits"), [(["3600"], []), (["1"] * 9, [1, 1, 1])])
def test_a_429_that_lasts_is_named(mirror, fetched, refusals, waits):
    mirror.refusals["GET"] = refusals
    with pytest.raises(Unavailable, match=r"127.0.0.1 has had too many requests \(429\)"):
        fetched()
    assert mirror.waits == waits


@pytest.mark.parametrize("states_length", [True, False])
def test_a_cut_download_goes_on_by_itself_while_it_gains(mirror, fetched, states_length):
    mirror.cuts, mirror.states_length = [100, 200, 0], states_length
    with pytest.raises(Unavailable, match="closed early"):
        fetched()
    assert fetched() == DATA and mirror.starts[:4] == [0, 100, 300, 300]
