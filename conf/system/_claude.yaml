defaults: [_chat, _self_]
base_url: https://api.anthropic.com/v1
key_env: ANTHROPIC_API_KEY
max_patches: 4784
patch_size: 28
boxes: pixels
