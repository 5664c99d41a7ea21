defaults: [_served-chat, _self_]
name: granite-docling-258m-served
about:
  title: Granite-Docling 258M, served
  parameters: 258M
  note: "Unconfirmed: that this release of vLLM loads its tied weights, which 0.10.2 did not."
recipe: granite-docling-258m-served
weights: ibm-granite/granite-docling-258M
revision: cfc93c2fafd4b19bc7ea2f4206d4579d0ab9de6a
image: {long_edge: 2048}  # what its processor scales every page to
prompt: Convert this page to docling.
body: {skip_special_tokens: false}  # no max_tokens: the context of 8192 includes the image
grammar: {reader: doctags, frame: 500}
