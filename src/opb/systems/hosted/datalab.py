"""Datalab: one multipart submit, and a result that is inline or behind a signed link."""

import json
from typing import Any, ClassVar, Literal

from opb.document.text import line_of
from opb.systems import http, labels
from opb.systems.contract import Call, Cost, Reading
from opb.systems.failures import PageFailed, Throttled
from opb.systems.hosted.service import JobService, dig, job_path, multipart, need, reason
from opb.systems.upload import Limits, Upload

PAGE_QUOTA = "Page rate limit exceeded"


class Datalab(JobService, kw_only=True, frozen=True):
    mode: Literal["accurate", "balanced", "fast", "lite"]

    key_header: ClassVar = "X-Api-Key"
    limits: ClassVar = Limits(200_000_000)

    def settings(self) -> dict[str, Any]:
        return {
            "mode": self.mode,
            "output_format": "html,chunks",
            "skip_cache": True,
            "disable_image_extraction": True,
            "disable_image_captions": True,
            "additional_config": {"keep_pageheader_in_output": True, "keep_pagefooter_in_output": True},
        }

    def priced_model(self) -> str:
        return self.mode

    def submit(self, file: Upload, call: Call) -> str:
        form = {
            name: value if isinstance(value, str) else json.dumps(value) for name, value in self.all_settings().items()
        }
        reply = self.api.request(call, "POST", "/api/v1/convert", "submit", files=multipart(file), data=form)
        if reply.get("success") is False:
            raise self.failure(reply)
        return job_path("/api/v1/convert/", reply.get("request_id"))

    def status(self, reply: dict[str, Any]) -> str:
        status = super().status(reply)
        failed = reply.get("success") is False or (status == "complete" and reply.get("error"))
        return "failed" if failed and status not in ("processing", "expired") else status

    def failed_poll(self, response: http.Response) -> dict[str, Any] | None:
        over_quota = response.status == 429 and PAGE_QUOTA in response.message
        return {"status": "failed", "error": response.message, "total_cost": 0} if over_quota else None

    def failure(self, reply: dict[str, Any]) -> Exception:
        problem = reason(reply.get("error"))
        return Throttled(problem) if PAGE_QUOTA in problem else PageFailed(problem)

    def collect(self, reply: dict[str, Any], call: Call) -> dict[str, Any]:
        if not reply.get("result_url"):
            return reply
        stated = {name: value for name, value in reply.items() if value is not None}
        return {**self.api.download(call, reply["result_url"]), **stated}

    def translate(self, reply: dict[str, Any]) -> Reading:
        left, top, right, bottom = dig(reply, "chunks", "page_info", "0", "bbox") or (0, 0, 0, 0)
        layout = labels.Layout(right - left, bottom - top, labels.DATALAB, origin=(left, top))
        for block in dig(reply, "chunks", "blocks") or []:
            layout.add(block.get("block_type"), block.get("bbox"), line_of(block.get("html") or ""))
        version = json.dumps(reply["versions"], sort_keys=True).strip('"') if reply.get("versions") else self.mode
        return Reading(html=need(reply, "html"), blocks=layout.blocks, model=version, notes=layout.notes)

    def cost(self, reply: Any) -> Cost | None:
        for cents in (dig(reply, "cost_breakdown", "final_cost_cents"), dig(reply, "total_cost")):
            if cents is not None:
                return Cost(cents / 100)
        return super().cost(reply)
