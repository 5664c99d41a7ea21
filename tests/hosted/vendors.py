"""Each vendor's wire format. All answer with the same invented page: a header, a heading, a table and a picture."""

import base64
import json
import re

from hosted.server import KEY, SIGNATURE, Vendor

HEADER, TITLE, PICTURE = "Harbour Office", "Tide log", "A lighthouse"
TABLE = "<table><tr><th>Day</th><th>Depth</th></tr><tr><td>Monday</td><td>4 m</td></tr></table>"
BOXES = {
    "page_furniture": [0.1, 0.02, 0.5, 0.05],
    "heading": [0.1, 0.1, 0.6, 0.15],
    "table": [0.1, 0.2, 0.9, 0.5],
    "figure": [0.2, 0.6, 0.7, 0.9],
}
MAGIC = {"application/pdf": b"%PDF", "image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8"}


def boxes(width, height):
    return [[x0 * width, y0 * height, x1 * width, y1 * height] for x0, y0, x1, y1 in BOXES.values()]


def sized(box, names):
    return dict(zip(names, [box[0], box[1], box[2] - box[0], box[3] - box[1]], strict=True))


def polygon(box):
    x0, y0, x1, y1 = box
    return [x0, y0, x1, y0, x1, y1, x0, y1]


def form_of(request):
    fields, file = request.form()
    assert re.fullmatch(r"page\.(pdf|png|jpg)", file.get_filename())
    assert file.get_payload(decode=True).startswith(MAGIC[file.get_content_type()])
    return fields


def decoded(data_uri):
    media_type, data = re.fullmatch(r"data:(.+);base64,(.+)", data_uri).groups()
    assert base64.b64decode(data).startswith(MAGIC[media_type])
    return base64.b64decode(data)


class Datalab(Vendor):
    key_env, usd = "DATALAB_API_KEY", 0.0075
    routes = {"submit": "POST /api/v1/convert", "poll": "GET /api/v1/convert/j1"}  # noqa: RUF012

    def authorized(self, request):
        return request.headers["X-Api-Key"] == KEY

    def submit(self, request):
        form = form_of(request)
        assert form["mode"] in ("accurate", "balanced", "fast", "lite")
        assert (form["output_format"], form["skip_cache"].lower()) == ("html,chunks", "true")
        kept = json.loads(form["additional_config"])
        assert kept["keep_pageheader_in_output"] and kept["keep_pagefooter_in_output"]
        return {"success": True, "request_id": "j1", "request_check_url": f"{self.url}/api/v1/convert/j1"}

    def poll(self, request):
        if self.state == "running":
            return {"status": "processing", "success": None}
        if self.state == "failed":
            return {"status": "complete", "success": False, "error": "CORRUPT"}
        link = {"status": "complete", "success": True, "html": None, "result_url": self.signed_url()}
        return link if self.signed else self.result()

    def download(self, request):
        return self.result()

    def answer(self):
        html = [] if self.blank else [f"<p>{HEADER}</p>", f"<h1>{TITLE}</h1>", TABLE, ""]
        parts = zip(["PageHeader", "SectionHeader", "Table", "Picture"], html, boxes(800, 1000), strict=False)
        blocks = [{"block_type": kind, "html": text, "bbox": box, "page": 0} for kind, text, box in parts]
        chunks = {"blocks": blocks, "page_info": {"0": {"bbox": [0, 0, 800, 1000]}}}
        bill = {"cost_breakdown": {"final_cost_cents": 0.75}, "versions": {"marker": "2.0"}}
        return {"status": "complete", "success": True, "html": "".join(html), "chunks": chunks, **bill}


class Reducto(Vendor):
    key_env, usd = "REDUCTO_API_KEY", 0.01
    routes = {"upload": "POST /upload", "submit": "POST /parse_async", "poll": "GET /job/j1"}  # noqa: RUF012

    def upload(self, request):
        form_of(request)
        return {"file_id": "reducto://f1"}

    def submit(self, request):
        body = request.json()
        assert (body["input"], body["settings"]) == ("reducto://f1", {"model": "r-1"})
        assert body["formatting"] == {"table_output_format": "html"}
        assert body["retrieval"] == {"chunking": {"chunk_mode": "disabled"}}
        return {"job_id": "j1"}

    def poll(self, request):
        if self.state == "running":
            return {"status": "Pending"}
        if self.state == "failed":
            return {"status": "Failed", "error": {"code": 415, "name": "DOCUMENT_CORRUPT", "message": "unreadable"}}
        reply = self.result()
        if self.signed:
            reply["result"]["result"] = {"type": "url", "url": self.signed_url(), "result_id": "r1"}
        return reply

    def download(self, request):
        return self.result()["result"]["result"]

    def answer(self):
        texts = [] if self.blank else [HEADER, TITLE, TABLE, PICTURE]
        blocks = [
            {"type": kind, "content": text, "bbox": sized(box, ["left", "top", "width", "height"]) | {"page": 1}}
            for kind, text, box in zip(["Header", "Title", "Table", "Figure"], texts, boxes(1, 1), strict=False)
        ]
        result = {"type": "full", "chunks": [{"content": "\n\n".join(texts), "embed": "", "blocks": blocks}]}
        about = {"response_type": "parse", "job_id": "j1", "duration": 1.0, "pdf_url": f"{self.url}/a?sig={SIGNATURE}"}
        return {"status": "Completed", "result": {**about, "usage": {"num_pages": 1}, "result": result}}


class LlamaParse(Vendor):
    key_env, usd = "LLAMA_CLOUD_API_KEY", 25 * 0.00125
    routes = {"submit": "POST /api/v2/parse/upload", "poll": "GET /api/v2/parse/j1"}  # noqa: RUF012

    def job(self, status, **more):
        return {"id": "j1", "project_id": "p1", "status": status, **more}

    def submit(self, request):
        config = json.loads(form_of(request)["configuration"])
        assert (config["tier"], config["version"], config["disable_cache"]) == ("agentic_plus", "2026-09-28", True)
        assert config["output_options"] == {"markdown": {"tables": {"output_tables_as_markdown": False}}}
        return self.job("PENDING")

    def poll(self, request):
        if self.state != "done":
            return {"job": self.job(self.state.upper(), error_message="CORRUPT")}
        wanted = ["job", *",".join(request.query.get("expand", [])).split(",")]
        reply = {name: value for name, value in self.result().items() if name in wanted}
        return reply if "usage" in wanted else reply | {"job": self.job("COMPLETED")}

    def answer(self):
        header, title, table, image = ([sized(box, "xywh")] for box in boxes(612, 792))
        items = [
            {"type": "header", "md": HEADER, "items": [], "bbox": header},
            {"type": "heading", "md": f"# {TITLE}", "value": TITLE, "level": 1, "bbox": title},
            {"type": "table", "md": TABLE, "html": TABLE, "csv": "", "rows": [], "bbox": table},
            {"type": "image", "md": "", "caption": PICTURE, "url": self.signed_url(), "bbox": image},
        ]
        text = {"markdown": f"# {TITLE}\n\n{TABLE}\n\n![{PICTURE}]({self.signed_url()})", "header": HEADER}
        page, size = {"page_number": 1, "success": True}, {"page_width": 612, "page_height": 792}
        return {
            "job": self.job("COMPLETED", usage={"credits": 25}),
            "markdown": {"pages": [page | ({"markdown": ""} if self.blank else text)]},
            "items": {"pages": [page | size | {"items": [] if self.blank else items}]},
        }


class Mistral(Vendor):
    key_env, usd = "MISTRAL_API_KEY", 0.004
    routes = {"submit": "POST /v1/ocr"}  # noqa: RUF012

    def submit(self, request):
        body = request.json()
        is_pdf = decoded(body["document"][body["document"]["type"]]).startswith(b"%PDF")
        assert body["document"]["type"] == ("document_url" if is_pdf else "image_url")
        assert (body["model"], body["table_format"], body["include_blocks"]) == ("mistral-ocr-4-1", "html", True)
        return self.error(400, "invalid_request_file: CORRUPT") if self.state == "failed" else self.result()

    def answer(self):
        edges = ["top_left_x", "top_left_y", "bottom_right_x", "bottom_right_y"]
        blocks = [
            {"type": kind, "content": "", **dict(zip(edges, map(round, box), strict=True))}
            for kind, box in zip(["header", "title", "table", "image"], boxes(1700, 2200), strict=True)
        ]
        blocks[3]["image_id"] = "img-0.jpeg"
        content = {
            "markdown": f"# {TITLE}\n\n[tbl-0.html](tbl-0.html)\n\n![img-0.jpeg](img-0.jpeg)",
            "header": HEADER,
            "tables": [{"id": "tbl-0.html", "content": TABLE, "format": "html"}],
            "blocks": blocks,
        }
        page = {"index": 0, "images": [], "markdown": "", "dimensions": {"width": 1700, "height": 2200, "dpi": 200}}
        pages = [page if self.blank else page | content]
        return {"model": "mistral-ocr-4-1", "pages": pages, "usage_info": {"pages_processed": 1}}


class Extend(Vendor):
    key_env, usd = "EXTEND_API_KEY", 3 * 0.0125
    routes = {"upload": "POST /files/upload", "submit": "POST /parse_runs", "poll": "GET /parse_runs/j1"}  # noqa: RUF012

    def run(self, status, **more):
        when = "2027-01-01T00:00:00Z"
        file = {"object": "file", "id": "f1", "name": "page.pdf", "metadata": {}, "createdAt": when, "updatedAt": when}
        config = {"engine": "parse_performance", "engineVersion": "2.0.0"}
        return {"object": "parse_run", "id": "j1", "file": file, "status": status, "config": config, **more}

    def upload(self, request):
        form_of(request)
        return self.run("")["file"]

    def submit(self, request):
        body = request.json()
        assert request.headers["x-extend-api-version"] == "2026-02-09"
        assert (body["file"], body["config"]["engine"]) == ({"id": "f1"}, "parse_performance")
        assert body["config"]["blockOptions"]["tables"]["targetFormat"] == "html"
        return self.run("PROCESSING")

    def poll(self, request):
        if self.state == "failed":
            return self.run("FAILED", failureReason="CORRUPT_FILE")
        return self.run("PROCESSING") if self.state == "running" else self.result()

    def answer(self):
        figure = f'<figure type="image">\n<caption>{PICTURE}</caption>\n</figure>'
        texts = [] if self.blank else [f"<page_number>{HEADER}</page_number>", f"# {TITLE}", TABLE, figure]
        common = {"object": "block", "id": "b", "details": {}, "polygon": []}
        blocks = [
            common
            | {"type": kind, "content": text, "metadata": {"page": {"number": 1, "width": 1275, "height": 1650}}}
            | {"boundingBox": dict(zip(["left", "top", "right", "bottom"], box, strict=True))}
            for kind, text, box in zip(["header", "heading", "table", "figure"], texts, boxes(1275, 1650), strict=False)
        ]
        chunk = {"object": "chunk", "type": "page", "metadata": {"pageRange": {"start": 1, "end": 1}}}
        page = {"number": 1, "rotationApplied": 0, "originalPageWidth": 612, "originalPageHeight": 792, "dpi": 150}
        output = {"chunks": [chunk | {"content": "\n\n".join(texts), "blocks": blocks}], "metadata": {"pages": [page]}}
        return self.run("PROCESSED", output=output, usage={"credits": 3})


class ContentUnderstanding(Vendor):
    key_env, usd = "CONTENTUNDERSTANDING_KEY", 0.005
    routes = {  # noqa: RUF012
        "submit": "POST /contentunderstanding/analyzers/prebuilt-layout:analyzeBinary",
        "poll": "GET /contentunderstanding/analyzerResults/j1",
    }
    query = (("api-version", "2025-11-01"), ("stringEncoding", "codePoint"))
    spelled = staticmethod(str.title)
    lines = (f"<!-- PageHeader: {HEADER} -->", f"# {TITLE}", TABLE, f'![N](figures/1.1 "{PICTURE}")')

    def authorized(self, request):
        return request.headers["Ocp-Apim-Subscription-Key"] == KEY

    def submit(self, request):
        assert request.query == {name: [value] for name, value in self.query}
        assert request.body.startswith(MAGIC.get(request.headers["Content-Type"], tuple(MAGIC.values())))
        location = f"{self.url}{self.routes['poll'][4:]}?api-version={self.query[0][1]}"
        return 202, b"", {"Operation-Location": location}

    def poll(self, request):
        assert request.query == {"api-version": [self.query[0][1]]}
        error = {"error": {"code": "InvalidRequest", "message": "CORRUPT"}} if self.state == "failed" else {}
        return self.result() if self.state == "done" else {"id": "j1", "status": self.spelled(self.state), **error}

    def place(self, box, span):
        return {"source": f"D(1,{','.join(map(str, polygon(box)))})", "span": span}

    def content(self, text_field):
        page, text = {"pages": [{"pageNumber": 1, "width": 8.5, "height": 11}]}, "\n\n".join(self.lines)
        spans = [{"offset": text.index(line), "length": len(line)} for line in self.lines]
        header, title, table, figure = map(self.place, boxes(8.5, 11), spans)
        cell = self.place([1, 3, 2, 4], {"offset": text.index("Day"), "length": 3})
        paragraphs = [{"role": "pageHeader", "content": HEADER, **header}, {"role": "title", "content": TITLE, **title}]
        parts = {
            "paragraphs": [*paragraphs, {"content": "Day", **cell}],
            "tables": [{"cells": [{"content": "Day", "rowIndex": 0, "columnIndex": 0}], **table}],
            "figures": [{"id": "1.1", **figure}],
        }
        return page | ({text_field: ""} if self.blank else {text_field: text, **parts})

    def answer(self):
        result = {"apiVersion": "2025-11-01", "contents": [{"kind": "document", **self.content("markdown")}]}
        return {"id": "j1", "status": "Succeeded", "result": result, "usage": {"documentPagesStandard": 1}}


class DocumentIntelligence(ContentUnderstanding):
    key_env, usd = "DOCUMENTINTELLIGENCE_API_KEY", 0.01
    routes = {  # noqa: RUF012
        "submit": "POST /documentintelligence/documentModels/prebuilt-layout:analyze",
        "poll": "GET /documentintelligence/documentModels/prebuilt-layout/analyzeResults/j1",
    }
    query = (
        ("api-version", "2024-11-30"),
        ("outputContentFormat", "markdown"),
        ("stringIndexType", "unicodeCodePoint"),
    )
    spelled = staticmethod(str.lower)
    lines = (f'<!-- PageHeader="{HEADER}" -->', f"# {TITLE}", TABLE, "<figure>\n\nN\n\n</figure>")

    def place(self, box, span):
        return {"boundingRegions": [{"pageNumber": 1, "polygon": polygon(box)}], "spans": [span]}

    def answer(self):
        return {"status": "succeeded", "analyzeResult": {"apiVersion": "2024-11-30", **self.content("content")}}


class Chat(Vendor):
    prefix = "/v1"
    routes = {"submit": "POST /v1/chat/completions"}  # noqa: RUF012

    def submit(self, request):
        body = request.json()
        assert set(body) == {"model", "messages", "max_completion_tokens"}
        ((image, text),) = [message["content"] for message in body["messages"]]
        self.image, self.prompt, self.model = decoded(image["image_url"]["url"]), text["text"], body["model"]
        return self.error(400, "CORRUPT image") if self.state == "failed" else self.result()

    def text(self):
        if "JSON" not in self.prompt:
            return f'```html\n<p>{HEADER}</p><h1>{TITLE}</h1>{TABLE}<figure><img alt="{PICTURE}"></figure>\n```'
        if size := re.search(r"(\d+) wide and (\d+) high", self.prompt):
            places = [{"bbox": box} for box in boxes(*map(int, size.groups()))]
        else:
            places = [{"box_2d": [y0, x0, y1, x1]} for x0, y0, x1, y1 in boxes(1000, 1000)]
        return json.dumps([{"label": label, "text": "", **place} for label, place in zip(BOXES, places, strict=True)])

    def answer(self):
        message = {"role": "assistant", "content": "" if self.blank else self.text()}
        usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1200}
        about = {"id": "c1", "object": "chat.completion", "created": 1, "model": f"{self.model}-001"}
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        return about | {"system_fingerprint": None, "choices": [choice], "usage": usage}


def chat(key_env, dollars_in, dollars_out):
    return type("Chat", (Chat,), {"key_env": key_env, "usd": 2 * (1000 * dollars_in + 200 * dollars_out) / 1e6})


def unpriced_chat(key_env):
    class PricedByTheUser(chat(key_env, 3, 7)):
        def options(self):
            return super().options() | {"price": {"input": 3, "output": 7}}

    return PricedByTheUser


class Textract(Vendor):
    key_env, usd = "AWS_ACCESS_KEY_ID", 0.015
    routes = {"submit": "POST /"}  # noqa: RUF012

    def options(self):
        return {"base_url": self.url, "region": "eu-west-1"}

    def environment(self, folder, key=KEY):
        files = {"AWS_CONFIG_FILE": str(folder / "none"), "AWS_SHARED_CREDENTIALS_FILE": str(folder / "none")}
        return {"AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": "dummy-secret-0123456789", **files}

    def authorized(self, request):
        return re.match(rf"AWS4-HMAC-SHA256 Credential={KEY}/\d+/eu-west-1/textract/", request.headers["Authorization"])

    def error(self, status, message):
        names = {400: "BadDocument", 401: "UnrecognizedClient", 429: "ProvisionedThroughputExceeded"}
        name = f"{names[status]}Exception" if status in names else "InternalServerError"
        return 400 if status in names else status, {"__type": name, "Message": message}, {}

    def submit(self, request):
        assert request.headers["X-Amz-Target"] == "Textract.AnalyzeDocument"
        assert request.json()["FeatureTypes"] == ["LAYOUT", "TABLES"]
        assert base64.b64decode(request.json()["Document"]["Bytes"]).startswith(tuple(MAGIC.values()))
        return self.error(400, "CORRUPT") if self.state == "failed" else self.result()

    def answer(self):
        parts = [{"Id": "page", "BlockType": "PAGE"}]

        def add(kind, children=(), **fields):
            links = {"Relationships": [{"Type": "CHILD", "Ids": list(children)}]} if children else {}
            parts.append({"Id": f"b{len(parts)}", "BlockType": kind, **links, **fields})
            return parts[-1]["Id"]

        texts = [HEADER, TITLE, "Day", "Depth", "Monday", "4 m"]
        words = [[add("WORD", Text=word) for word in text.split()] for text in texts]
        lines = [add("LINE", ids, Text=text) for ids, text in zip(words, texts, strict=True)]
        cells = [
            add("CELL", ids, RowIndex=n // 2 + 1, ColumnIndex=n % 2 + 1, EntityTypes=["COLUMN_HEADER"] * (n < 2))
            for n, ids in enumerate(words[2:])
        ]
        add("TABLE", cells)
        regions = {"HEADER": lines[:1], "TITLE": lines[1:2], "TABLE": lines[2:], "FIGURE": []}
        for (kind, children), box in zip(regions.items(), boxes(1, 1), strict=True):
            add(f"LAYOUT_{kind}", children, Geometry={"BoundingBox": sized(box, ["Left", "Top", "Width", "Height"])})
        return {"Blocks": parts[:1] if self.blank else parts, "AnalyzeDocumentModelVersion": "1.0"}


class GoogleDocAI(Vendor):
    key_env, usd = "GOOGLE_APPLICATION_CREDENTIALS", 0.01
    processor = "projects/p/locations/eu/processors/abc"
    routes = {"submit": f"POST /v1/{processor}/processorVersions/pretrained-layout-parser-.*:process"}  # noqa: RUF012

    def options(self):
        return {"base_url": self.url, "processor": self.processor}

    def environment(self, folder, key=KEY):
        """A token that never expires, so that the client has no cause to go to Google for another."""
        user = {"type": "authorized_user", "client_id": "c", "client_secret": "s", "refresh_token": "r"}
        (folder / "google.json").write_text(json.dumps(user | {"token": key, "expiry": "2999-01-01T00:00:00Z"}))
        return {self.key_env: str(folder / "google.json"), "GOOGLE_CLOUD_PROJECT": "p"}

    def error(self, status, message):
        """After a 401 the client would go to Google for a new token, so a refusal is a 403 here."""
        return super().error(403 if status == 401 else status, message)

    def submit(self, request):
        body = request.json()
        assert body["rawDocument"]["mimeType"] == "application/pdf"
        assert base64.b64decode(body["rawDocument"]["content"]).startswith(b"%PDF")
        assert body["processOptions"] == {"layoutConfig": {"returnBoundingBoxes": True}}
        return self.error(400, "CORRUPT") if self.state == "failed" else self.result()

    def answer(self):
        def row(*texts):
            return {"cells": [{"blocks": [{"textBlock": {"text": text, "type": "paragraph"}}]} for text in texts]}

        header, title, table, image = (
            {"boundingBox": {"normalizedVertices": [{"x": x0, "y": y0}, {"x": x1, "y": y1}]}}
            for x0, y0, x1, y1 in boxes(1, 1)
        )
        table["tableBlock"] = {"headerRows": [row("Day", "Depth")], "bodyRows": [row("Monday", "4 m")]}
        image["imageBlock"] = {"imageText": PICTURE}
        header["textBlock"] = {"text": HEADER, "type": "header"}
        title["textBlock"] = {"text": TITLE, "type": "heading-1", "blocks": [table, image]}
        return {"document": {"documentLayout": {} if self.blank else {"blocks": [header, title]}}}


VENDORS = {
    "datalab-accurate": Datalab,
    "datalab-balanced": Datalab,
    "datalab-fast": Datalab,
    "datalab-lite": Datalab,
    "reducto": Reducto,
    "llamaparse": LlamaParse,
    "mistral": Mistral,
    "extend": Extend,
    "azure": ContentUnderstanding,
    "azure-di": DocumentIntelligence,
    "textract": Textract,
    "google-docai": GoogleDocAI,
    "gemini": chat("GEMINI_API_KEY", 1.5, 7.5),
    "openrouter": chat("OPENROUTER_API_KEY", 1.5, 7.5),
    "gpt-6.1-sol": chat("OPENAI_API_KEY", 2, 10),
    "gpt-5.6-sol": chat("OPENAI_API_KEY", 5, 30),
    "claude-opus-5.5": chat("ANTHROPIC_API_KEY", 4, 20),
    "claude-sonnet-5.5": chat("ANTHROPIC_API_KEY", 2, 10),
    "claude-haiku-5.5": unpriced_chat("ANTHROPIC_API_KEY"),
    **{f"gemini-4-{name}": unpriced_chat("GEMINI_API_KEY") for name in ("argon", "carbon", "hydrogen", "neon")},
    **{f"gpt-{name}": unpriced_chat("OPENAI_API_KEY") for name in ("6.2-sol", "6-luna", "6.1-terra")},
}
