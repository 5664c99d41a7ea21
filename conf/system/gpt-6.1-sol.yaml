defaults: [_gpt, _self_]
name: gpt-6.1-sol
model: gpt-6.1-sol
# The tokens are fitted to the cost of a published run of GPT-6.2 Sol.
price: {model: gpt-6.1-sol, date: "2027-01-02", input: 2, output: 10, tokens_in: 2500, tokens_out: 450}
