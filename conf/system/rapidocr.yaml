name: rapidocr
_target_: opb.systems.local.rapidocr.RapidOCR
about: {title: RapidOCR, weights: open, run_for_real: true, note: "OCR without tables. Each line is a block of text."}
long_edge: 2000  # pixels; the most that it reads
