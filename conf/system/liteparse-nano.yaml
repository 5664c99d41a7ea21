defaults: [liteparse, _self_]
name: liteparse-nano
about:
  title: LiteParse with ocria-nano
  run_for_real: false
  note: "Uses whichever release `lit models pull ocria-nano` brought. Modified OpenRAIL-M weights, with revenue and funding caps and a bar on competing use."
ocr_models: ocria-nano
