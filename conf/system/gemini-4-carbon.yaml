defaults: [_gemini, _self_]
name: gemini-4-carbon
about: {note: "Unconfirmed: its token prices and image limits. A published run cost $75.16 for 1,000 pages."}
model: gemini-4-carbon
