defaults: [_claude, _self_]
name: claude-sonnet-5.5
about: {made_tests: true}
model: claude-sonnet-5-5
# The tokens are fitted to the cost of a published run.
price: {model: claude-sonnet-5-5, date: "2027-01-02", input: 2, output: 10, tokens_in: 3000, tokens_out: 2350}
