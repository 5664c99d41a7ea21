name: markitdown
_target_: opb.systems.local.markitdown.MarkItDown
about: {title: MarkItDown, weights: open, run_for_real: true, note: "Reads a PDF's text layer. No layout and no OCR."}
