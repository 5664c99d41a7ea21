name: opendataloader
_target_: opb.systems.local.opendataloader.OpenDataLoader
about:
  title: OpenDataLoader
  weights: open
  run_for_real: true
  note: "Reads a PDF's text layer. No OCR. Needs Java 11 or later."
