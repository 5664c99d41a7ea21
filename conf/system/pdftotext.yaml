name: pdftotext
_target_: opb.systems.local.text_programs.Pdftotext
about:
  title: pdftotext
  weights: open
  run_for_real: true
  note: "Reads a PDF's text layer. No layout and no OCR. Needs poppler's program pdftotext (GPL)."
