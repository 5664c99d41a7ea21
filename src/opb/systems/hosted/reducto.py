"""Reducto: upload, submit, and a result that is inline or behind a signed link."""

import re
from typing import Any, ClassVar

from opb.errors import OpbError
from opb.systems import http, labels, markup
from opb.systems.contract import Call, Reading
from opb.systems.failures import PageFailed, Transient
from opb.systems.hosted.service import JobService, dig, job_path, need, reason
from opb.systems.upload import Limits, Upload

MAY_PASS = re.compile(
    r"(CAPACITY_)?TIMEOUT|INTERNAL_ERROR|SERVICE_UNAVAILABLE|QUEUE_FULL|RATE_LIMIT|LLM_PROVIDER_ERROR|GPU_"
)
DOCUMENT_FAULT = re.compile(r"\b(document|file|pdf|password)(\b|_)", re.IGNORECASE)


class Reducto(JobService, kw_only=True, frozen=True):
    model: str | None = "r-1"

    limits: ClassVar = Limits(100_000_000)

    def settings(self) -> dict[str, Any]:
        return {
            "settings": {"model": self.model} if self.model else {},
            "formatting": {"table_output_format": "html"},
            "retrieval": {"chunking": {"chunk_mode": "disabled"}},
        }

    def priced_model(self) -> str | None:
        return self.model

    def explain(self, response: http.Response, billing: http.Billing) -> Exception | None:
        about_the_page = response.status == 403 and DOCUMENT_FAULT.search(response.message)
        return PageFailed(f"HTTP 403: {response.message}") if about_the_page else None

    def submit(self, file: Upload, call: Call) -> str:
        body = {"input": self.send_file(file, call, "/upload", "file_id"), **self.all_settings()}
        return job_path("/job/", self.api.request(call, "POST", "/parse_async", "submit", json=body).get("job_id"))

    def failure(self, reply: dict[str, Any]) -> Exception:
        name, problem = str(dig(reply, "error", "name")), reason(reply.get("error") or reply.get("reason"))
        if name in ("INVALID_CONFIG", "AUTH_ERROR"):
            return OpbError(f"{self.name}: {problem}")
        return Transient(problem) if MAY_PASS.match(name) else PageFailed(problem)

    def collect(self, reply: dict[str, Any], call: Call) -> dict[str, Any]:
        if dig(reply, "result", "result", "type") == "url":
            result = self.api.download(call, reply["result"]["result"]["url"])
            reply["result"]["result"] = {"chunks": result} if isinstance(result, list) else result
        return reply

    def translate(self, reply: dict[str, Any]) -> Reading:
        chunks = need(reply, "result", "result", "chunks")
        layout = labels.Layout(labels=labels.REDUCTO)
        for block in (block for chunk in chunks for block in chunk.get("blocks") or []):
            box = labels.corners(block.get("bbox"), "left", "top", "width", "height")
            layout.add(block.get("type"), box, "" if self._describes(block) else block.get("content"))
        markdown = markup.paragraphs(*map(self._markdown, chunks))
        model = dig(reply, "result", "usage", "usage_breakdown", "parse_model") or self.model
        return Reading(markdown=markdown, blocks=layout.blocks, model=model, notes=layout.notes)

    def credits(self, reply: Any) -> Any:
        return dig(reply, "result", "usage", "credits")

    def _describes(self, block: dict[str, Any]) -> bool:
        return block.get("type") == "Figure" and "r-1" in (self.model, dig(block, "extra", "model"))

    def _markdown(self, chunk: dict[str, Any]) -> str:
        """Descriptions move into `alt`. Going block by block spares printed words that equal one."""
        content, parts, done = need(chunk, "content"), [], 0
        for block in chunk.get("blocks") or []:
            words = (block.get("content") or "").strip()
            if words and (start := content.find(words, done)) >= 0:
                figure = f"<figure>{markup.picture(words)}</figure>"
                parts += [content[done:start], figure if self._describes(block) else words]
                done = start + len(words)
        return "".join([*parts, content[done:]])
