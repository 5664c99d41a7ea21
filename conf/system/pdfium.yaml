name: pdfium
_target_: opb.systems.local.pdfium.Pdfium
about: {title: pdfium text layer, weights: open, run_for_real: true, note: "The floor: a PDF's own text, with no layout and no OCR."}
