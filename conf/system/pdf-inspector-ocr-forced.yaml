defaults: [pdf-inspector-ocr, _self_]
name: pdf-inspector-ocr-forced
about: {title: pdf-inspector with OCR on every page}
ocr: force
