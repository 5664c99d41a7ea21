defaults: [_gpt, _self_]
name: gpt-5.6-sol
model: gpt-5.6-sol
price: {model: gpt-5.6-sol, date: "2027-01-02", input: 5, output: 30, tokens_in: 2500, tokens_out: 450}
