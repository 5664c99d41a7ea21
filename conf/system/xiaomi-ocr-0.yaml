defaults: [_served-chat, _self_]
name: xiaomi-ocr-0
about: {title: Xiaomi-OCR-0, parameters: 0.87B, note: "No layout. Its prompt asks to leave out headers and footers."}
recipe: xiaomi-ocr-0
weights: xiaomi-research/Xiaomi-OCR-0
revision: bbd8cf8d21f256b3644b44cb860f3a7cecb93c30
code: SeerRay-Lab/Xiaomi-OCR-0@b1a9bb4c07060c453785e9151715ccda6b96f0b1
image: {long_edge: 2048}
prompt_first: true
body:
  top_p: 0.8
  presence_penalty: 0
  repetition_penalty: 1
  max_tokens: 16384
  chat_template_kwargs: {enable_thinking: false}
grammar: {reader: markdown}
