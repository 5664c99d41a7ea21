"""Mistral OCR: one call, answered at once."""

import re
from pathlib import Path
from typing import Any

from opb.errors import OpbError
from opb.pages import PDF
from opb.systems import http, labels, markup, upload
from opb.systems.contract import Call, Cost, Reading
from opb.systems.hosted.service import Service, dig, need

FILE_LINK = re.compile(r"!?\[[^\[\]\n]*\]\(((?:tbl|img)-\d+\.\w+)\)")
EDGES = ("top_left_x", "top_left_y", "bottom_right_x", "bottom_right_y")


class Mistral(Service, kw_only=True, frozen=True):
    model: str

    def settings(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "table_format": "html",
            "extract_header": True,
            "extract_footer": True,
            "include_blocks": True,
            "include_image_base64": False,
        }

    def priced_model(self) -> str:
        return self.model

    def explain(self, response: http.Response, billing: http.Billing) -> Exception | None:
        wrong_options = response.status == 422 or "invalid_model" in response.message
        return OpbError(f"{self.name} refused the system's options: {response.message}") if wrong_options else None

    def ask(self, page: Path, call: Call) -> Any:
        file = upload.document(page, self.limits)
        kind = "document_url" if file.media_type == PDF else "image_url"
        body = {"document": {"type": kind, kind: file.data_uri()}, **self.all_settings()}
        call.start_clock()
        return self.api.request(call, "POST", "/v1/ocr", "paid", json=body)

    def read(self, reply: Any, request: str) -> Reading:
        page = need(reply, "pages", 0)
        tables = {table["id"]: table["content"] for table in page.get("tables") or []}

        def filled(markdown: str) -> str:  # a picture's link holds only the name of a file that was not asked for
            return FILE_LINK.sub(lambda link: tables.get(link[1], ""), markdown)

        layout = labels.Layout(dig(page, "dimensions", "width"), dig(page, "dimensions", "height"), labels.MISTRAL)
        for block in page.get("blocks") or []:
            layout.add(block.get("type"), [block.get(edge) for edge in EDGES], filled(block.get("content") or ""))
        markdown = filled(markup.paragraphs(page.get("header"), need(page, "markdown"), page.get("footer")))
        return Reading(markdown=markdown, blocks=layout.blocks, model=reply.get("model"), notes=layout.notes)

    def cost(self, reply: Any) -> Cost | None:
        cost, pages = super().cost(reply), dig(reply, "usage_info", "pages_processed")
        return cost if cost is None or pages is None else Cost(cost.usd * pages, estimated=True)
