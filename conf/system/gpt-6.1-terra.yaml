defaults: [_gpt, _self_]
name: gpt-6.1-terra
about: {note: "Unconfirmed: its token prices and image limits. A published run cost $19.78 for 1,000 pages."}
model: gpt-6.1-terra
