defaults: [_served-chat, _self_]
name: granite-docling-v2-2b
about:
  title: Granite-Docling V2 2B
  parameters: 2.7B
  note: "Unconfirmed: that vLLM 0.35.0 serves it; the published score came from a nightly build just before that release."
recipe: granite-docling-v2-2b
weights: ibm-granite/granite-docling-v2-2b
revision: 1188de9c73d1944d15bbd03ea8691fffe9d1ac09
image: {dpi: 144}
prompt: <doclang>
body: {max_tokens: 16384, skip_special_tokens: false}
grammar: {reader: doclang, frame: 512}
