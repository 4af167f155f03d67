"""Plain HTTP to the test's own server."""

import json
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import Any, NamedTuple


class Answer(NamedTuple):
    status: int
    headers: Any
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Http:
    def __init__(self, address, token=None):
        self.address, self.token = address, token

    @contextmanager
    def open(self, method, path, body=None, headers=None):
        sent = ({"Authorization": f"Bearer {self.token}"} if self.token else {}) | (headers or {})
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with closing(HTTPConnection(self.address.host, self.address.port, timeout=30)) as connection:
            connection.request(method, path, data, sent)
            with connection.getresponse() as response:
                yield response

    def request(self, method, path, body=None, headers=None):
        with self.open(method, path, body, headers) as response:
            return Answer(response.status, response.headers, response.read())

    def call(self, operation, /, **arguments):
        answer = self.request("POST", f"/api/{operation}", arguments)
        assert answer.status == 200, answer.body
        return answer.json


def next_event(response):
    """The next server-sent event as (name, id, data), or None at the end of the stream."""
    fields, deadline = {}, time.monotonic() + 30  # Heartbeats would keep a failing test waiting for ever.
    while line := response.readline().decode():
        assert time.monotonic() < deadline, "No event came"
        name, _, value = line.rstrip("\n").partition(": ")
        fields[name] = value
        if line == "\n" and "data" in fields:
            return fields["event"], int(fields["id"]), json.loads(fields["data"])
    return None
