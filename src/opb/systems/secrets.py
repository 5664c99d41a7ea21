"""Keys: where each may be sent, and how they are kept out of replies and messages."""

import json
import os
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, urlsplit

from opb.errors import OpbError

AZURE = "azure.com azure.us azure.cn cognitive.microsoft.com cognitive.microsoft.us"
# The domains to which the vendors' usual variables belong.
HOMES = {
    "ANTHROPIC_API_KEY": "anthropic.com",
    "AWS_ACCESS_KEY_ID": "amazonaws.com amazonaws.com.cn api.aws",
    "CONTENTUNDERSTANDING_KEY": AZURE,
    "DATALAB_API_KEY": "datalab.to",
    "DOCUMENTINTELLIGENCE_API_KEY": AZURE,
    "EXTEND_API_KEY": "extend.ai extend.app",
    "GEMINI_API_KEY": "googleapis.com",
    "GOOGLE_APPLICATION_CREDENTIALS": "googleapis.com",
    "LLAMA_CLOUD_API_KEY": "llamaindex.ai",
    "MISTRAL_API_KEY": "mistral.ai",
    "OPENAI_API_KEY": "openai.com",
    "OPENROUTER_API_KEY": "openrouter.ai",
    "REDUCTO_API_KEY": "reducto.ai",
}
LOOPBACK = ("localhost", "127.0.0.1", "::1")
URL_QUERY = re.compile(r"(https?://[^\s?\"']{1,2000})\?[^\s\"']+")

SIGNATURE = re.compile(r"(X-(?:Amz|Goog)-(?:Signature|Credential|Security-Token)=)[\w%./+=-]+", re.IGNORECASE)

STAND_IN = "secret"  # for a secret's value, in what keys an answer

# What this process's configs took from the environment. Any party that was sent one may echo it.
_NOT_IN_REPLIES: set[str] = set()
_NOT_IN_MESSAGES: set[str] = set()


def check_route(base_url: str, key_env: str | None) -> None:
    """Refuse an address that holds a secret, or to which this variable's key does not belong."""
    if not re.fullmatch(r"https?://(\[[0-9a-fA-F:]+\]|[\w.-]+)(:\d{1,5})?(/[^\s?#]*)?", base_url):
        raise OpbError("system.base_url must look like https://host/path, without a password or a query")
    if key_env is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", key_env):
        raise OpbError("system.key_env must be an environment variable's name, such as MY_API_KEY, and not the key")
    url = urlsplit(base_url)
    if key_env not in HOMES or url.hostname in LOOPBACK:
        return
    if not is_within(base_url, HOMES[key_env]):
        owners = (name for name, domains in HOMES.items() if is_within(base_url, domains))
        other = next(owners, "NAME, a variable of your own")
        raise OpbError(f"{key_env} is not sent to {url.hostname}: set system.key_env={other}")
    if url.scheme != "https":
        raise OpbError(f"{key_env} is not sent unencrypted: system.base_url must begin with https://")


def is_within(url: str, domains: str) -> bool:
    return any(f".{urlsplit(url).hostname}".endswith(f".{domain}") for domain in domains.split())


def keys_in(variable: str | None) -> tuple[str, ...]:
    return (read_key(variable),) if variable else ()


def read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip().strip("\"'")  # as some ways of loading a .env file leave it
    if not re.fullmatch(r"[!-~]+", key):
        raise OpbError(f"the environment variable {variable} holds no key: it is empty, or has spaces or accents")
    return key


def conceal(value: str, *, in_replies: bool = True) -> None:
    """From now on, take this value out of messages, and out of replies unless it may be no secret."""
    if in_replies or len(value) >= 8:  # a short setting, such as 2, would garble every message
        _NOT_IN_MESSAGES.add(value)
    if in_replies:
        _NOT_IN_REPLIES.add(value)


def without_keys(text: str, keys: Iterable[str] = ()) -> str:
    """A reply without the keys that it echoes. A stand-in such as `none` is left, since a page may print that word."""
    for key in sorted({*keys, *_NOT_IN_REPLIES}, key=len, reverse=True):
        if len(key) >= 20 or (len(key) >= 8 and not key.isalpha()):
            in_json = json.dumps(key)[1:-1]
            for spelling in (key, in_json, in_json.replace("/", r"\/"), repr(key)[1:-1], quote(key, safe="")):
                text = text.replace(spelling, "[key]")
    return text


def clean_reply(reply: Any) -> Any:
    """JSON-able data without the secrets of this process's configs."""
    if not _NOT_IN_REPLIES:
        return reply
    if isinstance(reply, dict):
        return {key: clean_reply(item) for key, item in reply.items()}
    if isinstance(reply, list | tuple):
        return list(map(clean_reply, reply))
    return without_keys(reply) if isinstance(reply, str) else reply


def clean_message(text: str, keys: Iterable[str] = ()) -> str:
    """A message without keys, however short, and without what a config took from the environment."""
    for key in sorted(filter(None, {*keys, *_NOT_IN_MESSAGES}), key=len, reverse=True):
        text = re.sub(rf"(?<![a-zA-Z]){re.escape(key)}(?![a-zA-Z])", "[key]", without_keys(text, [key]))
    return text


def safe_message(text: str, keys: Iterable[str] = ()) -> str:
    """Another party's words as one short line, with no key and no signed link."""
    words = URL_QUERY.sub(r"\1", clean_message(text, keys)[:2000]).split()
    return "".join(filter(str.isprintable, " ".join(words)))[:400]


def without_signatures(value: Any, name: str = "") -> Any:
    """A reply whose signed links no longer work, so that it can be stored and shared."""
    if isinstance(value, dict):
        return {key: without_signatures(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [without_signatures(item, name) for item in value]
    if isinstance(value, str) and "?" in value:
        is_link = name.lower().endswith(("url", "link", "chart_data"))
        return value.partition("?")[0] if is_link else SIGNATURE.sub(r"\1", value)
    return value
