name: pdfplumber
_target_: opb.systems.local.pdfplumber.Pdfplumber
about: {title: pdfplumber, weights: open, run_for_real: true, note: "Reads a PDF's text layer and its ruled tables. No OCR."}
