defaults: [_served-chat, _self_]
name: ocria-1
about:
  title: OCRia-1
  parameters: 5.2B
  note: "No layout. Modified OpenRAIL-M weights, with revenue and funding caps and a bar on competing use."
recipe: ocria-1
weights: llamaindex/OCRia-1
revision: 489f5fa8f63858545368b9aff44256bbea6e46bc
image: {dpi: 300, max_pixels: 4100000}
prompt_as_system: true
body:
  max_tokens: 24576
  chat_template_kwargs: {enable_thinking: false}
grammar:
  reader: markdown
  rewrite:
    - ['</?(?:page_header|page_footer|watermark)>', "\n\n"]
    - ['</?page_number>', '']
    - ['(!\[[^\[\]]*\])(?!\()', '\1()']  # a picture has no address
