defaults: [_gemini, _self_]
name: gemini
about: {made_tests: true}
model: gemini-3.8-flash
# The tokens are fitted to the cost of a published run.
price: {model: gemini-3.8-flash, date: "2027-01-02", input: 1.5, output: 7.5, tokens_in: 2000, tokens_out: 3300}
