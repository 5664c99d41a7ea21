defaults: [_gpt, _self_]
name: gpt-6.2-sol
about: {note: "Unconfirmed: its token prices and image limits. A published run cost $18.43 for 1,000 pages."}
model: gpt-6.2-sol
