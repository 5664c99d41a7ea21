"""Read a page's stored replies into its answer. Pure, and done anew by every run, so a fix to an adapter is free."""

from typing import Any

import msgspec

from opb.config.schema import Retry
from opb.runs.records import Answer, Entry, Failure
from opb.systems.contract import Reading, System
from opb.systems.failures import PageFailed


def read_answer(system: System, page_id: str, entries: dict[str, Entry]) -> Answer:
    entries = {request: entry for request, entry in entries.items() if entry.settled}
    answer = Answer(page_id=page_id, requests=entries, outputs={})
    for request, entry in entries.items():
        reading = entry.failure or _read(system, entry.attempts[-1].reply, request)
        if isinstance(reading, Failure):
            answer.error = answer.error or reading
        else:
            answer.outputs |= _outputs(reading)
            answer.model = answer.model or reading.model
            answer.notes += reading.notes

    attempts = [(request, attempt) for request, entry in entries.items() for attempt in entry.attempts]
    costs = [attempt.cost(system, request) for request, attempt in attempts if attempt.may_be_billed]
    if None not in costs:
        answer.cost_usd = sum(cost.usd for cost in costs if cost)
        answer.cost_estimated = any(cost.estimated for cost in costs if cost)
    times = [entry.attempts[-1].seconds for entry in entries.values()]
    if times and None not in times:
        answer.seconds = round(sum(filter(None, times)), 3)
    answer.attempts = len(attempts)
    return answer


def has_failed(system: System, request: str, entry: Entry) -> bool:
    """Whether this request fails its page, whose other requests are then not worth buying."""
    return entry.settled and isinstance(entry.failure or _read(system, entry.attempts[-1].reply, request), Failure)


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


def _outputs(reading: Reading) -> dict[str, Any]:
    if reading.html is None and reading.markdown is not None:
        from opb.document.markdown import to_html

        reading = msgspec.structs.replace(reading, html=to_html(reading.markdown))
    outputs = {"html": reading.html, "markdown": reading.markdown, "blocks": reading.blocks}
    return {name: value for name, value in outputs.items() if value is not None}
