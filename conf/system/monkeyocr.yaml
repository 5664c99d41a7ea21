defaults: [_served-pipeline, _self_]
name: monkeyocr
about:
  title: MonkeyOCR
  parameters: 3B
  note: "The weights are for non-commercial use only. Unconfirmed: its install, and its calls at the pinned commit."
recipe: monkeyocr
weights: echo840/MonkeyOCR-pro-3B
revision: 913c6e24b2ef293e6384f74a3e374d0c043c9741
code: Yuliang-Liu/MonkeyOCR@73dee40fef504ed73ba70f5a43038f692bd4b329
send_pdf: true
grammar:
  frame: null
  fields: [type, bbox, content]
  labels: {image_body: figure, table_body: table, interline_equation: equation}
  rewrite: [['!\[\]\(images/[^()]*\)', '']]
