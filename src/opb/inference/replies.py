"""Read a page's stored replies into its answer. Pure, and done anew by every run, so a fix to an adapter is free."""

from typing import Any

from opb.config.schema import Retry
from opb.inference.store import Store
from opb.runs.records import Answer, Entry, Failure
from opb.systems.contract import Cost, Reading, System
from opb.systems.failures import PageFailed


def read_answer(system: System, page_id: str, entries: dict[str, Entry], usd_per_hour: float) -> Answer:
    from opb.document.outputs import read_outputs  # slow to import, and planning has no need of it

    entries = {request: entry for request, entry in entries.items() if entry.settled}
    answer = Answer(page_id=page_id, requests=entries, outputs={})
    for request, entry in entries.items():
        reading = entry.failure or _read(system, entry.attempts[-1].reply, request)
        if isinstance(reading, Failure):
            answer.error = answer.error or reading
        else:
            outputs = read_outputs({"html": reading.html, "markdown": reading.markdown, "blocks": reading.blocks})
            answer.notes += reading.notes + outputs.pop("notes", [])
            answer.outputs |= outputs
            answer.model = answer.model or reading.model

    attempts = [(request, attempt) for request, entry in entries.items() for attempt in entry.attempts]
    last = [entry.attempts[-1] for entry in entries.values()]
    answer.attempts = len(attempts)
    answer.seconds = _total([attempt.seconds for attempt in last])
    answer.cpu_seconds = _total([attempt.cpu_seconds for attempt in last])
    answer.peak_memory_mb = max(filter(None, (attempt.peak_memory_mb for attempt in last)), default=None)
    costs = [attempt.cost(system, request) for request, attempt in attempts if attempt.may_be_billed]
    if system.runs_on == "local" and usd_per_hour:
        costs.append(None if answer.cpu_seconds is None else Cost(answer.cpu_seconds / 3600 * usd_per_hour, True))
    if None not in costs:
        answer.cost_usd = sum(cost.usd for cost in costs if cost)
        answer.maybe_billed_usd = sum(cost.maybe_more for cost in costs if cost)
        answer.cost_estimated = any(cost.estimated for cost in costs if cost)
    return answer


def _total(parts: list[float | None]) -> float | None:
    return round(sum(filter(None, parts)), 4) if parts and None not in parts else None


def page_entries(store: Store, system: System, keys: dict[str, str]) -> dict[str, Entry]:
    """By request. A reply that could not be read may be an answer by now, after a fix to its adapter."""
    entries = store.get_all(keys)
    for request, entry in entries.items():
        if entry.attempts and not entry.settled and entry.job is None and not failure_of(system, request, entry):
            entry.settled = True
            store.put(entry)
    return entries


def failure_of(system: System, request: str, entry: Entry) -> Failure | None:
    """What is wrong with an entry's last attempt."""
    reading = entry.failure or _read(system, entry.attempts[-1].reply, request)
    return reading if isinstance(reading, Failure) else None


def has_failed(system: System, request: str, entry: Entry) -> bool:
    """Whether this request fails its page, whose other requests are then not worth buying."""
    return entry.settled and failure_of(system, request, entry) is not None


def requests_to_ask(system: System, entries: dict[str, Entry], retry_failed: Retry) -> list[str]:
    wanted = [request for request, entry in entries.items() if entry.needs_asking(retry_failed)]
    others = (has_failed(system, request, entry) for request, entry in entries.items() if request not in wanted)
    return [] if wanted and any(others) else wanted


def _read(system: System, reply: Any, request: str) -> Reading | Failure:
    try:
        return system.read(reply, request)
    except PageFailed as failure:
        return Failure(failure.cause, str(failure))
    except Exception as error:
        return Failure("unusable", f"the reply could not be read: {type(error).__name__}: {error}")
