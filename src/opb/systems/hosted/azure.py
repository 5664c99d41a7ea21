"""Azure's Content Understanding and Document Intelligence, which differ in little but their fields' names."""

import os
import re
from collections.abc import Iterator
from typing import Any, ClassVar
from urllib.parse import quote, urlsplit

from opb.errors import OpbError
from opb.systems import labels, markup, secrets
from opb.systems.contract import Call, Reading
from opb.systems.failures import PageFailed, Transient
from opb.systems.hosted.service import JobService, dig, job_path, need, reason
from opb.systems.upload import Limits, Upload

FURNITURE = re.compile(r'<!--\s*Page(?:Header|Footer|Number)(:|=")((?:(?!-->|<!--).)*+)-->', re.DOTALL)
# The brackets hold the words printed in a figure, and the title a description.
FIGURE = re.compile(r'!\[((?:(?!!\[|\]\(figures/).)*+)\]\(figures/[\w.]+(?: "((?:(?!"\)|!\[).)*+)")?\)', re.DOTALL)


class Azure(JobService, kw_only=True, frozen=True):
    model: str
    api_version: str
    endpoint_env: str

    incidental: ClassVar = JobService.incidental | {"endpoint_env", "base_url"}
    key_header: ClassVar = "Ocp-Apim-Subscription-Key"
    limits: ClassVar = Limits(200_000_000, long_edge=10_000, short_edge=50)
    submit_path: ClassVar[str]
    results_path: ClassVar[str]

    def priced_model(self) -> str:
        return self.model

    def identity(self, request: str) -> dict[str, Any]:
        """Every resource on Azure is the same service, so a teammate needs none of ours. Any other host is not."""
        endpoint = self._endpoint()
        stand_in = endpoint and not secrets.is_within(endpoint, secrets.AZURE)
        return super().identity(request) | {"base_url": self.address() if stand_in else "azure"}

    def address(self) -> str:
        if not self._endpoint():
            raise OpbError(f"{self.name} needs your resource's endpoint, in {self.endpoint_env} or system.base_url")
        secrets.check_route(self._endpoint(), self.key_env)
        return self._endpoint()

    def keys(self) -> list[str]:
        return super().keys() + ([] if self.base_url else [self.endpoint_env])

    def submit(self, file: Upload, call: Call) -> str:
        path, headers = self.submit_path.format(quote(self.model)), {"Content-Type": self.content_type(file)}
        query = {"api-version": self.api_version, **self.all_settings()}
        response = self.api.send(call, "POST", path, "submit", params=query, headers=headers, content=file.content)
        # Only the job's id is taken from the address that comes back, so the key cannot be led to another host.
        location = self.api.checked(response, "submit").headers.get("operation-location", "")
        job = job_path(self.results_path.format(quote(self.model)), urlsplit(location).path.rpartition("/")[2])
        return f"{job}?api-version={quote(self.api_version)}"

    def content_type(self, file: Upload) -> str:
        return file.media_type

    def failure(self, reply: dict[str, Any]) -> Exception:
        problem = reason(reply.get("error") or reply.get("status"))
        may_pass = dig(reply, "error", "code") in ("InternalServerError", "ServiceUnavailable")
        return Transient(problem) if may_pass else PageFailed(problem)

    def reading(self, root: dict[str, Any], markdown: str, version: str | None) -> Reading:
        layout = labels.Layout(dig(root, "pages", 0, "width"), dig(root, "pages", 0, "height"), labels.AZURE)
        for name, part, text in sorted(_blocks(root), key=lambda block: _spans(block[1])[:1]):
            layout.add(name, _polygon(part), text)
        markdown = FURNITURE.sub(_furniture, markdown)
        markdown = FIGURE.sub(lambda figure: f"<figure>{markup.picture(figure[2])}{figure[1]}</figure>", markdown)
        model = f"{self.model} {version or self.api_version}"
        return Reading(markdown=markdown, blocks=layout.blocks, model=model, notes=layout.notes)

    def _endpoint(self) -> str:
        return self.base_url or os.environ.get(self.endpoint_env, "").strip().rstrip("/")


class ContentUnderstanding(Azure, kw_only=True, frozen=True):
    submit_path: ClassVar = "/contentunderstanding/analyzers/{}:analyzeBinary"
    results_path: ClassVar = "/contentunderstanding/analyzerResults/"

    def settings(self) -> dict[str, Any]:
        return {"stringEncoding": "codePoint"}

    def translate(self, reply: dict[str, Any]) -> Reading:
        result = need(reply, "result")
        root = dig(result, "contents", 0) or {}  # a blank page may have no contents, or no Markdown in them
        markdown = need(root, "markdown") if root.get("paragraphs") else root.get("markdown") or ""
        return self.reading(root, markdown, result.get("apiVersion"))


class DocumentIntelligence(Azure, kw_only=True, frozen=True):
    submit_path: ClassVar = "/documentintelligence/documentModels/{}:analyze"
    results_path: ClassVar = "/documentintelligence/documentModels/{}/analyzeResults/"

    def settings(self) -> dict[str, Any]:
        return {"outputContentFormat": "markdown", "stringIndexType": "unicodeCodePoint"}

    def content_type(self, file: Upload) -> str:
        return "application/octet-stream"

    def translate(self, reply: dict[str, Any]) -> Reading:
        root = need(reply, "analyzeResult")
        markdown = need(root, "content") if root.get("paragraphs") else root.get("content") or ""
        return self.reading(root, markdown, root.get("apiVersion"))


def _furniture(comment: re.Match[str]) -> str:
    text = comment[2].strip()
    return text if comment[1] == ":" else text.removesuffix('"')


def _blocks(root: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], str | None]]:
    """Each block's label, part and text. Paragraphs that repeat a cell, a caption or a formula are left out."""
    parts: list[tuple[str, dict[str, Any], str | None]] = []
    for kind in ("table", "figure"):
        for part in root.get(f"{kind}s") or []:
            parts.append((kind, part, " ".join(cell.get("content") or "" for cell in part.get("cells") or [])))
            parts += [("caption", caption, caption.get("content")) for caption in [part.get("caption")] if caption]
            parts += [("footnote", note, note.get("content")) for note in part.get("footnotes") or []]
    formulas = dig(root, "pages", 0, "formulas") or []
    parts += [("equation", formula, formula.get("value")) for formula in formulas if formula.get("kind") == "display"]
    yield from parts

    taken = [span for name, part, _ in parts if name not in ("figure", "equation") for span in _spans(part)]
    equations = [span for name, part, _ in parts if name == "equation" for span in _spans(part)]
    for paragraph in root.get("paragraphs") or []:
        start, end = next(iter(_spans(paragraph)), (-1, -1))
        # A paragraph may begin with a formula and go on; `$$` and line breaks around one do not count.
        is_formula = any(first < end and start < last and end - start <= last - first + 8 for first, last in equations)
        if not is_formula and not any(first <= start < last for first, last in taken):
            yield paragraph.get("role") or "text", paragraph, paragraph.get("content")


def _spans(part: dict[str, Any]) -> list[tuple[int, int]]:
    spans = part.get("spans") or [part.get("span")]
    return [(span["offset"], span["offset"] + span["length"]) for span in spans if span]


def _polygon(part: dict[str, Any]) -> Any:
    if region := re.match(r"D\(\d+,([^)]*)\)", part.get("source") or ""):
        numbers = region[1].split(",")
        with_size = len(numbers) == 4  # left, top, width, height
        return labels.corners(dict(zip("xywh", numbers, strict=True)), *"xywh") if with_size else numbers
    return part.get("polygon") or dig(part, "boundingRegions", 0, "polygon")
