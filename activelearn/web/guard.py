"""Who may use the page: the Host header, the access token, and forms from other sites."""

import hashlib
import hmac
import ipaddress
import secrets
import socket
from pathlib import Path
from urllib.parse import urlsplit

from flask import Flask, abort, redirect, request
from platformdirs import user_state_path
from werkzeug import Response

from activelearn.errors import ActiveLearnError, writing

SHORTEST_TOKEN = 16

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; connect-src 'self'; frame-src 'self'; form-action 'self'; "
        "frame-ancestors 'self'; base-uri 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # under no-referrer, our own forms would have no Origin
    "X-Content-Type-Options": "nosniff",
}


def address_in(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = address_in(host)
    return address.is_loopback if address else host.lower() == "localhost"


def kept_token(study: Path) -> str:
    """Made once for a study's path, so that a restart of serve locks no tablet out."""
    name = hashlib.sha256(bytes(study.resolve().with_suffix(""))).hexdigest()[:16]
    path = user_state_path("activelearn", appauthor=False) / "tokens" / name
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(24), "ascii")
        return path.read_text("ascii")


class Guard:
    """`token` is None only on loopback. `form_token` goes into every form."""

    def __init__(self, host: str = "127.0.0.1", token: str | None = None) -> None:
        if token is not None and len(token) < SHORTEST_TOKEN:
            raise ActiveLearnError(
                f"The token has {len(token)} characters, and needs at least {SHORTEST_TOKEN}. "
                "Give a longer one, or none to have one made."
            )
        self.host = host
        self.token = token or (None if is_loopback(host) else secrets.token_urlsafe(24))
        self.form_token = secrets.token_urlsafe(24)

    def protect(self, app: Flask) -> None:
        app.before_request(self._admit)
        app.after_request(_harden)

    def made_form(self) -> bool:
        return _same(request.form.get("csrf", ""), self.form_token)

    def _admit(self) -> Response | None:
        if not self._is_ours(urlsplit(f"//{request.host}").hostname or ""):
            abort(400, "The page does not answer to this name. Use the address that serve printed.")
        own = f"{request.scheme}://{request.host}"
        if request.method == "POST" and request.headers.get("Origin", own) != own:
            abort(403, "This form came from another site, so nothing was changed.")
        if self.token is None:
            return None
        # Browsers share cookies among a host's ports, and each port may be another study.
        cookie = f"activelearn-{request.environ['SERVER_PORT']}"
        # It rests on the token alone, so that it outlasts a restart.
        proof = hmac.digest(self.token.encode(), cookie.encode(), "sha256").hex()
        if request.method == "GET" and _same(request.args.get("token", ""), self.token):
            response = redirect("/", 303)
            response.set_cookie(cookie, proof, httponly=True, samesite="Lax")
            return response
        if not _same(request.cookies.get(cookie, ""), proof):
            abort(403, "This page needs its token. Open the whole address that serve last printed.")
        return None

    def _is_ours(self, name: str) -> bool:
        """Another site can point its own name at this machine, but cannot own a bare address."""
        if is_loopback(name) or is_loopback(self.host):
            return is_loopback(name)
        machine = socket.gethostname().lower()
        return bool(address_in(name)) or name in (self.host.lower(), machine, f"{machine}.local")


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def _harden(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "private, no-cache")
    return response
