"""Requests from this install's other processes, which know the key in `app.json`."""

from typing import Any

from flask import Blueprint

from memhub.core.call import Caller
from memhub.core.errors import HubError
from memhub.system.app_client import ROUTE
from memhub.web.context import json_body, resident

routes = Blueprint("relay", __name__, url_prefix=ROUTE)


@routes.post("")
def run_for_another_process() -> dict[str, Any]:
    body, app = json_body(), resident()
    answer = app.relay_workers.submit(app.hub.call, body["operation"], body["arguments"], Caller(**body["caller"]))
    try:
        return {"result": answer.result()}
    except HubError as error:
        return {"error": error.describe(), "template": error.template}


@routes.post("/open")
def open_window() -> dict[str, Any]:
    """A second launch asks the first to show itself."""
    show = resident().controls.get("open")
    if show:
        show(str(json_body().get("path", "/")))
    return {"opened": show is not None}
