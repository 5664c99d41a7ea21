defaults: [pdf-inspector, _self_]
name: pdf-inspector-ocr
about:
  title: pdf-inspector with OCR
  run_for_real: false
  note: "No layout. Downloads 31 MB of models on first use. Unconfirmed: that its OCR works with this release of ONNX Runtime."
ocr: auto  # for the pages whose text layer it rejects
model_directory: null  # a folder with the models, which are then not downloaded
