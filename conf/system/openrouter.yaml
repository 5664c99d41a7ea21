defaults: [_chat, _self_]
name: openrouter
about: {weights: null, note: "Any model that OpenRouter offers: set system.model."}
model: google/gemini-3.8-flash
base_url: https://openrouter.ai/api/v1
key_env: OPENROUTER_API_KEY
# The tokens are fitted to the cost of a published run.
price: {model: google/gemini-3.8-flash, date: "2027-01-02", input: 1.5, output: 7.5, tokens_in: 2000, tokens_out: 3300}
