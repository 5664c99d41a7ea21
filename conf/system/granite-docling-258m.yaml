name: granite-docling-258m
_target_: opb.systems.local.granite_docling.GraniteDocling
about:
  title: Granite-Docling 258M
  weights: open
  parameters: 258M
  run_for_real: true
  note: "A vision model that runs on a CPU, in minutes a page, or on a GPU. Downloads 520 MB on first use."
weights: ibm-granite/granite-docling-258M  # or a fine-tuned copy: its name on the Hub, or its folder
revision: cfc93c2fafd4b19bc7ea2f4206d4579d0ab9de6a
max_tokens: 7000  # the image takes the rest of its context
