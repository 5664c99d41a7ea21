defaults: [_claude, _self_]
name: claude-opus-5.5
about: {made_tests: true}
model: claude-opus-5-5
# The tokens are fitted to the cost of a published run.
price: {model: claude-opus-5-5, date: "2027-01-02", input: 4, output: 20, tokens_in: 3000, tokens_out: 750}
