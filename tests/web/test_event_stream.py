from contextlib import ExitStack

import pytest

from memhub.hub import Hub
from memhub.web.events import MAX_STREAMS
from tests.support.programs import wait_until
from tests.web.http_client import next_event


def test_another_process_s_write_arrives_without_its_content(editor, cli):
    with editor.open("GET", "/api/events") as stream:
        assert stream.headers.get_content_type() == "text/event-stream"
        name, start, _ = next_event(stream)
        assert name == "ready"
        saved = cli.json("remember", "Deploys freeze in December")
        name, seq, change = next_event(stream)
    assert (name, seq, change["record_id"], change["action"]) == ("change", start + 1, saved["id"], "saved")
    assert "December" not in str(change)


def test_a_stream_resumes_with_nothing_lost_or_repeated(owner, user):
    facts = [f"Fact {number}" for number in range(450)]
    user("graph.create_entities", entities=[{"name": "many", "entityType": "thing", "observations": facts}])
    with owner.open("GET", "/api/events?after=0", headers={"Last-Event-ID": "7"}) as stream:
        assert next_event(stream) == ("ready", 7, {"seq": 7, "resumed": True})
        assert [next_event(stream)[1] for _ in range(444)] == list(range(8, 452))


def test_a_number_from_another_store_starts_afresh(owner, user):
    user.remember("One")
    with owner.open("GET", "/api/events?after=999") as stream:
        assert next_event(stream)[2] == {"seq": 1, "resumed": False}


@pytest.mark.parametrize("after", ["soon", "-1", "9" * 30])
def test_a_bad_number_is_explained(owner, after):
    answer = owner.request("GET", f"/api/events?after={after}")
    assert answer.status == 400
    assert "whole number" in answer.json["error"]["message"]


def test_streams_cannot_starve_the_server_and_their_places_come_back(editor):
    def status():
        with editor.open("GET", "/api/events") as response:
            return response.status

    with ExitStack() as streams:
        for _ in range(MAX_STREAMS):
            assert next_event(streams.enter_context(editor.open("GET", "/api/events")))
        assert status() == 503
        assert editor.call("memory.remember", text="Still answering")["created"]
    wait_until(lambda: status() == 200)


def test_revoking_a_token_ends_its_stream(editor, user):
    with editor.open("GET", "/api/events") as stream:
        next_event(stream)
        user("token.revoke", name="vscode")
        assert next_event(stream) is None


def test_a_token_revoked_just_as_the_stream_reads_is_sent_nothing_more(editor, user, monkeypatch):
    call = Hub.call

    def revoke_first(hub, name, arguments=None, *more, **options):
        if name == "activity.since" and arguments["after"] == start:
            user("token.revoke", name="vscode")
        return call(hub, name, arguments, *more, **options)

    start = user("activity.since", after=0)["latest"]
    monkeypatch.setattr(Hub, "call", revoke_first)
    with editor.open("GET", "/api/events") as stream:
        assert next_event(stream)[0] == "ready"
        assert next_event(stream) is None
