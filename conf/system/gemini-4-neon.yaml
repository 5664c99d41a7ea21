defaults: [_gemini, _self_]
name: gemini-4-neon
about: {note: "Unconfirmed: its token prices and image limits. A published run cost $196.38 for 1,000 pages."}
model: gemini-4-neon
