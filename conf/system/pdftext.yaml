name: pdftext
_target_: opb.systems.local.text_programs.Pdftext
about:
  title: pdftext
  weights: open
  run_for_real: true
  note: "Reads a PDF's text layer. No layout and no OCR. Needs the program pdftext."
