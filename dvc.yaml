# Stages depend on the fingerprints that fetch writes, not on src/: see docs/architecture.md.
stages:
  fetch:
    cmd: python -m opb.fetch --params params.yaml
    deps: ["${dataset_dep}"]  # the dataset, if DVC tracks it
    always_changed: true
    outs:
      - data/index/pages.json
      - data/index/system.json
      - data/index/retries.json
      - data/index/gold.json
      - data/index/scorer.json

  plan:
    cmd: python -m opb.plan --params params.yaml
    params: [system]
    deps:
      - data/index/pages.json
      - data/index/system.json
    outs:
      - data/index/plan.json

  predict:
    cmd: python -m opb.predict --params params.yaml
    params: [system, dataset, rows, retry_failed]
    deps:
      - data/index/plan.json
      - data/index/pages.json
      - data/index/system.json
      - data/index/retries.json
    outs:
      - runs/current/config.yaml
      - runs/current/settings.json
      - runs/current/server.json
      - runs/current/records
      - runs/current/predictions

  grade:
    cmd: python -m opb.grade --params params.yaml
    deps:
      - runs/current/settings.json  # which holds the hash of every record and prediction
      - data/index/gold.json
      - data/index/scorer.json
    outs:
      - runs/current/unit_tests
    metrics:
      - runs/current/metrics.json
    plots:
      - runs/current/families.json:
          template: bar_horizontal
          x: score
          y: family
          title: Score by family

  report:
    cmd: python -m opb.report --params params.yaml
    always_changed: true
    deps:
      - runs/current/metrics.json
