defaults: [pymupdf4llm, _self_]
name: pymupdf4llm-ocr
about:
  title: PyMuPDF4LLM with OCR
  note: "AGPL, or a commercial licence. Uses the language data of an installed Tesseract. Unconfirmed: the published run's OCR engine."
ocr_language: eng  # or several, as in eng+deu
