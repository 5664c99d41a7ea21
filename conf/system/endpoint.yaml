name: endpoint
_target_: opb.systems.served.endpoint.Endpoint
about: {title: "", note: "Any OpenAI-compatible server: set system.base_url."}
base_url: null  # such as http://localhost:8000/v1
key_env: null  # the variable that holds the server's key, if it wants one
model: null  # null asks the server
like: null  # an open model of `opb systems`, whose prompt, image size and format are taken
prompt: null  # null is that model's, or else opb's own for `output`
output: markdown  # or html
long_edge: null  # pixels; null is that model's size, or else 2048
max_tokens: null  # null is that model's limit, or else the server's; 8000 on a server that may bill
extra_body: null  # more fields for the request
free: null  # whether calls cost nothing; null says so of a server without a key, on this machine or a private network
price: {input: null, output: null}  # dollars for a million tokens, on a server that bills
