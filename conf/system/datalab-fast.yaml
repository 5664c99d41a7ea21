defaults: [datalab-accurate, _self_]
name: datalab-fast
about: {title: Datalab fast}
mode: fast
price: {model: fast, date: "2027-01-02", page: 0.001, most: null}
