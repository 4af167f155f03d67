"""Putting the Flask application together."""

import mimetypes

from flask import Flask
from flask.json.provider import DefaultJSONProvider

from memhub.core.limits import MAX_REQUEST_BYTES
from memhub.core.paths import resource_folder
from memhub.resident.service import Resident
from memhub.web import api, failures, mcp, pages, relay
from memhub.web.guard import Guard
from memhub.web.templating import Templates, run_filters_for_each_request

# Python takes these from Windows' registry, where some programs make .js plain text. No script would then run.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class _Json(DefaultJSONProvider):
    ensure_ascii = False
    sort_keys = False


def create_app(resident: Resident, *, any_host: bool = False) -> Flask:
    for suffix, kind in _TYPES.items():
        mimetypes.add_type(kind, suffix)
    webui = resource_folder("webui")
    app = Flask("memhub", root_path=str(webui), static_folder="static", template_folder="templates")
    app.json, app.jinja_environment = _Json(app), Templates
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.extensions["memhub"] = resident
    Guard(resident, any_host=any_host).install(app)
    failures.install(app)
    # The server takes its many threads in turn, and each would otherwise keep a connection's cache for good.
    app.teardown_request(lambda _: resident.hub.close())
    app.register_blueprint(api.routes)
    app.register_blueprint(mcp.routes)
    app.register_blueprint(relay.routes)
    pages.install(app)
    run_filters_for_each_request(app.jinja_env.filters)
    return app
