defaults: [_chat, _self_]
base_url: https://api.openai.com/v1
key_env: OPENAI_API_KEY
max_patches: 2500
boxes: pixels
