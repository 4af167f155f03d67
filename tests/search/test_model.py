"""Installing and changing the search model, and who holds it."""

import hashlib
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from memhub.core.errors import InvalidInput, NotFound, Refused, Unavailable
from memhub.search import model
from memhub.search.model_files import DEFAULT_MODEL
from memhub.search.tokenizer import tokenizer_in
from tests.support.programs import MEMHUB, wait_until
from tests.support.search_model import OTHER_MODEL, add_model, published

PNPM = "We install dependencies with pnpm; npm and yarn are banned."
QUESTION = "which package manager should I use?"


@pytest.fixture
def folder(tmp_path):
    """Another model than the default."""
    return shutil.copytree(published(OTHER_MODEL), tmp_path / "source")


@pytest.fixture
def mirror(monkeypatch):
    """A stand-in for Hugging Face. Change `.sent` to change what it sends, but not the checksums it states."""
    other = {"tokenizer.json": "tokenizer.json", "model_quantized.onnx": "model.onnx"}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.rpartition("/")[2]
            path = (
                published() / name if DEFAULT_MODEL in self.path else published(OTHER_MODEL) / other.get(name, "none")
            )
            data = path.read_bytes() if path.exists() and "missing" not in self.path else None
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            server.starts.append(start)
            self.send_response(404 if data is None else 206 if start else 200)
            self.send_header("Content-Length", str(len(data or b"") - start))
            if data and DEFAULT_MODEL not in self.path:
                self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
            self.end_headers()
            return (data or b"")[start:]

        def do_GET(self):
            self.wfile.write(server.sent(self.do_HEAD()))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.sent, server.starts = lambda data: data, []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


def test_the_default_model_is_fetched_with_progress(user, hub, mirror):
    user.remember(PNPM)
    steps = []
    status = hub.call("model.install", {}, user.caller, progress=lambda done, total: steps.append(done / total))
    assert (status["model"], status["state"]) == (DEFAULT_MODEL, "ready")
    assert len(steps) > 10 and steps == sorted(steps) and steps[-1] == 1
    assert user.recall(QUESTION) == [PNPM]


@pytest.mark.parametrize("source", [None, "someone/other-model"])
def test_a_damaged_download_is_discarded(user, hub, mirror, source):
    mirror.sent = lambda data: data[:-1] + b"?"
    with pytest.raises(Unavailable, match="checksum"):
        user("model.install", source=source)
    assert (user("model.status")["state"], list((hub.home.root / "models").glob("*/*"))) == ("not_installed", [])


def test_a_download_that_is_cut_short_goes_on_from_there(user, mirror):
    mirror.sent = lambda data: data[:100_000_000]
    assert user("model.install")["state"] == "ready"
    assert mirror.starts == [0, 0, 100_000_000]


def test_a_first_run_serves_at_once_and_fetches_the_model_meanwhile(user, mirror):
    may_send = threading.Event()
    mirror.sent = lambda data: may_send.wait() and data
    user.remember(PNPM)
    with subprocess.Popen([MEMHUB, "app", "--port", "0"], stdout=subprocess.PIPE, text=True) as app:
        try:
            assert app.stdout.readline().startswith("http://127.0.0.1:")
            assert user.recall("pnpm") == [PNPM]
            may_send.set()
            wait_until(lambda: user("model.status")["encoded"] == 1, 90)
        finally:
            may_send.set()
            app.terminate()


def test_the_default_is_installed_offline_from_its_published_files(user):
    assert user("model.install", source=str(published()))["model"] == DEFAULT_MODEL


def test_its_tokens_are_those_of_the_published_tokenizer(tmp_path):
    ours, theirs = tokenizer_in(add_model(tmp_path)), tokenizer_in(published())
    for text in (
        PNPM,
        "每次部署之前必须先执行数据库迁移",
        "Größe  ändern\n\tgetUserById(42) 🚀",
        "цена — 12345",
        "".join(map(chr, range(1, 300))),
    ):
        assert ours.encode(text) == theirs.encode(text)


def test_with_the_app_closed_an_idle_server_lets_go_of_the_model(user, hub, monkeypatch):
    add_model(hub.home.root)
    user.remember(PNPM)
    assert user.recall(QUESTION) == [PNPM] and model._held
    monkeypatch.setattr(model, "_IDLE_SECONDS", 0.5)  # Only now, since a search on a busy machine takes longer.
    assert user.recall(QUESTION) == [PNPM]
    wait_until(lambda: not model._held)
    assert user.recall(QUESTION) == [PNPM]


def test_failures_to_fetch_name_the_cause(user, mirror):
    with pytest.raises(NotFound, match="no public model"):
        user("model.install", source="someone/missing")
    mirror.shutdown()
    mirror.server_close()
    with pytest.raises(Unavailable, match="keyword recall works"):
        user("model.install")


def test_only_the_app_and_the_user_fetch_it(user, agent, mirror):
    user.remember(PNPM)
    assert user("model.index")["state"] == "not_installed"
    with pytest.raises(Refused):
        agent("model.install")


def test_a_folder_is_copied_so_that_it_may_go(cli, folder):
    cli("remember", PNPM)
    cli("model", "install", folder)
    shutil.rmtree(folder)
    assert (cli.json("index")["encoded"], cli.json("recall", QUESTION)["results"][0]["text"]) == (1, PNPM)


def test_a_bad_model_is_refused_and_the_old_one_stays(user, hub, folder):
    add_model(hub.home.root)
    (folder / "model.onnx").write_bytes(b"not a model")
    with pytest.raises(InvalidInput, match="cannot be used"):
        user("model.install", source=str(folder))
    (folder / "model.onnx").unlink()
    with pytest.raises(InvalidInput, match=r"has no model\.onnx"):
        user("model.install", source=str(folder))
    assert user("memory.recall", query="x")["mode"] == "hybrid"


def test_a_model_damaged_later_leaves_keyword_recall_working(user, hub):
    (add_model(hub.home.root) / "vocabulary.bin").write_bytes(b"damaged")
    user.remember(PNPM)
    found = user("memory.recall", query="pnpm")
    assert (found["mode"], len(found["results"])) == ("keyword", 1)
    assert "cannot be used" in found["notices"][0]
    assert user("model.status")["state"] == "broken"


def test_changing_the_setting_reindexes_in_the_background(user, hub, folder, server):
    from memhub.memory.models import VECTORS

    add_model(hub.home.root)
    user.remember(PNPM)
    wait_until(lambda: user("model.status")["encoded"] == 1)
    before = VECTORS.generation
    user("settings.set", name="search.model", value=str(folder))
    assert user.recall(QUESTION) == [PNPM]
    wait_until(lambda: user("model.status")["encoded"] == 1 and VECTORS.generation != before)
    user("settings.set", name="search.model", value="none")
    assert user("memory.recall", query="pnpm")["mode"] == "keyword"


def test_while_the_app_runs_it_alone_holds_the_model(hub, mcp, server):
    def holds_model(client):
        return any("onnxruntime" in region.path for region in psutil.Process(client.process.pid).memory_maps())

    add_model(hub.home.root)
    clients = [mcp() for _ in range(2)]
    clients[0].call("remember", text=PNPM)
    assert all("pnpm" in client.call("recall", query=QUESTION) for client in clients)
    assert "whole number" in clients[0].failure("recall", query="x", limit="many")
    assert not any(map(holds_model, clients))
    server.stop()
    assert "pnpm" in clients[0].call("recall", query=QUESTION)
    assert holds_model(clients[0])
