"""Running JavaScript (V8). It may be called from any thread, and after a fork."""

import atexit
import ctypes
import json
import os
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

_lock = threading.Lock()
_engines: dict[tuple[Path, ...], Any] = {}


def call(scripts: Iterable[Path], function: str, *arguments: Any) -> Any:
    """What a global function of some scripts returns for some arguments, all as JSON. A call is slow, so pass a batch.

    Each list of scripts is loaded once, at its first use, into a global scope of its own.
    """
    code = f"JSON.stringify({function}(...JSON.parse({json.dumps(json.dumps(arguments))})) ?? null)"
    scripts = tuple(scripts)
    with _lock:
        if scripts not in _engines:
            _engines[scripts] = _started(scripts)
        return json.loads(_engines[scripts].eval(code))


def _started(scripts: tuple[Path, ...]) -> Any:
    from py_mini_racer import MiniRacer, init_mini_racer

    # With threads of its own, V8 could not be used after a fork. Its last tier of optimizing takes longer than it
    # saves on a few thousand expressions. Protection keys would lock out each thread older than V8, such as the main
    # one when a worker thread starts it.
    flags = ["--single-threaded", "--max-opt=2", "--no-memory-protection-keys"]
    init_mini_racer(flags=flags, ignore_duplicate_init=True)
    with ThreadPoolExecutor(1) as thread:  # or it would adopt the caller's event loop, and end with it
        engine = thread.submit(MiniRacer).result()
    for script in scripts:
        engine.eval(script.read_text(encoding="utf-8") + "\n;0")
    return engine


@atexit.register
def _close() -> None:
    with _lock:
        while _engines:
            _engines.popitem()[1].close()


def _abandon_parents_engines() -> None:
    """A fork copies an engine without its threads. Closing the copy would wait for them, so it is never freed."""
    while _engines:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(_engines.popitem()[1]))
    _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_abandon_parents_engines)
