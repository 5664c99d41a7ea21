name: liteparse
_target_: opb.systems.local.liteparse.LiteParse
about: {title: LiteParse, weights: open, run_for_real: true, note: "Reads a PDF's text layer, so a scan comes back empty."}
ocr_language: null  # OCR is off; liteparse-ocr turns it on
