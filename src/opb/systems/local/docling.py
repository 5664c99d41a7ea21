"""Docling: HTML and labelled blocks from its layout and table models, which it downloads on first use."""

import io
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from opb.errors import OpbError
from opb.systems import secrets, upload
from opb.systems.contract import Call
from opb.systems.labels import table
from opb.systems.local.base import LocalParser


class Docling(LocalParser, frozen=True):
    packages = ("docling", "docling-core", "docling-parse")
    extra = "docling"
    labels: ClassVar = table(
        text="handwritten_text",
        table="document_index",
        form="checkbox_selected checkbox_unselected key_value_region",
    )

    models: bool = True  # without them it gives a PDF's lines and pictures, and downloads nothing
    ocr: bool = True
    formulas: bool | None = None  # whether one more model writes formulas as LaTeX

    def only_by_name(self) -> bool:
        return bool(self.formulas)

    def ask(self, page: Path, call: Call) -> Any:
        from docling.datamodel.base_models import DocumentStream
        from docling_core.types.doc import ContentLayer

        converter = loaded_converter(self.models, self.ocr, bool(self.formulas))
        file = upload.document(page, upload.Limits())
        if not self.models and file.size:
            return {"html": ""}
        call.start_clock()
        document = converter.convert(DocumentStream(name=file.name, stream=io.BytesIO(file.content))).document
        layers = {ContentLayer.BODY, ContentLayer.FURNITURE}
        size = document.pages[1].size
        blocks = [
            [item.label.value, place.bbox.to_top_left_origin(size.height).as_tuple(), item_text(item)]
            for item, _ in document.iterate_items(included_content_layers=layers)
            for place in item.prov
        ]
        html = document.export_to_html(included_content_layers=layers, formula_to_mathml=bool(self.formulas))
        return {"html": html[html.index("<body") :], "size": size.as_tuple(), "blocks": blocks}


def item_text(item: Any) -> str:
    cells = getattr(getattr(item, "data", None), "table_cells", [])
    return getattr(item, "text", "") or " ".join(cell.text for cell in cells)


@cache
def loaded_converter(models: bool, ocr: bool, formulas: bool) -> Any:
    from docling import document_converter as docling
    from docling.datamodel.accelerator_options import AcceleratorOptions
    from docling.datamodel.base_models import InputFormat
    from docling.datamodel.pipeline_options import PdfPipelineOptions

    # Pages already run side by side, one on each core.
    one_thread = AcceleratorOptions(num_threads=1)
    options = PdfPipelineOptions(do_ocr=ocr, do_formula_enrichment=formulas, accelerator_options=one_thread)
    formats = {
        InputFormat.PDF: docling.PdfFormatOption(pipeline_options=options)
        if models
        else docling.NativePdfFormatOption(),
        InputFormat.IMAGE: docling.ImageFormatOption(pipeline_options=options),
    }
    converter = docling.DocumentConverter(format_options=formats)
    try:
        converter.initialize_pipeline(InputFormat.PDF)
    except Exception as error:  # such as no network, which is no fault of the page
        raise OpbError(f"docling could not load its models: {secrets.safe_message(str(error))}") from error
    return converter
