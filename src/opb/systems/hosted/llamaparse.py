"""LlamaParse: one multipart submit. The result, and a little later its bill, are fetched when the job has ended."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, ClassVar, Literal

from opb.document.replies import in_figures
from opb.systems import labels, markup
from opb.systems.contract import Call, Reading
from opb.systems.failures import PageFailed
from opb.systems.hosted import service
from opb.systems.hosted.service import JobService, dig, job_path, multipart, need, reason
from opb.systems.upload import Limits, Upload

BILL_TRIES = 3


class LlamaParse(JobService, kw_only=True, frozen=True):
    tier: Literal["agentic_plus", "agentic", "cost_effective", "fast"]
    version: str

    limits: ClassVar = Limits(200_000_000)

    def settings(self) -> dict[str, Any]:
        return {
            "tier": self.tier,
            "version": self.version,
            "disable_cache": True,
            "output_options": {"markdown": {"tables": {"output_tables_as_markdown": False}}},
        }

    def priced_model(self) -> str:
        return self.tier

    def submit(self, file: Upload, call: Call) -> str:
        form = {"configuration": json.dumps(self.all_settings())}
        reply = self.api.request(call, "POST", "/api/v2/parse/upload", "submit", files=multipart(file), data=form)
        return job_path("/api/v2/parse/", reply.get("id"))

    def status(self, reply: dict[str, Any]) -> str:
        return str(dig(reply, "job", "status"))

    def failure(self, reply: dict[str, Any]) -> Exception:
        return PageFailed(reason(dig(reply, "job", "error_message") or self.status(reply)))

    def collect(self, reply: dict[str, Any], call: Call) -> dict[str, Any]:
        reply = self.api.request(call, "GET", call.job, "free", params={"expand": ["markdown", "items", "usage"]})
        call.stop_clock()
        with suppress(PageFailed):  # the answer is in hand, and its cost can be estimated
            for _ in range(BILL_TRIES):
                if self.credits(reply) is None:
                    call.sleep(2 * service.SHORTEST_PAUSE)
                    bill = self.api.request(call, "GET", call.job, "free", params={"expand": "usage"})
                    need(reply, "job")["usage"] = dig(bill, "job", "usage")
        return reply

    def translate(self, reply: dict[str, Any]) -> Reading:
        page, structure = need(reply, "markdown", "pages", 0), dig(reply, "items", "pages", 0) or {}
        if page.get("success") is False:
            raise PageFailed(reason(page.get("error")))
        markdown = markup.paragraphs(page.get("header"), need(page, "markdown"), page.get("footer"))
        layout = labels.Layout(structure.get("page_width", 0), structure.get("page_height", 0), labels.LLAMAPARSE)
        if structure.get("success") is False:
            layout.note(f"no blocks: {reason(structure.get('error'))}")
        pictured = []  # such as the data of a chart, or the words of a seal
        for item in _all_items(structure):
            text, boxes = item.get("md") or "", item.get("bbox") or []
            for box in boxes:
                end = box.get("end_index")
                words = text[box.get("start_index") : None if end is None else end + 1]
                layout.add(box.get("label") or item.get("type"), labels.corners(box, "x", "y", "w", "h"), words)
            if boxes and all(layout.label(box.get("label") or item.get("type")) == "figure" for box in boxes):
                pictured.append(text if text in markdown else item.get("html") or "")
        markdown = in_figures(markdown, pictured)
        model = f"{dig(reply, 'job', 'tier') or self.tier} {self.version}"
        return Reading(markdown=markdown, blocks=layout.blocks, model=model, notes=layout.notes)

    def credits(self, reply: Any) -> Any:
        return dig(reply, "job", "usage", "credits")


def _all_items(parent: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for item in parent.get("items") or []:
        yield item
        yield from _all_items(item)
