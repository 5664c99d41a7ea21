defaults: [liteparse-nano, _self_]
name: liteparse-nano-1.5
about:
  title: LiteParse with ocria-nano 1.5
  note: "Licensed like liteparse-nano. Unconfirmed: that the published run had these models and LiteParse 2.23.3."
ocr_models: ocria-nano@1.5.0
