defaults: [_served-pipeline, _self_]
name: ocria-1-layout
about:
  title: OCRia-1 with layout
  parameters: 5.2B
  note: "Modified OpenRAIL-M weights, with revenue and funding caps and a bar on competing use. Unconfirmed: the arguments of its package ocria_grounding, which the hook infers from a description."
recipe: ocria-1-layout
weights: llamaindex/OCRia-1
revision: 489f5fa8f63858545368b9aff44256bbea6e46bc
send_pdf: true  # its words' places help to find the boxes
grammar:
  frame: null
  fields: [type, box, md]
  labels: {Key-Value Region: form, Document Index: text}
  rewrite:
    - ['</?(?:page_header|page_footer|watermark)>', "\n\n"]
    - ['</?page_number>', '']
    - ['(!\[[^\[\]]*\])(?!\()', '\1()']  # a picture has no address
