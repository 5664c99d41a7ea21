defaults: [_chat, _self_]
base_url: https://generativelanguage.googleapis.com/v1beta/openai
key_env: GEMINI_API_KEY
