"""One chat completion through the `openai` client, and what its reply says."""

import re
import threading
import time
from typing import Any
from urllib.parse import urlsplit

import msgspec

from opb.errors import OpbError
from opb.systems import http, secrets
from opb.systems.contract import Call
from opb.systems.failures import PageFailed, Throttled
from opb.systems.upload import Upload

REFUSALS = ("content_filter", "recitation", "safety", "prohibited_content", "blocklist", "spii", "refusal")
CUTS = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
REFUSED = re.compile(
    r"content.(filter|policy|management)|moderation|flagged|guardrail|safety|recitation|prohibited.content", re.I
)
# Faults of the account or the config, whatever their status: they would fail every page.
MISCONFIGURED = re.compile(
    r"insufficient_quota|billing|credit balance|api.key|not a valid model|model_not_found|unsupported.(parameter|value)"
    r"|unknown.(parameter|name)|location is not supported|workspace.id|max_(completion_|output_)?tokens",
    re.I,
)
# The client adds headers from OPENAI_* variables, which other hosts must not see.
PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"}


class ChatClient:
    """A chat server. Making one is free: the client is imported, and the key read, at the first call."""

    def __init__(
        self, base_url: str, key_env: str | None, billing: http.Billing = "paid", headers: dict[str, str] | None = None
    ) -> None:
        self.base_url = base_url
        self.key_env = key_env
        self.billing = billing
        self.headers = headers or {}
        self.host = urlsplit(base_url).netloc
        self._address = f"{base_url.rstrip('/')}/chat/completions"
        self._lock = threading.Lock()
        self._client: Any = None

    def complete(self, body: dict[str, Any], call: Call) -> dict[str, Any]:
        """Post `body` once, and return the completion as it came."""
        response = self._post(body, call)
        if not response.ok:
            raise self._failure(response)
        completion = response.json(self.billing)
        # A gateway has sent its 200 before the model fails.
        choice = first_choice(completion)
        if (error := completion.get("error") or choice.get("error")) or choice.get("finish_reason") == "error":
            code = error.get("code") if isinstance(error, dict) else None
            status = code if isinstance(code, int) and code >= 400 else 500
            failure = self._failure(http.Response(status, {}, msgspec.json.encode(error).decode(), response.keys))
            if isinstance(failure, PageFailed) and completion.get("usage"):
                failure.reply = completion
            raise failure
        if not (choice or completion.get("usage")):
            raise PageFailed(f"the reply is no chat completion: {response.message[:200]}", reply=http.LOST)
        return completion

    def connect(self) -> Any:
        with self._lock:
            self._client = self._client or self._new_client()
        return self._client

    def _new_client(self) -> Any:
        import openai

        class PlainClient(openai.OpenAI):
            @property
            def default_headers(self) -> dict[str, Any]:
                return {name: value for name, value in super().default_headers.items() if name.lower() in PLAIN_HEADERS}

        def set_headers(request: Any) -> None:
            for name in set(request.headers) - PLAIN_HEADERS:
                del request.headers[name]
            request.headers.update(self.headers)
            for key in secrets.keys_in(self.key_env):
                request.headers["Authorization"] = f"Bearer {key}"

        def stop_at_error(response: Any) -> None:  # the client would read an error's body without a limit
            if not response.is_success:
                deadline = time.monotonic() + http.CONNECT_SECONDS
                raise openai.OpenAIError(http.receive(response, deadline, "free", secrets.keys_in(self.key_env)))

        hooks: dict[str, Any] = {"request": [set_headers], "response": [stop_at_error]}
        transport = openai.DefaultHttpxClient(follow_redirects=False, event_hooks=hooks)
        return PlainClient(base_url=self.base_url, api_key="unused", max_retries=0, http_client=transport)

    def _post(self, body: dict[str, Any], call: Call) -> http.Response:
        import httpx2
        import openai

        client, keys, content = self.connect(), secrets.keys_in(self.key_env), msgspec.json.encode(body)
        call.start_clock()
        seconds = call.seconds_left()
        deadline = time.monotonic() + seconds
        options = {"timeout": openai.Timeout(seconds, connect=min(seconds, http.CONNECT_SECONDS))}
        try:
            raw = client.post(self._address, cast_to=httpx2.Response, content=content, options=options, stream=True)
            return http.receive(raw, deadline, self.billing, keys)
        except (openai.OpenAIError, httpx2.RequestError) as error:
            if error.args and isinstance(error.args[0], http.Response):
                return error.args[0]
            cause = error.__cause__ if isinstance(error, openai.OpenAIError) else error
            raise http.transport_failure(cause or error, self.billing, self.host, keys) from None

    def _failure(self, response: http.Response) -> Exception:
        status, pause = response.status, http.retry_after(response.headers)
        problem = f"HTTP {status} from {self.host}: {response.message}"
        if status in (400, 422) and MISCONFIGURED.search(problem):
            return OpbError(f"{problem} (check {self.key_env or 'the server'} and the system's options)")
        if status in (400, 403) and REFUSED.search(response.message):
            return PageFailed(problem, "refusal")
        if status == 402 and "retry-after" in response.headers:  # a passing hold on spending
            return Throttled(problem, pause)
        return http.status_failure(response, self.billing, self.host, self.key_env)


def image_part(image: Upload, detail: str | None = None) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": image.data_uri(), **({"detail": detail} if detail else {})}}


def text_part(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def first_choice(completion: dict[str, Any]) -> dict[str, Any]:
    choices = completion.get("choices")
    return choices[0] if choices and isinstance(choices, list) and isinstance(choices[0], dict) else {}


def is_cut(completion: dict[str, Any]) -> bool:
    return any(reason in CUTS for reason in _finish_reasons(completion))


def text_of(completion: dict[str, Any]) -> str:
    """The reply's text, cut or whole. Raises for a refusal, and for what is no completion."""
    choice = first_choice(completion)
    message = choice.get("message")
    for reason in _finish_reasons(completion):
        if reason.startswith(REFUSALS):
            raise PageFailed(f"refused: {secrets.safe_message(reason)}", "refusal")
    if not isinstance(message, dict):
        raise PageFailed("the reply holds no message", "unusable")
    if message.get("refusal"):
        raise PageFailed(f"refused: {secrets.safe_message(str(message['refusal']))}", "refusal")
    content = message.get("content") or ""
    if isinstance(content, list):  # some servers answer in parts
        content = "".join(part.get("text", "") for part in content if isinstance(part, dict))
    if not isinstance(content, str):
        raise PageFailed("the reply's content is no text", "unusable")
    return content


def _finish_reasons(completion: dict[str, Any]) -> list[str]:
    choice = first_choice(completion)
    return [str(choice.get(name) or "").lower() for name in ("finish_reason", "native_finish_reason")]
