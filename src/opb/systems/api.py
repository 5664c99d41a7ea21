"""A vendor's JSON API on httpx. Each call is made once, and the key goes to the configured host alone."""

import logging
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from opb.document.loose_json import first_value
from opb.systems import http, secrets
from opb.systems.contract import Call
from opb.systems.failures import PageFailed, Transient

_starting = threading.Lock()


@dataclass(frozen=True)
class Api:
    base_url: str
    key_env: str | None
    key_header: str = "Authorization"
    headers: dict[str, str] = field(default_factory=dict)
    # A vendor's own reading of an error reply: what to raise, or None for the usual.
    explain: Callable[[http.Response, http.Billing], Exception | None] = lambda response, billing: None

    def request(self, call: Call, method: str, path: str, billing: http.Billing, **content: Any) -> dict[str, Any]:
        """A successful reply's JSON. `content` is httpx's `json`, `files`, `data`, `content`, `params`, `headers`."""
        return self.checked(self.send(call, method, path, billing, **content), billing).json(billing)

    def send(self, call: Call, method: str, path: str, billing: http.Billing, **content: Any) -> http.Response:
        keys = secrets.keys_in(self.key_env)
        headers = self.headers | content.pop("headers", {})
        for key in keys:
            headers[self.key_header] = f"Bearer {key}" if self.key_header == "Authorization" else key
        url = f"{self.base_url}/{path.lstrip('/')}"
        return _exchange(call, method, url, billing, keys, headers=headers, **content)

    def checked(self, response: http.Response, billing: http.Billing) -> http.Response:
        if response.ok:
            return response
        host = urlsplit(self.base_url).netloc
        raise self.explain(response, billing) or http.status_failure(response, billing, host, self.key_env)

    def download(self, call: Call, url: str) -> Any:
        """The JSON behind a signed link, fetched without the key. After a fault, the next poll brings a fresh link."""
        if urlsplit(url).scheme not in ("https", urlsplit(self.base_url).scheme):
            raise PageFailed("the link to the result is not https", "unusable", http.LOST)
        response = _exchange(call, "GET", url, "free", secrets.keys_in(self.key_env))
        if not response.ok or (result := first_value(response.text)) is None:  # an error's text repeats the signature
            raise Transient(f"the link to the result gave HTTP {response.status} and no result")
        return result


def _exchange(
    call: Call, method: str, url: str, billing: http.Billing, keys: tuple[str, ...], **content: Any
) -> http.Response:
    import httpx

    client = connect()
    seconds = call.seconds_left()
    deadline = time.monotonic() + seconds
    timeout = httpx.Timeout(seconds, connect=min(seconds, http.CONNECT_SECONDS))
    try:
        with client.stream(method, url, timeout=timeout, **content) as response:
            return http.receive(response, deadline, billing, keys)
    except httpx.RequestError as error:
        raise http.transport_failure(error, billing, urlsplit(url).hostname or "", keys) from None


def connect() -> Any:
    with _starting:
        return _client()


@cache
def _client() -> Any:
    import httpx

    logging.getLogger("httpx").addFilter(_hide_queries)
    return httpx.Client(limits=httpx.Limits(max_connections=None, max_keepalive_connections=20))


def _hide_queries(record: logging.LogRecord) -> bool:
    """httpx logs each address in full, a signed link's secret included."""
    record.msg, record.args = re.sub(r"\?\S+", "", record.getMessage()), ()
    return True
