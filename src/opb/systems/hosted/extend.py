"""Extend: upload, submit and poll. It measures boxes after turning the page upright."""

import os
import re
from typing import Any

from opb.document.loose_json import first_value
from opb.errors import OpbError
from opb.pages import POINTS_PER_INCH
from opb.systems import http, labels, markup
from opb.systems.contract import Call, Reading
from opb.systems.failures import PageFailed, Transient
from opb.systems.hosted.service import JobService, dig, job_path, need, reason
from opb.systems.upload import Upload

API_VERSION = "2026-02-09"
# Extend wraps text in tags named for its kinds of block, and tracked changes in <change>.
OWN_TAGS = "page_number barcode watermark signature key_value key value section_heading heading formula text change"
OWN_TAG = re.compile(rf"</?(?:{OWN_TAGS.replace(' ', '|')})(?:\s[^<>]*)?>")
FIGURE = re.compile(r"<figure\b(?:(?!</?figure\b).)*+</figure>", re.DOTALL)
# A caption that opens a table is the table's own.
CAPTION = re.compile(r"(<table\b[^<>]*>\s*)?<caption>((?:(?!</?caption>).)*+)</caption>", re.DOTALL)


class Extend(JobService, kw_only=True, frozen=True):
    engine: str
    engine_version: str | None = None

    def settings(self) -> dict[str, Any]:
        on = {"enabled": True}
        return {
            "engine": self.engine,
            **({"engineVersion": self.engine_version} if self.engine_version else {}),
            "target": "markdown",
            "chunkingStrategy": {"type": "page"},
            "blockOptions": {
                "text": {"agentic": on},
                "tables": {"targetFormat": "html", "agentic": on},
                "formulas": on,
                "figures": on,
            },
            "advancedOptions": {"imageConversionQuality": "high"},
        }

    def priced_model(self) -> str:
        return self.engine

    def headers(self) -> dict[str, str]:
        workspace = os.environ.get("EXTEND_WORKSPACE_ID", "").strip()
        return {"x-extend-api-version": API_VERSION} | ({"x-extend-workspace-id": workspace} if workspace else {})

    def explain(self, response: http.Response, billing: http.Billing) -> Exception | None:
        retryable, problem = dig(first_value(response.text), "retryable"), f"HTTP {response.status}: {response.message}"
        if retryable and response.status not in (429, 503):
            return Transient(problem, http.retry_after(response.headers))
        return PageFailed(problem, "outage") if retryable is False and response.status >= 500 else None

    def submit(self, file: Upload, call: Call) -> str:
        body = {"file": {"id": self.send_file(file, call, "/files/upload", "id")}, "config": self.all_settings()}
        return job_path("/parse_runs/", self.api.request(call, "POST", "/parse_runs", "submit", json=body).get("id"))

    def failure(self, reply: dict[str, Any]) -> Exception:
        name = reply.get("failureReason")
        problem = reason(name, reply.get("failureMessage"))
        if name in ("OUT_OF_CREDITS", "INVALID_CONFIG_OPTIONS"):
            return OpbError(f"{self.name}: {problem}")
        return Transient(problem) if name in ("INTERNAL_ERROR", "OCR_ERROR") else PageFailed(problem)

    def translate(self, reply: dict[str, Any]) -> Reading:
        chunks = need(reply, "output", "chunks")
        blocks = [block for chunk in chunks for block in chunk.get("blocks") or []]
        page = dig(reply, "output", "metadata", "pages", 0) or {}
        turns = (page.get("rotationApplied") or 0) // 90
        layout = labels.Layout(*_frame(blocks, page, turns), labels.EXTEND, turns)
        for block in blocks:
            box = [dig(block, "boundingBox", edge) for edge in ("left", "top", "right", "bottom")]
            layout.add(block.get("type"), box, _markdown(block.get("content") or ""))
        markdown = markup.paragraphs(*(_markdown(need(chunk, "content")) for chunk in chunks))
        model = f"{dig(reply, 'config', 'engine') or self.engine} {dig(reply, 'config', 'engineVersion') or ''}".strip()
        return Reading(markdown=markdown, blocks=layout.blocks, model=model, notes=layout.notes)

    def credits(self, reply: Any) -> Any:
        return dig(reply, "usage", "credits")


def _markdown(content: str) -> str:
    def described(figure: re.Match[str]) -> str:
        return CAPTION.sub(lambda caption: caption[0] if caption[1] else markup.picture(caption[2]), figure[0])

    return FIGURE.sub(described, OWN_TAG.sub("", re.sub("(?<=</key>)(?=<value)", " ", content)))


def _frame(blocks: list[Any], page: dict[str, Any], turns: int) -> tuple[float, float]:
    """The page size that the blocks state, unless it is missing or they overflow it: then it is not in their units."""
    width, height = (dig(blocks, 0, "metadata", "page", side) or 0 for side in ("width", "height"))
    right, bottom = (max((dig(b, "boundingBox", edge) or 0 for b in blocks), default=0) for edge in ("right", "bottom"))
    if (right <= 1.02 * width and bottom <= 1.02 * height) or not page.get("dpi"):
        return width, height
    width, height = (page[f"originalPage{side}"] * page["dpi"] / POINTS_PER_INCH for side in ("Width", "Height"))
    return (height, width) if turns % 2 else (width, height)
