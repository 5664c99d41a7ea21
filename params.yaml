system:
  name: liteparse
  _target_: opb.systems.local.liteparse.LiteParse
  about:
    title: LiteParse
    weights: open
    run_for_real: true
    note: Reads a PDF's text layer, so a scan comes back empty.
  ocr_language: null
dataset:
  name: sample
  path: data/sample
  manifest: null
rows:
  only: null
  sample: null
  limit: null
timeout: 900
workers: null
executor: local
scheduler: null
budget_usd: 1
allow_unknown_price: false
usd_per_hour: 0.04
ask_again: null
retry_failed: false
reuse_shared: true
scorers:
- unit_tests
- transcript
scorer_options: {}
composed_from: liteparse, sample, d899e1bce337
dataset_dep: params.yaml
