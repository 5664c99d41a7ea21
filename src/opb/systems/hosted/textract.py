"""AWS Textract, through boto3. It returns a flat list of linked blocks, from which the HTML is built here."""

import html
import importlib
import math
import os
import threading
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import urlsplit

from opb.errors import OpbError
from opb.systems import http, labels, markup, upload
from opb.systems.contract import Call, Reading
from opb.systems.hosted.service import Service, dig, need
from opb.util.imports import needing_extra

KEYS = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]
# Most errors come as a 400. These are the statuses that they mean.
STATUSES = {
    "ThrottlingException": 429,
    "ProvisionedThroughputExceededException": 429,
    "AccessDeniedException": 403,
    "SubscriptionRequiredException": 403,
    "ExpiredTokenException": 401,
    "InvalidSignatureException": 401,
    "UnrecognizedClientException": 401,
}
TAGS = {"LAYOUT_TITLE": "h1", "LAYOUT_SECTION_HEADER": "h2"}

Part = dict[str, Any]
_starting = threading.Lock()


class Textract(Service, kw_only=True, frozen=True):
    region: str | None = None
    profile: str | None = None

    incidental: ClassVar = Service.incidental | {"region", "profile"}
    limits: ClassVar = upload.Limits(10_000_000, long_edge=10_000)

    def settings(self) -> dict[str, Any]:
        return {"FeatureTypes": ["LAYOUT", "TABLES"]}

    def priced_model(self) -> str:
        return "+".join(self.all_settings()["FeatureTypes"])

    def keys(self) -> list[str]:
        return [] if self.profile else KEYS

    def prepare(self) -> None:
        with needing_extra("textract"):
            importlib.import_module("boto3")
        super().prepare()

    def ask(self, page: Path, call: Call) -> Any:
        from botocore import exceptions

        file = upload.document(page, self.limits)
        keys = tuple(os.environ.get(name, "") for name in [*KEYS, "AWS_SESSION_TOKEN"])
        host = urlsplit(self.base_url).netloc if self.base_url else "Textract"
        try:
            with _starting:
                client = _client(self.base_url, self.region, self.profile, keys, math.ceil(call.seconds_left()))
            call.start_clock()
            reply = client.analyze_document(Document={"Bytes": file.content}, **self.all_settings())
        except exceptions.ClientError as error:
            about = error.response["ResponseMetadata"]
            status = STATUSES.get(dig(error.response, "Error", "Code"), about["HTTPStatusCode"])
            response = http.Response(status, about["HTTPHeaders"], str(error), keys)
            raise http.status_failure(response, "paid", host, self.profile or KEYS[0]) from None
        except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
            raise http.transport_failure(error, "paid", host, keys) from None
        except exceptions.BotoCoreError as error:  # no region, no such profile, an unknown option
            raise OpbError(f"{self.name}: {' '.join(str(error).split())} (see `opb systems {self.name}`)") from None
        return {name: value for name, value in reply.items() if name != "ResponseMetadata"}

    def read(self, reply: Any, request: str) -> Reading:
        page = _Page(need(reply, "Blocks"))
        layout = labels.Layout(labels=labels.TEXTRACT)
        for part in page.regions + page.of_type("TABLE_TITLE", "TABLE_FOOTER"):
            box = labels.corners(dig(part, "Geometry", "BoundingBox"), "Left", "Top", "Width", "Height")
            layout.add(part["BlockType"].removeprefix("LAYOUT_"), box, page.text(part))
        model = reply.get("AnalyzeDocumentModelVersion")
        return Reading(html=page.html(), blocks=layout.blocks, model=model, notes=layout.notes)


@lru_cache(maxsize=8)
def _client(base_url: str | None, region: str | None, profile: str | None, keys: tuple[str, ...], seconds: int) -> Any:
    """One for each timeout, which boto3 cannot set for a call; and for each set of keys, which it reads once."""
    import boto3
    from botocore.config import Config

    config = Config(
        retries={"total_max_attempts": 1},
        connect_timeout=min(seconds, http.CONNECT_SECONDS),
        read_timeout=seconds,
        max_pool_connections=64,
        ignore_configured_endpoint_urls=True,  # an address from the environment would be no part of the answer's key
    )
    session = boto3.Session(profile_name=profile, region_name=region or os.environ.get("AWS_REGION"))
    return session.client("textract", endpoint_url=base_url, config=config)


class _Page:
    """Writes each word once. A table stands where its first word would."""

    def __init__(self, parts: list[Part]) -> None:
        self.parts = {part["Id"]: part for part in parts}
        regions = [part for part in parts if part["BlockType"].startswith("LAYOUT_")]
        nested = {child["Id"] for region in regions for child in self.linked(region)}
        self.regions = [region for region in regions if region["Id"] not in nested]
        self.table_of = {word["Id"]: table["Id"] for table in self.of_type("TABLE") for word in self.words(table)}
        self.written: set[str] = set()

    def of_type(self, *types: str) -> list[Part]:
        return [part for part in self.parts.values() if part["BlockType"] in types]

    def linked(self, part: Part, relation: str = "CHILD") -> list[Part]:
        links = part.get("Relationships") or []
        return [self.parts[id] for link in links if link["Type"] == relation for id in link["Ids"] if id in self.parts]

    def words(self, part: Part) -> Iterator[Part]:
        children = self.linked(part)
        if not children and ("Text" in part or "SelectionStatus" in part):
            yield part
        for child in children:
            yield from self.words(child)

    def text(self, *parts: Part) -> str:
        words = (word for part in parts for word in self.words(part))
        return " ".join(
            word.get("Text") or ("☒" if word.get("SelectionStatus") == "SELECTED" else "☐") for word in words
        )

    def html(self) -> str:
        """The regions in their reading order, and then whatever lies in none."""
        return "\n".join(filter(None, map(self._region, self.regions + self.of_type("LINE", "TABLE"))))

    def _region(self, region: Part) -> str:
        if region["BlockType"] == "LAYOUT_LIST":
            return "<ul>" + "".join(self._flow(item, "li") for item in self.linked(region)) + "</ul>"
        content = self._flow(region, TAGS.get(region["BlockType"], "p"))
        return f"<figure>{content}</figure>" if region["BlockType"] == "LAYOUT_FIGURE" else content

    def _flow(self, part: Part, tag: str) -> str:
        words = [word for word in self.words(part) if word["Id"] not in self.written]
        self.written.update(word["Id"] for word in words)
        pieces = []
        for table, run in groupby(words, lambda word: self.table_of.get(word["Id"])):
            if table is None:
                pieces.append(markup.element(tag, self.text(*run)))
            elif table not in self.written:
                self.written.add(table)
                pieces.append(self._table(self.parts[table]))
        return "".join(pieces)

    def _table(self, table: Part) -> str:
        merged = self.linked(table, "MERGED_CELL")
        covered = {cell["Id"] for whole in merged for cell in self.linked(whole)}
        cells = merged + [cell for cell in self.linked(table) if cell["Id"] not in covered]
        rows: dict[int, list[str]] = {cell["RowIndex"]: [] for cell in self.linked(table)}
        for cell in sorted(cells, key=lambda cell: cell["ColumnIndex"]):
            header = any("COLUMN_HEADER" in part.get("EntityTypes", ()) for part in [cell, *self.linked(cell)])
            spans = {"rows": cell.get("RowSpan", 1), "columns": cell.get("ColumnSpan", 1)}
            rows[cell["RowIndex"]].append(markup.cell(html.escape(self.text(cell)), header=header, **spans))
        return "<table>" + "".join(f"<tr>{''.join(rows[number])}</tr>" for number in sorted(rows)) + "</table>"
