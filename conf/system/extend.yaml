defaults: [_service, _self_]
name: extend
_target_: opb.systems.hosted.extend.Extend
about: {title: Extend, note: "EXTEND_WORKSPACE_ID, if set, names the workspace."}
engine: parse_performance
engine_version: null  # null is the newest
base_url: https://api.extend.ai
key_env: EXTEND_API_KEY
price: {model: parse_performance, date: "2027-01-02", page: 0.027, most: 0.1, credit: 0.0125}  # 2 credits, and surcharges
