defaults: [datalab-accurate, _self_]
name: datalab-balanced
about: {title: Datalab balanced}
mode: balanced
price: {model: balanced, date: "2027-01-02", page: 0.003, most: null}
