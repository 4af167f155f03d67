import pytest

from memhub.core.errors import Conflict, InvalidInput, NotFound, Refused
from memhub.domains import public_operations
from memhub.web import tickets
from tests.web.http_client import Http


def test_a_token_saves_under_its_name(editor, user):
    saved = editor.call("memory.remember", text="Builds run on Fridays")
    assert (saved["author"], saved["via"]) == ("vscode", "http")
    assert user.recall("Fridays") == ["Builds run on Fridays"]


def test_a_token_is_refused_all_that_only_a_person_may_do(editor):
    names = [name for name, found in public_operations().items() if found.person_only]
    assert {"token.add", "settings.set"} <= set(names)
    assert {name: editor.request("POST", f"/api/{name}", {}).status for name in names} == dict.fromkeys(names, 403)


def test_a_token_opens_no_page_and_no_internal_operation(editor, server):
    assert editor.request("GET", "/static/app.css").status == 403
    assert Http(server.address).request("GET", f"/?token={editor.token}").status == 401
    assert editor.request("POST", "/relay/open", {}).status == 401
    assert editor.request("POST", "/api/token.identify", {"token": "x"}).status == 404


def test_a_revoked_token_stops_at_once(editor, user):
    editor.call("hub.status")
    user("token.revoke", name="VSCode")
    answer = editor.request("POST", "/api/hub.status", {})
    assert answer.status == 401
    assert "revoked" in answer.json["error"]["message"]
    assert answer.headers["WWW-Authenticate"].startswith("Bearer")
    assert user("token.list") == {"tokens": []}


def test_a_token_is_on_disk_nowhere_even_if_someone_saves_it(user, hub):
    token = user("token.add", name="script")["token"]
    user.remember(f"Use {token} for the nightly script")
    assert not [path for path in hub.home.root.rglob("*") if path.is_file() and token.encode() in path.read_bytes()]


@pytest.mark.parametrize("name", [" ", "user", "MemHub", "a\x07b", "x" * 65])
def test_a_name_that_would_mislead_is_refused(user, name):
    with pytest.raises(InvalidInput):
        user("token.add", name=name)


def test_names_are_unique_and_mistakes_are_explained(user, agent):
    user("token.add", name="vscode")
    with pytest.raises(Conflict):
        user("token.add", name="VSCODE")
    with pytest.raises(NotFound, match="Did you mean: vscode"):
        user("token.revoke", name="vscod")
    with pytest.raises(Refused):
        agent("token.list")


def test_the_command_prints_only_the_token(cli, server):
    token = cli("token", "add", "script").stdout.strip()
    assert Http(server.address, token).call("memory.remember", text="From a script")["author"] == "script"
    assert "script" in cli("token", "list").stdout


def test_a_ticket_signs_in_once_and_only_while_fresh(server, monkeypatch):
    stranger = Http(server.address)
    path = f"/?token={tickets.issue(server.address.key)}"
    first = stranger.request("GET", path)
    assert first.status == 302
    assert stranger.request("GET", path).status == 401
    cookie = {"Cookie": first.headers["Set-Cookie"].partition(";")[0]}
    assert stranger.request("GET", path, headers=cookie).status == 302

    assert stranger.request("GET", f"/?token={tickets.issue('the key of an earlier run')}").status == 401
    assert stranger.request("GET", "/?token=%E4%BD%A0.%E5%A5%BD").status == 401
    monkeypatch.setattr(tickets, "LIFETIME_SECONDS", -1)
    assert stranger.request("GET", f"/?token={tickets.issue(server.address.key)}").status == 401


def test_a_local_page_may_call_with_a_token_and_no_other_site_may(editor, server):
    local, foreign = {"Origin": "http://localhost:5173"}, {"Origin": "https://example.com"}
    asked = Http(server.address).request("OPTIONS", "/api/hub.status", headers=local)
    assert (asked.status, asked.headers["Access-Control-Allow-Origin"]) == (204, local["Origin"])
    answer = editor.request("POST", "/api/hub.status", {}, local)
    assert (answer.status, answer.headers["Access-Control-Allow-Credentials"]) == (200, None)
    refused = editor.request("POST", "/api/hub.status", {}, foreign)
    assert (refused.status, refused.headers["Access-Control-Allow-Origin"]) == (403, None)
