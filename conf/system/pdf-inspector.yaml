name: pdf-inspector
_target_: opb.systems.local.pdf_inspector.PdfInspector
about:
  title: pdf-inspector
  weights: open
  run_for_real: true
  note: "Reads a PDF's text layer. No layout."
ocr: null  # OCR is off; pdf-inspector-ocr turns it on
