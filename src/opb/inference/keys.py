"""The key under which a reply is stored: the hash of the page, and of all else that can change the reply."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from opb.systems.contract import System
from opb.util.hashing import digest


class PageToAsk(NamedTuple):
    page_id: str
    file: Path
    sha256: str
    keys: dict[str, str]  # by request


def requests_for(system: System, outputs: Collection[str]) -> list[str]:
    """A page's requests: for the outputs that it needs and the system gives."""
    wanted = {"html" if output == "markdown" else output for output in outputs}
    given = [output for output in system.gives() if output in wanted]
    return system.requests(given) if given else []


def identities(system: System) -> dict[str, str]:
    requests = {request for output in system.gives() for request in system.requests([output])}
    return {
        request: digest(system.identity(request)) for request in sorted({*requests, *system.requests(system.gives())})
    }


def answer_key(identity: str, page_hash: str) -> str:
    return hashlib.sha256(f"{identity} {page_hash}".encode()).hexdigest()
