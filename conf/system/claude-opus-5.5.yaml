defaults: [_chat, _self_]
name: claude-opus-5.5
model: claude-opus-5-5
base_url: https://api.anthropic.com/v1
key_env: ANTHROPIC_API_KEY
# The tokens are fitted to the cost of a published run.
price: {model: claude-opus-5-5, date: "2027-01-02", input: 4, output: 20, tokens_in: 3000, tokens_out: 750}
max_patches: 4784
patch_size: 28
boxes: pixels
