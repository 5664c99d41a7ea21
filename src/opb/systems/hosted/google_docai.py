"""Google Document AI's layout parser, through its client. It returns a tree, from which the HTML is built here."""

import importlib
import io
import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from opb import pages
from opb.errors import OpbError
from opb.systems import http, labels, markup, secrets, upload
from opb.systems.contract import Call, Reading
from opb.systems.failures import PageFailed, Unreachable
from opb.systems.hosted.service import Service, dig, need, reason
from opb.util.imports import needing_extra

PROCESSOR = re.compile(r"projects/[\w.:-]+/locations/([a-z0-9-]+)/processors/\w+")
TAGS = {"title": "h1", "subtitle": "h2"} | {f"heading-{level}": f"h{level}" for level in range(1, 6)}

Node = dict[str, Any]


class GoogleDocAI(Service, kw_only=True, frozen=True):
    processor: str | None = None
    version: str

    limits: ClassVar = upload.Limits(20_000_000)

    def settings(self) -> dict[str, Any]:
        return {"processOptions": {"layoutConfig": {"returnBoundingBoxes": True}}}

    def priced_model(self) -> str:
        return self.version

    def address(self) -> str:
        if not (processor := PROCESSOR.fullmatch(self.processor or "")):
            raise OpbError(f"{self.name} needs system.processor=projects/PROJECT/locations/LOCATION/processors/ID")
        return self.base_url or f"https://{processor[1]}-documentai.googleapis.com"

    def prepare(self) -> None:
        with needing_extra("google-docai"):
            importlib.import_module("google.cloud.documentai_v1")
        super().prepare()
        self.client  # noqa: B018 (made once, before the threads start)

    @cached_property
    def client(self) -> Any:
        import google.auth
        from google.cloud import documentai_v1

        options = {"api_endpoint": self.address()}
        try:
            credentials, _ = google.auth.default()
        except google.auth.exceptions.GoogleAuthError:  # its message may quote what the variable holds
            raise OpbError("GOOGLE_APPLICATION_CREDENTIALS must name a file of Google credentials") from None
        return documentai_v1.DocumentProcessorServiceClient(
            credentials=credentials, transport="rest", client_options=options
        )

    def ask(self, page: Path, call: Call) -> Any:
        import requests
        from google.api_core.exceptions import GoogleAPICallError
        from google.auth.exceptions import RefreshError, TransportError
        from google.cloud.documentai_v1 import ProcessRequest, ProcessResponse
        from google.protobuf.json_format import ParseError

        request = ProcessRequest.from_json(json.dumps(self.all_settings()))
        request.name = f"{self.processor}/processorVersions/{self.version}"
        request.raw_document = {"content": self._pdf(page), "mime_type": pages.PDF}
        client, host = self.client, self.address().partition("//")[2]
        call.start_clock()
        try:
            reply = client.process_document(request, retry=None, timeout=call.seconds_left())
        except GoogleAPICallError as error:
            keys = (error.response.request.headers.get("Authorization", "").removeprefix("Bearer "),)
            response = http.Response(error.response.status_code, error.response.headers, error.response.text, keys)
            raise http.status_failure(response, "paid", host, self.key_env) from None
        except RefreshError:
            raise OpbError(f"Google refused the credentials in {self.key_env}") from None
        except TransportError as error:
            raise Unreachable(f"cannot reach Google's sign-in: {secrets.safe_message(str(error))}") from None
        except requests.RequestException as error:  # whether a connection was made shows in what it wraps
            wrapped = error.args[0] if error.args and isinstance(error.args[0], Exception) else error
            raise http.transport_failure(wrapped, "paid", host) from None
        except (ParseError, UnicodeDecodeError):
            raise PageFailed("the reply is no document", "unusable", http.LOST) from None
        return json.loads(ProcessResponse.to_json(reply, always_print_fields_with_no_presence=False))

    def read(self, reply: Any, request: str) -> Reading:
        if dig(reply, "document", "error", "code"):
            raise PageFailed(reason(reply["document"]["error"]))
        layout = labels.Layout(labels=labels.GOOGLE_DOCAI)
        html = _flow(need(reply, "document", "documentLayout").get("blocks"), layout)
        return Reading(html=html, blocks=layout.blocks, model=self.version, notes=layout.notes)

    def _pdf(self, page: Path) -> bytes:
        """The layout parser is not known to take images."""
        if pages.is_pdf(page) and page.stat().st_size <= self.limits.max_bytes:
            return upload.document(page, self.limits).content
        file = io.BytesIO()
        upload.render(page, long_edge=4000).save(file, "PDF", resolution=300, quality=92)
        return file.getvalue()


def _flow(nodes: list[Node] | None, layout: labels.Layout) -> str:
    return "\n".join(_node(node, layout) for node in nodes or [])


def _node(node: Node, layout: labels.Layout) -> str:
    """A node's HTML. Its block goes to `layout`."""
    corners = dig(node, "boundingBox", "normalizedVertices") or []
    box = [corner.get(axis, 0) for corner in corners for axis in "xy"]  # a zero is left out of the JSON
    if (text := node.get("textBlock")) is not None:
        layout.add(text.get("type", "paragraph"), box, text.get("text"))
        return markup.element(TAGS.get(text.get("type"), "p"), text.get("text", "")) + _flow(text.get("blocks"), layout)
    if (table := node.get("tableBlock")) is not None:
        layout.add("table", box, _text(table))
        rows = [_row(row, kind == "headerRows") for kind in ("headerRows", "bodyRows") for row in table.get(kind, [])]
        return f"<table>{markup.element('caption', table.get('caption', ''))}{''.join(rows)}</table>"
    if (listing := node.get("listBlock")) is not None:
        layout.add("list", box, _text(listing))
        tag = "ol" if listing.get("type") == "ordered" else "ul"
        items = "".join(f"<li>{_inner(entry)}</li>" for entry in listing.get("listEntries", []))
        return f"<{tag}>{items}</{tag}>"
    if (image := node.get("imageBlock")) is not None:
        layout.add("figure", box)
        description = markup.paragraphs(image.get("imageText"), dig(image, "annotations", "description"))
        return f"<figure>{markup.picture(description)}</figure>"
    layout.note("a block of an unknown kind was left out")
    return ""


def _row(row: Node, header: bool) -> str:
    cells = (
        markup.cell(_inner(cell), header=header, rows=cell.get("rowSpan", 1), columns=cell.get("colSpan", 1))
        for cell in row.get("cells", [])
    )
    return f"<tr>{''.join(cells)}</tr>"


def _inner(holder: Node) -> str:
    """What a cell or a list's entry holds: lines, not paragraphs, and no blocks of their own."""
    return (
        _flow(holder.get("blocks"), labels.Layout()).replace("</p>\n<p>", "<br>").replace("<p>", "").replace("</p>", "")
    )


def _text(tree: Any) -> str:
    if isinstance(tree, dict):
        return " ".join(filter(None, [tree.get("text"), *map(_text, tree.values())]))
    return " ".join(filter(None, map(_text, tree))) if isinstance(tree, list) else ""
