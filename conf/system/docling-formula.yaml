defaults: [docling, _self_]
name: docling-formula
about: {title: Docling with formulas, note: "Downloads its models on first use, at their newest revisions."}
formulas: true
