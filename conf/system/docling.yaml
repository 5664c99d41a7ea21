name: docling
_target_: opb.systems.local.docling.Docling
about: {title: Docling, weights: open, note: "Downloads its models on first use, and has been run only without them."}
models: true  # false gives a PDF's lines and pictures, and downloads nothing
ocr: true
