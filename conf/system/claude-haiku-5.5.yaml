defaults: [_claude, _self_]
name: claude-haiku-5.5
about: {note: "Unconfirmed: its token prices and image limits. A published run cost $3.11 for 1,000 pages."}
model: claude-haiku-5-5
