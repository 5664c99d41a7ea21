defaults: [_gpt, _self_]
name: gpt-6-luna
about: {note: "Unconfirmed: its token prices and image limits. A published run cost $2.87 for 1,000 pages."}
model: gpt-6-luna
