"""What each HTTP outcome means for a page. Nothing here retries: the run does, by the failure that is raised."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from opb.document.loose_json import first_value
from opb.document.text import line_of
from opb.errors import OpbError
from opb.systems import secrets
from opb.systems.contract import MAX_REPLY_BYTES
from opb.systems.failures import LOST as LOST
from opb.systems.failures import PageFailed, Throttled, Transient, Unavailable, Unreachable

# How a call is billed. A `free` one may always be repeated. A `paid` one is billed and answers at once.
# A `submit` starts a paid job, which goes on even when its reply is lost.
Billing = Literal["free", "paid", "submit"]

CONNECT_SECONDS = 10

# The names of errors in httpx, httpx2, botocore and requests.
NO_CONNECTION = re.compile(r"Connect(Error|Timeout)|EndpointConnection|Proxy|SSL|MaxRetry|UnsupportedProtocol")
NOT_SENT_WHOLE = re.compile(r"PoolTimeout|Write(Error|Timeout)")

# Words that stop a run at once. Without them it stops a little later, when other calls fail too.
ACCOUNT_FAULT = re.compile(
    r"insufficient.(quota|credit|fund|balance)|credit balance|"
    r"(usage|spend\w*|billing\w*).(hard.)?(limit|cap)|limit: 0\b",
    re.IGNORECASE,
)


@dataclass
class Response:
    status: int
    headers: Mapping[str, str]
    text: str
    keys: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def message(self) -> str:
        """The vendor's words on an error, safe to print."""
        return secrets.safe_message(words(first_value(self.text)) or self.text, self.keys)

    def json(self, billing: Billing) -> dict[str, Any]:
        body = first_value(self.text)
        if isinstance(body, dict):
            return body
        if not self.text.lstrip().startswith("{") and self.text.strip():
            said = secrets.safe_message(line_of(self.text[:100_000]), self.keys)
            raise OpbError(f"the reply is no JSON, and may be a proxy's: {said} (check the network and the address)")
        problem = f"the reply is no whole JSON object: {self.message[:100] or 'it is empty'}"
        raise Transient(problem) if billing == "free" else PageFailed(problem, "outage", LOST)


def receive(response: Any, deadline: float, billing: Billing, keys: tuple[str, ...] = ()) -> Response:
    """Read a streamed response of httpx or httpx2, within the limit on bytes and a `time.monotonic` deadline."""
    body = bytearray()
    try:
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise PageFailed(f"the reply is past the limit of {MAX_REPLY_BYTES:,} bytes", "unusable", LOST)
            if time.monotonic() > deadline:  # a gateway may send blanks to keep the line open
                raise PageFailed("no whole reply in time", "timeout", None if billing == "free" else LOST)
    except PageFailed:
        raise
    except Exception as error:  # a call whose answer had begun was accepted, as surely as any job
        accepted = billing == "paid" and response.is_success
        raise transport_failure(error, "submit" if accepted else billing, response.url.host, keys) from None
    finally:
        response.close()
    text = secrets.without_keys(body.decode("utf-8-sig", "replace"), keys)
    return Response(response.status_code, response.headers, text, keys)


def status_failure(response: Response, billing: Billing, host: str, key_env: str | None) -> Exception:
    """What to raise for a status that is no success."""
    status, pause = response.status, retry_after(response.headers)
    problem = f"HTTP {status} from {host}: {response.message}"
    if status == 401:  # its text may quote a part of the key
        return OpbError(f"{host} refused the key in {key_env} (HTTP 401)" if key_env else f"{host} wants a key")
    if status in (402, 403) or (status in (400, 429) and ACCOUNT_FAULT.search(response.text[:5000])):
        return OpbError(f"{problem} (check the account{f' of {key_env}' if key_env else ''})")
    if status < 400 or status in (404, 405, 407):  # a redirect is never followed, since the key would go along
        return OpbError(f"{problem} (check system.base_url and the model's name)")
    if status == 429:
        return Throttled(problem, pause)
    if status in (503, 529):
        return Unavailable(problem, pause)
    if status >= 500 and billing == "submit":
        return maybe_accepted(problem)
    if status in (504, 524) and billing == "paid":  # a gateway gave up waiting, and the work may go on
        return PageFailed(problem, "outage", LOST)
    if status > 500 or (status == 500 and not isinstance(first_value(response.text), dict)):
        # Only the service's own error says that the call failed. A gateway may have lost the reply to one that did not.
        return Unavailable(problem, pause, LOST if billing == "paid" else None)
    if status in (408, 409, 500):
        return Transient(problem, pause)
    return PageFailed(problem)


def transport_failure(error: BaseException, billing: Billing, host: str, keys: tuple[str, ...] = ()) -> Exception:
    """What to raise when no reply came."""
    kind = type(error).__name__
    problem = f"{host}: {secrets.safe_message(str(error), keys) or kind}"
    if NO_CONNECTION.match(kind):
        return Unreachable(f"cannot reach {problem}")
    if billing == "free" or NOT_SENT_WHOLE.match(kind):
        return Transient(problem)
    if kind.startswith("ReadTimeout"):
        return PageFailed(f"no reply in time from {host}", "timeout", LOST)
    return maybe_accepted(problem) if billing == "submit" else Transient(problem, reply=LOST)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The pause that a reply asks for, in seconds or by a date."""
    value = headers.get("retry-after", "")
    try:
        if not value:
            seconds = float(headers.get("x-ratelimit-reset", "")) - time.time()
        elif value[0].isalpha():
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        else:
            seconds = float(value)
    except (ValueError, OverflowError):
        return None
    return seconds if seconds >= 0 else None


def maybe_accepted(problem: str) -> PageFailed:
    return PageFailed(f"{problem} (the job may have started, so it was not submitted again)", "outage", LOST)


def words(body: Any) -> str:
    """The texts and codes of an error body, wherever its vendor puts them."""
    if isinstance(body, dict):  # a validation error's `input` repeats the whole request
        return " ".join(words(value) for name, value in body.items() if name not in ("input", "flagged_input"))
    if isinstance(body, list):
        return " ".join(map(words, body))
    return body if isinstance(body, str) else ""
