defaults: [datalab-accurate, _self_]
name: datalab-lite
about: {title: Datalab lite}
mode: lite
# `page` is the mean bill of a published run, and `most` is the price of the next mode up.
price: {model: lite, date: "2026-12-21", page: 0.00037, most: 0.001}
