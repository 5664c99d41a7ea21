name: pymupdf4llm
_target_: opb.systems.local.pymupdf4llm.PyMuPDF4LLM
about: {title: PyMuPDF4LLM, weights: open, run_for_real: true, note: "AGPL, or a commercial licence. No OCR: pymupdf4llm-ocr has it."}
