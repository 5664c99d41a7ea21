defaults: [_chat, _self_]
name: gemini
model: gemini-3.8-flash
base_url: https://generativelanguage.googleapis.com/v1beta/openai
key_env: GEMINI_API_KEY
# The tokens are fitted to the cost of a published run.
price: {model: gemini-3.8-flash, date: "2027-01-02", input: 1.5, output: 7.5, tokens_in: 2000, tokens_out: 3300}
