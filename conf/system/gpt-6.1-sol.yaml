defaults: [_chat, _self_]
name: gpt-6.1-sol
model: gpt-6.1-sol
base_url: https://api.openai.com/v1
key_env: OPENAI_API_KEY
# The tokens are fitted to the cost of a published run of GPT-6.2 Sol.
price: {model: gpt-6.1-sol, date: "2027-01-02", input: 2, output: 10, tokens_in: 2500, tokens_out: 450}
max_patches: 2500
boxes: pixels
