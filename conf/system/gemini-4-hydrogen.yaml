defaults: [_gemini, _self_]
name: gemini-4-hydrogen
about: {note: "Unconfirmed: its token prices and image limits. A published run cost $73.18 for 1,000 pages."}
model: gemini-4-hydrogen
