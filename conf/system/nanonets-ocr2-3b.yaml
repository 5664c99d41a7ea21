defaults: [_served-chat, _self_]
name: nanonets-ocr2-3b
about: {title: Nanonets-OCR2-3B, parameters: 3B, note: "No layout."}
recipe: nanonets-ocr2-3b
weights: nanonets/Nanonets-OCR2-3B
revision: c3886ff00bb037ce7da24988c9eafaf1fe2bed72
code: docstrange==1.1.8
image: {long_edge: 2048}
body: {max_tokens: 15000, repetition_penalty: 1.0}
grammar:
  reader: markdown
