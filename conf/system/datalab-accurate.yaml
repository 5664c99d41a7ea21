defaults: [_service, _self_]
name: datalab-accurate
_target_: opb.systems.hosted.datalab.Datalab
about: {title: Datalab accurate}
mode: accurate
base_url: https://www.datalab.to
key_env: DATALAB_API_KEY
# `page` is the mean bill of a published run. Replies state the real cost.
price: {model: accurate, date: "2027-01-02", page: 0.0101, most: 0.03}
