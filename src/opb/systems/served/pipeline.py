"""A model behind its vendor's pipeline, which the gateway runs: a page file in, Markdown and blocks out."""

from pathlib import Path
from typing import Any

from opb import pages
from opb.document.grammars import record_part
from opb.document.labels import Layout
from opb.document.replies import as_picture, assemble, clean, in_figures
from opb.systems import upload
from opb.systems.api import Api
from opb.systems.contract import Call, Reading
from opb.systems.served.model import ServedModel


class PipelineModel(ServedModel, kw_only=True, frozen=True):
    send_pdf: bool = False
    hook: dict[str, str] = {}  # noqa: RUF012  # msgspec copies a default

    default_workers = 16

    def ask(self, page: Path, call: Call) -> Any:
        as_it_is = self.send_pdf and pages.is_pdf(page)
        content = page.read_bytes() if as_it_is else upload.encode(self.image.of(page)).content

        def send(url: str, server: dict[str, Any]) -> dict[str, Any]:
            call.start_clock()
            return Api(url, self.key_env).request(call, "POST", "/parse", "free", content=content, params=self.hook)

        return self.ask_replicas(send)

    def read(self, reply: Any, request: str) -> Reading:
        parts = [record_part(block, self.grammar) for block in reply["blocks"]]
        reading = Reading(**assemble(parts, self.grammar, reply.get("size", (1, 1)), turns=reply.get("turns", 0)))
        if reply["markdown"] is not None:
            markdown = f"\n{reply['markdown']}\n"
            for part in parts:
                if (part.label or "").lower() == "chart" and (data := part.content.strip()):  # no text of the page
                    markdown = markdown.replace(f"\n{data}\n", f"\n{as_picture(data)}\n", 1)
            label_of = Layout(labels=self.grammar.labels).label
            pictured = (part.content for part in parts if label_of(part.label) == "figure")
            reading.markdown = clean(in_figures(markdown, pictured), self.grammar)
        reading.notes += reply.get("notes", [])
        return self.signed(reading, reply)
