import json
import os
from functools import cache

WORKERS = 1  # each holds the weights
FURNITURE = ("header", "footer", "number", "footnote")  # the detector's labels for what the pipeline calls text


@cache
def load():
    from magic_pdf.model.custom_model import MonkeyOCR

    os.chdir(os.environ["OPB_CODE_DIR"])  # its config names the weights from there
    return MonkeyOCR("model_configs.yaml")


def area(x0, y0, x1, y1):
    return max(x1 - x0, 0) * max(y1 - y0, 0)


def is_same_box(a, b):
    shared = area(*map(max, a[:2], b[:2]), *map(min, a[2:], b[2:]))
    return 0 < area(*a) + area(*b) - shared <= 2 * shared


def furniture(detected, size):
    """Each piece's label and box. The detector measures in pixels, and the blocks are in the unit of `size`."""
    scale = size[0] / detected["page_info"]["width"]
    found = (each for each in detected["layout_dets"] if each.get("original_label") in FURNITURE)
    return [(each["original_label"], [each["poly"][at] * scale for at in (0, 1, 4, 5)]) for each in found]


def blocks(page, detected):
    pieces = furniture(detected, page["page_size"])
    for group in page["para_blocks"]:
        for block in group.get("blocks") or [group]:  # a picture or a table, with its caption and notes
            spans = (span for line in block.get("lines", []) for span in line["spans"])
            content = " ".join(span.get("content") or span.get("html") or "" for span in spans)
            labels = (label for label, box in pieces if block["type"] == "text" and is_same_box(box, block["bbox"]))
            yield {"type": next(labels, block["type"]), "bbox": block["bbox"], "content": content}


def parse(page):
    from magic_pdf.data.data_reader_writer import FileBasedDataWriter
    from magic_pdf.data.dataset import ImageDataset, PymuDocDataset
    from magic_pdf.model.doc_analyze_by_custom_model_llm import doc_analyze_llm

    dataset = (PymuDocDataset if page.suffix == ".pdf" else ImageDataset)(page.read_bytes())
    inferred = dataset.apply(doc_analyze_llm, MonkeyOCR_model=load(), pred_abandon=True)  # keeps headers and footers
    result = inferred.pipe_ocr_mode(FileBasedDataWriter(str(page.parent)), MonkeyOCR_model=load())
    first = json.loads(result.get_middle_json())["pdf_info"][0]
    found = list(blocks(first, inferred.get_infer_res()[0]))
    return {"markdown": result.get_markdown("images"), "blocks": found, "size": first["page_size"]}
