"""What the server asks of a request. Any site that the user visits can send one to loopback."""

import json
import re
from typing import Any, TypeVar

import bottle

MAX_BYTES = 64 * 1024

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # Another game, or another version, may be served on this port tomorrow.
    "Cache-Control": "no-store",
}

# Any port, so that a forwarded one works. A rebound DNS name fails by its name.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?", re.IGNORECASE)

T = TypeVar("T")


def check_sender(environ: dict[str, Any]) -> None:
    host = environ.get("HTTP_HOST", "")
    if not _OWN_HOST.fullmatch(host):
        raise bottle.HTTPError(403, "This page is served only as 127.0.0.1 or localhost.")
    if environ.get("HTTP_ORIGIN", f"http://{host}") != f"http://{host}":
        raise bottle.HTTPError(403, "Requests from other origins are refused.")


def read_body(environ: dict[str, Any]) -> dict[str, Any]:
    # A form on another site cannot send this type.
    if environ.get("CONTENT_TYPE", "").partition(";")[0].strip().lower() != "application/json":
        raise bottle.HTTPError(415, "The request must be JSON.")
    length = environ.get("CONTENT_LENGTH", "")
    if not re.fullmatch("[0-9]{1,18}", length):
        raise bottle.HTTPError(411, "The request must state its length.")
    if int(length) > MAX_BYTES:
        raise bottle.HTTPError(413, f"The request is larger than {MAX_BYTES // 1024} KB.")
    try:
        body = json.loads(environ["wsgi.input"].read(int(length)))
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise bottle.HTTPError(400, "The request must be a JSON object.")
    return body


def field(body: dict[str, Any], name: str, kind: type[T]) -> T:
    value = body.get(name)
    if not isinstance(value, kind):
        raise bottle.HTTPError(400, f"The request needs `{name}`, of type {kind.__name__}.")
    return value
