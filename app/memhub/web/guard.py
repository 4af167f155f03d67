"""Who may speak to the server: every request needs a token, and a loopback Host and Origin."""

import hmac
import secrets
from urllib.parse import urlencode, urlsplit

from flask import Flask, g, redirect, request
from werkzeug.exceptions import Forbidden, Unauthorized
from werkzeug.wrappers import Response

from memhub.core.call import PERSON, Caller
from memhub.core.paths import Home
from memhub.hub import Hub
from memhub.resident.service import Resident
from memhub.system.app_client import LOOPBACK_NAMES, ROUTE
from memhub.system.files import write_atomically
from memhub.upkeep.tokens import PREFIX
from memhub.web.tickets import TicketGate

# The blueprints that serve programs. Every other is the window's, and so for a person alone.
_FOR_PROGRAMS = ("api", "mcp")
_CROSS_ORIGIN_HEADERS = {
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Last-Event-ID, Mcp-Protocol-Version, Mcp-Session-Id",
    "Access-Control-Expose-Headers": "Mcp-Session-Id",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def owner_token(home: Home, app_key: str = "") -> str:
    """The install's token, made on first use. Deleting its file and restarting replaces it.

    Where the disk refuses a new one, it is made from the running app's key, and lasts as long as that app.
    """
    path = home.root / "token"
    token = path.read_text(encoding="ascii", errors="ignore").strip() if path.exists() else ""
    if len(token) < 32:
        token = secrets.token_urlsafe(32)
        home.create()
        try:
            write_atomically(path, token.encode())
        except OSError:
            if not app_key:
                raise
            return hmac.new(app_key.encode(), b"owner", "sha256").hexdigest()
    return token


def token_holder(hub: Hub, token: str) -> str | None:
    """The name that an agent's token was made for; None if it is unknown or revoked."""
    name: str | None = hub.call("token.identify", {"token": token}, Caller(via="http"))["name"]
    return name


class Guard:
    """Sets `g.caller`, or refuses the request."""

    def __init__(self, resident: Resident, *, any_host: bool) -> None:
        self._resident, self._any_host = resident, any_host
        self._token = owner_token(resident.hub.home, resident.relay_key)
        # Browsers send a cookie to every port of a host, so it is never the token itself.
        self._cookie = hmac.new(self._token.encode(), b"window", "sha256").hexdigest()
        self._cookie_name = f"memhub-{hmac.new(self._token.encode(), b'name', 'sha256').hexdigest()[:8]}"
        self._tickets = TicketGate(resident.relay_key)

    def install(self, app: Flask) -> None:
        app.before_request(self._check)
        app.after_request(_add_headers)

    def _check(self) -> Response | None:
        self._check_place()
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        if request.path.startswith(ROUTE):
            _require(_same(bearer, self._resident.relay_key))
        elif scheme.lower() == "bearer":
            g.caller = self._bearer(bearer.strip())
        elif request.method == "OPTIONS" and request.blueprint in _FOR_PROGRAMS:
            return Response(status=204)  # A browser asks this, without the token, before it will send one.
        elif request.method == "GET" and "token" in request.args:
            given = request.args["token"]
            _require(_same(given, self._token) or self._tickets.admits(given) or self._has_cookie())
            return self._sign_in()
        else:
            _require(self._has_cookie())
            if request.method not in ("GET", "HEAD") and request.origin != request.host_url.rstrip("/"):
                raise Forbidden("Only the MemHub window may use its cookie. Send a bearer token instead.")
            g.caller = Caller(PERSON, "window", is_person=True)
        return None

    def _bearer(self, token: str) -> Caller:
        if _same(token, self._token):
            return Caller(PERSON, "http", is_person=True)
        name = token_holder(self._resident.hub, token) if token.startswith(PREFIX) else None
        if name is None:
            raise Unauthorized("That token is unknown or was revoked. Make another with 'memhub token add NAME'.")
        if request.url_rule and request.blueprint not in _FOR_PROGRAMS:
            raise Forbidden("This token opens only /api and /mcp. Open the window from MemHub's tray icon.")
        g.agent_token = token
        return Caller(name, "http")

    def _has_cookie(self) -> bool:
        return _same(request.cookies.get(self._cookie_name, ""), self._cookie)

    def _check_place(self) -> None:
        if not self._any_host and _host_name(f"//{request.host}") not in LOOPBACK_NAMES:
            raise Forbidden("This server answers only at 127.0.0.1. Start it with --host to widen that.")
        is_own = request.origin in (None, request.host_url.rstrip("/"))
        if not is_own and _host_name(request.origin or "") not in LOOPBACK_NAMES:
            raise Forbidden("Pages from other sites may not use this server.")

    def _sign_in(self) -> Response:
        """Trade the token in the address for a cookie, so that it does not stay in the address bar."""
        rest = urlencode([(name, value) for name, value in request.args.items(multi=True) if name != "token"])
        response = redirect("/" + request.path.lstrip("/\\") + (f"?{rest}" if rest else ""))
        response.set_cookie(self._cookie_name, self._cookie, httponly=True, samesite="Lax")
        return response


def _require(is_allowed: bool) -> None:
    if not is_allowed:
        raise Unauthorized(
            "This needs MemHub's token. Open MemHub from its tray icon, or make a token with "
            "'memhub token add NAME' and send it as 'Authorization: Bearer'."
        )


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def _host_name(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None


def _add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    response.headers.setdefault("Cache-Control", "no-store")
    if response.status_code == Unauthorized.code:
        response.headers["WWW-Authenticate"] = 'Bearer realm="MemHub"'
    if request.origin and request.blueprint in _FOR_PROGRAMS and _host_name(request.origin) in LOOPBACK_NAMES:
        # Credentials are not allowed, so another local page needs a token of its own and cannot use the cookie.
        response.headers.update(_CROSS_ORIGIN_HEADERS | {"Access-Control-Allow-Origin": request.origin})
    return response
