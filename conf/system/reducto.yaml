defaults: [_service, _self_]
name: reducto
_target_: opb.systems.hosted.reducto.Reducto
about: {title: Reducto}
model: r-1  # null is the legacy pipeline
base_url: https://platform.reducto.ai
key_env: REDUCTO_API_KEY
price: {model: r-1, date: "2027-01-02", page: 0.01, most: 0.03, credit: 0.015}
