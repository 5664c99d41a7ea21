defaults:
  - system: liteparse
  - dataset: sample
  - _self_

rows:
  only: null  # page ids, or names of suites
  sample: null  # this many pages, spread over the suites, the same ones each time
  limit: null  # the first so many

timeout: 900  # seconds for one page, retries included
workers: null  # pages in flight; null is the system's own default
executor: local  # or dask, with a scheduler's address
scheduler: null

budget_usd: 1  # the most that one invocation spends
allow_unknown_price: false  # buy from a system whose price is not known
usd_per_hour: 0.04  # the price of one busy CPU core, which gives a local parser its cost
ask_again: null  # true asks for every page again, false reuses what it can; null asks again only your own free parser
retry_failed: false  # ask again for pages that timed out or met an outage; `all` adds the other errors
reuse_shared: true  # before buying, look for answers among the runs on the DVC remote

scorers: [unit_tests, transcript]  # all but unit_tests stand beside the ranking
scorer_options: {}

# `dvc repro` reads params.yaml and never conf/. This lets it notice that conf/ has changed since.
composed_from: ${opb_conf:${system.name},${dataset.name}}
# What dvc.yaml's first stage depends on: the dataset, if DVC tracks it.
dataset_dep: ${opb_dep:${dataset.path}}
