defaults: [_service, _self_]
name: llamaparse
_target_: opb.systems.hosted.llamaparse.LlamaParse
about: {title: LlamaParse}
tier: agentic_plus
version: "2026-09-28"  # or latest, which would let stored answers age unnoticed
base_url: https://api.cloud.llamaindex.ai  # EU keys work only at https://api.cloud.eu.llamaindex.ai
key_env: LLAMA_CLOUD_API_KEY
# The list price is 45 credits a page, and a published run was billed less.
price: {model: agentic_plus, date: "2027-01-02", page: 0.03125, most: 0.05625, credit: 0.00125}
